//go:build unix

package e2e

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestDemoPrintsRequestsThatWork(t *testing.T) {
	temp := t.TempDir()
	testenv.Binary(t)
	t.Setenv("TMPDIR", temp)
	p := testenv.Start(t, "demo")
	testenv.Eventually(t, "the tour", func() bool { return strings.Contains(p.Stdout.String(), "Ctrl-C") })
	url := regexp.MustCompile(`curl '(.*)'`).FindStringSubmatch(p.Stdout.String())[1]
	if n := strings.Count(testenv.Get(t, url).Expect(t, 200).Body, "price_minor"); n != 5 {
		t.Errorf("%d priced points", n)
	}
	reveal := regexp.MustCompile(`curl (\S+) -H '(.*)' \\\s+-d '(.*)'`).FindStringSubmatch(p.Stdout.String())
	testenv.Do(t, http.MethodPost, reveal[1], reveal[3], reveal[2]).Expect(t, 200, `"tracking"`, `"anonymous"`, `"real"`)
	p.Signal(t, syscall.SIGINT)
	status := p.Wait(t)
	if left, _ := os.ReadDir(temp); status != 0 || len(left) > 0 {
		t.Errorf("exit status %d, leaving %v", status, left)
	}
}

//go:build unix

package e2e

import (
	"net/http"
	"os"
	"os/exec"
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
	page := regexp.MustCompile(`curl (\S+) --json '(.*)'`).FindStringSubmatch(p.Stdout.String())
	ask := func(body string) string {
		reply := testenv.Do(t, http.MethodPost, page[1], body, "Content-Type: application/json").Expect(t, 200)
		if strings.Contains(reply.Body, "errors") {
			t.Errorf("got %s", reply.Body)
		}
		return reply.Body
	}
	if got := ask(page[2]); !strings.Contains(got, `"kind":"ANONYMOUS"`) {
		t.Errorf("got %s", got)
	}

	metrics := regexp.MustCompile(`Metrics +(\S+)`).FindStringSubmatch(p.Stdout.String())[1]
	if got := ask(`{"query":"{ listings(limit: 50) { seller { name rating { stars } } delivery { priceMinor } } }"}`); strings.Count(got, `"stars":`) != 50 {
		t.Errorf("got %s", got)
	}
	testenv.Get(t, metrics).Expect(t, 200, `evenkeel_http_requests_total{code="200",method="POST",route="/v1/delivery/cheapest"} 2`)

	testenv.Get(t, regexp.MustCompile(`curl '(.*/v1/events.*)'`).FindStringSubmatch(p.Stdout.String())[1]).Expect(t, 204)
	export := strings.Fields(regexp.MustCompile(`evenkeel (events export .*)`).FindStringSubmatch(p.Stdout.String())[1])
	if out, err := exec.Command(testenv.Binary(t), export...).Output(); err != nil || !strings.Contains(string(out), `"item":"7"`) {
		t.Errorf("got %s, %v", out, err)
	}
	p.Signal(t, syscall.SIGINT)
	status := p.Wait(t)
	if left, _ := os.ReadDir(temp); status != 0 || len(left) > 0 {
		t.Errorf("exit status %d, leaving %v", status, left)
	}
}

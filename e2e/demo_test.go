//go:build unix

package e2e

import (
	"bufio"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

type runningDemo struct {
	*testenv.Process
	Gateway, Admin, Folder, Example string
}

func startDemo(t *testing.T) runningDemo {
	d := runningDemo{Process: testenv.Start(t, "demo", "--json")}
	t.Cleanup(func() { os.RemoveAll(d.Folder) }) // since it is killed
	testenv.Eventually(t, "the demo", func() bool { return strings.HasSuffix(d.Stdout.String(), "\n") })
	if err := json.Unmarshal([]byte(d.Stdout.String()), &d); err != nil {
		t.Fatal(err)
	}
	return d
}

func TestDemosShareAMachineAndLeaveNothing(t *testing.T) {
	temp := t.TempDir()
	testenv.Binary(t)
	t.Setenv("TMPDIR", temp)
	killed := startDemo(t)
	killed.Signal(t, syscall.SIGKILL)
	killed.Wait(t)

	first, second := startDemo(t), testenv.Start(t, "demo")
	testenv.Eventually(t, "the link", func() bool { return strings.Contains(second.Stdout.String(), "Ctrl-C") })
	links := regexp.MustCompile(`http://\S+`).FindAllString(second.Stdout.String(), -1)
	if len(links) != 1 || links[0] == first.Gateway {
		t.Fatalf("beside %s, it printed %v", first.Gateway, links)
	}
	testenv.Get(t, links[0]).Expect(t, 200, "Second Wind")
	testenv.Get(t, first.Example).Expect(t, 200, "price_minor")

	first.Signal(t, syscall.SIGHUP)
	storm := openStorm(t, links[0], "off")
	storm.until(t, func(sum stormTally) bool { return sum.Sent > 500 })
	second.Signal(t, syscall.SIGINT)
	statuses := first.Wait(t) + second.Wait(t)
	if left, _ := os.ReadDir(temp); statuses != 0 || len(left) > 0 {
		t.Errorf("the exit statuses add up to %d, and they left %v", statuses, left)
	}
}

func TestDemoShopByKeyboardOnAPhone(t *testing.T) {
	d := startDemo(t)
	tab := testenv.OpenTab(t, d.Gateway)
	tab.Do(chromedp.EmulateViewport(360, 800))
	tab.Await("h1", "60 listings")
	tab.Await(".results", "Collection only")
	tab.ExpectToFit()
	testenv.Get(t, d.Admin+"/metrics").Expect(t, 200, `route="/v1/delivery/cheapest"`)

	tab.Press("input", "<i>x</i>\r")
	tab.Await("h1", "Nothing for “<i>x</i>”")
	tab.Eval(`document.querySelector("input").value = ""`)
	tab.Press("input", "film camera\r")
	tab.Await("h1", "1 listing for")
	tab.Await(".card", "Delivery from €")
	tab.Press(".card", "\r")
	tab.Await("#points", "points in view, from €")
	tab.Press("canvas", "\r")
	tab.Await("#choice", " Street, ")
	tab.ExpectToFit()

	for _, tt := range []struct{ id, title, number, kind string }{
		{"1", "City bicycle", "(312) 555-0101", "A tracking number"},
		{"2", "Winter tyre", "(415) 555-0102", "An anonymous number"},
		{"3", "Stoneware mug", "(202) 555-0103", "real number"},
	} {
		tab.Eval(`location.hash = "/listing/` + tt.id + `"`)
		tab.Await("h1", tt.title)
		tab.Press("#show-number", "\r")
		tab.Await(".phone", tt.number)
		tab.Await(".phone", tt.kind)
	}
	testenv.Eventually(t, "the clicks to arrive as events", func() bool {
		out, _ := exec.Command(testenv.Binary(t), "events", "export", filepath.Join(d.Folder, "data")).Output()
		return strings.Count(string(out), `"event":"show_number"`) == 3 && strings.Contains(string(out), `"event":"choose_point"`)
	})

	tab.Eval(`location.hash = "/listing/61"`)
	tab.Await("h1", "no such listing")
	tab.Press(`nav a[href="#/storm"]`, "\r")
	tab.Press("#storm-on", "\r")
	testenv.Eventually(t, "the chart to draw", func() bool {
		return strings.Contains(tab.Eval(`document.querySelector(".chart-line").getAttribute("d")`), "L")
	})
	tab.ExpectToFit()

	d.Signal(t, syscall.SIGINT)
	d.Wait(t)
	tab.Press(`nav a[href="#/"]`, "\r")
	tab.Await("main", "The demo has stopped")
}

type stormTally struct{ Sent, Served, Refused, Lost int }

type stormReport struct {
	*http.Response
	lines *bufio.Scanner
	sum   stormTally
}

func openStorm(t *testing.T, gateway, protection string) *stormReport {
	var reply *http.Response
	testenv.Eventually(t, "the storm before to end", func() bool {
		var err error
		if reply, err = http.Post(gateway+"/storms/"+protection, "", nil); err != nil { //nolint:bodyclose // by the cleanup
			t.Fatal(err)
		}
		body := reply.Body
		t.Cleanup(func() { body.Close() })
		return reply.StatusCode != http.StatusConflict
	})
	return &stormReport{Response: reply, lines: bufio.NewScanner(reply.Body)}
}

func (s *stormReport) until(t *testing.T, done func(sum stormTally) bool) stormTally {
	for !done(s.sum) {
		var tick stormTally
		if !s.lines.Scan() || json.Unmarshal(s.lines.Bytes(), &tick) != nil {
			t.Fatalf("the storm ended at %+v", s.sum)
		}
		s.sum = stormTally{s.sum.Sent + tick.Sent, s.sum.Served + tick.Served, s.sum.Refused + tick.Refused, s.sum.Lost + tick.Lost}
	}
	return s.sum
}

func TestDemoStormsDiffer(t *testing.T) {
	t.Parallel()
	d := startDemo(t)
	off := openStorm(t, d.Gateway, "off")
	testenv.Do(t, http.MethodPost, d.Gateway+"/storms/on", "").Expect(t, 409, "another storm")
	if sum := off.until(t, func(sum stormTally) bool { return sum.Lost > 500 }); sum.Refused > 0 {
		t.Errorf("with no protection, some were refused: %+v", sum)
	}
	off.Body.Close()
	openStorm(t, d.Gateway, "on").until(t, func(sum stormTally) bool { return sum.Refused > 500 })
	testenv.Do(t, http.MethodPost, d.Gateway+"/storms/on", "", "Sec-Fetch-Site: cross-site").Expect(t, 403)
}

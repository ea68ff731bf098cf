//go:build unix

package e2e

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// Traffic is a site's clients, who check each reply as it comes.
type traffic struct {
	*site
	t       *testing.T
	client  *http.Client
	clients sync.WaitGroup
	stopped atomic.Bool
	book    atomic.Value // the last that was published

	mu       sync.Mutex
	outcomes map[outcome]int
	longest  map[string]time.Duration // by the kind of request
	broken   map[string]string        // promises, each with its first breach
}

// An outcome is a kind of request, and "ok" or else what became of it.
type outcome struct{ kind, result string }

// The promises that hold through every fault.
const (
	rightPrice   = "a quote has the prices of the book that it names"
	noRealNumber = "a protected listing shows no real number"
	leasedOnce   = "a number is leased once"
	eventsKept   = "an acknowledged event reaches Kafka"
)

// everyKind goes through the gateway, but for publishes.
var everyKind = []string{"quote", "reveal", "seller", "lease", "event", "publish"}

func (s *site) startTraffic(t *testing.T) *traffic {
	f := &traffic{
		site: s, t: t, client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 32}, Timeout: time.Minute},
		outcomes: map[outcome]int{}, longest: map[string]time.Duration{}, broken: map[string]string{},
	}
	t.Cleanup(f.stop)
	const pause = 4 * time.Millisecond
	f.repeat(1, 400*time.Millisecond, f.publishBook)
	f.repeat(2, pause, f.quote)
	f.repeat(3, pause, f.sendEvent)
	f.repeat(4, 5*pause, f.protect)
	f.repeat(2, pause, func() { f.reveal("reveal", s.gateway.GatewayURL, s.listings.latest(12)...) })
	return f
}

func (f *traffic) repeat(clients int, pause time.Duration, request func()) {
	for range clients {
		f.clients.Go(func() {
			for ; !f.stopped.Load(); time.Sleep(pause) {
				request()
			}
		})
	}
}

func (f *traffic) stop() {
	f.stopped.Store(true)
	f.clients.Wait()
	f.client.CloseIdleConnections()
}

// send tries once. It counts a failure, and leaves a success for its caller to judge.
func (f *traffic) send(kind, method, url, body string) (reply string, ok bool) {
	req, _ := http.NewRequestWithContext(f.t.Context(), method, url, strings.NewReader(body))
	req.Header.Set("Authorization", "Bearer "+phonesSecret)
	defer f.time(kind, time.Now())
	resp, err := f.client.Do(req)
	var text []byte
	if err == nil {
		defer resp.Body.Close()
		text, err = io.ReadAll(resp.Body)
	}
	switch {
	case err != nil:
		f.count(kind, "no reply")
	case resp.StatusCode < http.StatusMultipleChoices:
		return string(text), true
	case resp.StatusCode < http.StatusBadGateway:
		f.breach("a fault is a 502, 503 or 504", "%s %s got %s", method, url, text)
	default:
		_, detail, _ := strings.Cut(string(text), `"detail":`)
		f.count(kind, fmt.Sprint(resp.StatusCode, " ", strings.Trim(detail, "\"}\n")))
	}
	return "", false
}

func (f *traffic) time(kind string, began time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.longest[kind] = max(f.longest[kind], time.Since(began))
}

func (f *traffic) count(kind, result string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.outcomes[outcome{kind, result}]++
}

func (f *traffic) breach(promise, format string, args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.broken[promise] == "" {
		f.broken[promise] = fmt.Sprintf(format, args...)
	}
}

func (f *traffic) breaches() map[string]string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return maps.Clone(f.broken)
}

func (f *traffic) tally(kind string) (served, failed int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for o, n := range f.outcomes {
		if o.kind == kind && o.result != "ok" {
			failed += n
		}
	}
	return f.outcomes[outcome{kind, "ok"}], failed
}

// awaitServed waits until more requests of each kind have succeeded.
func (f *traffic) awaitServed(kinds ...string) {
	f.t.Helper()
	goals := map[string]int{}
	for _, kind := range kinds {
		served, _ := f.tally(kind)
		if goals[kind] = served + 20; kind == "publish" {
			goals[kind] = served + 1
		}
	}
	for kind, goal := range goals {
		testenv.Eventually(f.t, "more of "+kind+" to succeed", func() bool { served, _ := f.tally(kind); return served >= goal })
	}
}

func (f *traffic) String() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	var lines []string
	for o := range maps.Keys(f.outcomes) {
		line := fmt.Sprintf("%-8s %s: %d", o.kind, o.result, f.outcomes[o])
		if o.result == "ok" {
			line += fmt.Sprint("; the longest wait of any was ", f.longest[o.kind].Round(time.Millisecond))
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return "\n" + strings.Join(lines, "\n")
}

func (f *traffic) publishBook() {
	defer f.time("publish", time.Now())
	book, err := f.publish(f.t)
	if err != nil {
		f.count("publish", fmt.Sprintf("%.120s", strings.TrimSpace(err.Error())))
		return
	}
	f.book.Store(book)
	f.count("publish", "ok")
}

func (f *traffic) quote() {
	reply, ok := f.send("quote", "GET", f.gateway.GatewayURL+quotes, "")
	if !ok {
		return
	}
	if want, _ := f.quotes.Load(bookOf(reply)); want != strings.TrimSpace(reply) {
		f.breach(rightPrice, "got %s\nwant %v", reply, want)
	}
	f.count("quote", "ok")
}

func (f *traffic) sendEvent() {
	n := fmt.Sprint(f.events.sent.Add(1))
	if _, ok := f.send("event", "POST", f.gateway.GatewayURL+"/v1/events", `{"event_id":"`+n+`"}`); ok {
		f.events.acknowledged.Store(n, true)
		f.count("event", "ok")
	}
}

const kafkaLag = `sink_lag_events{sink="kafka"}`

// checkEvents follows the traffic, and covers that of earlier faults too.
func (f *traffic) checkEvents() {
	for _, r := range f.replicas {
		r.awaitMetric(kafkaLag, 0)
	}
	arrived := map[string]bool{}
	for _, e := range jsonLinesOf[collected](f.t, strings.Join(consumeAll(f.t, f.broker, "events"), "\n")) {
		arrived[e.EventID] = true
	}
	for n := range f.events.acknowledged.Range {
		if !arrived[n.(string)] {
			f.breach(eventsKept, "event %s is not among its %d", n, len(arrived))
		}
	}
}

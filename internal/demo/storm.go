package demo

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/load"
)

// stormPlan is what the page needs to draw its axes. Times are in seconds.
var stormPlan = struct {
	Capacity int        `json:"capacity"`
	Rate     float64    `json:"rate"`
	Storm    load.Storm `json:"storm"`
	Seconds  float64    `json:"seconds"`
	Patience float64    `json:"patience"`
}{Capacity: tillsPerSec, Rate: 50, Storm: load.Storm{Factor: 20, At: 3, Seconds: 4}, Seconds: 13, Patience: 1}

const tick = 500 * time.Millisecond

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }

// storms sends real requests through the gateway to the checkout, one storm at a time.
type storms struct {
	gateway  string
	checkout *checkout
	running  sync.Mutex
}

// A tally counts the requests that ended in one tick, or in the case of Sent, began.
type tally struct {
	At      float64 `json:"at"` // the tick's end, in seconds
	Seconds float64 `json:"seconds"`
	Sent    int     `json:"sent"`
	Served  int     `json:"served"`
	Refused int     `json:"refused"`
	Lost    int     `json:"lost"` // the buyer gave up
}

// ServeHTTP runs a storm for as long as its caller listens, and sends each tally as a line of JSON.
func (s *storms) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	protection := r.PathValue("protection")
	if protection != "on" && protection != "off" {
		access.NotFound("a storm's protection is on or off").Write(w)
		return
	}
	if !s.running.TryLock() {
		(&access.Problem{Status: http.StatusConflict, Detail: "another storm is under way; wait for it to pass"}).Write(w)
		return
	}
	defer s.running.Unlock()
	defer s.checkout.restart()

	w.Header().Set("Content-Type", "application/x-ndjson")
	_ = http.NewResponseController(w).Flush() // as below
	blow(r.Context(), s.gateway+"/checkout/"+protection, func(t tally) {
		_ = json.NewEncoder(w).Encode(t) // a caller who has gone ends the context
		_ = http.NewResponseController(w).Flush()
	})
}

// blow plays the plan against a URL.
func blow(ctx context.Context, url string, report func(tally)) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1000}}
	defer client.CloseIdleConnections()
	var (
		mu      sync.Mutex
		current tally
	)
	add := func(n *int) {
		mu.Lock()
		defer mu.Unlock()
		*n++
	}
	buyer := load.Func(url, func(ctx context.Context, _ int64) load.Outcome {
		add(&current.Sent)
		switch send(ctx, client, http.MethodPost, url, nil, nil) {
		case http.StatusNoContent:
			add(&current.Served)
		case http.StatusServiceUnavailable:
			add(&current.Refused)
		default:
			add(&current.Lost)
		}
		return load.Outcome{}
	})

	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() {
		storm := stormPlan.Storm
		plan := load.Plan{Rate: load.Steady(stormPlan.Rate, seconds(stormPlan.Seconds)), Storm: &storm, Timeout: seconds(stormPlan.Patience)}
		_, _ = load.Run(ctx, buyer, plan) // the tallies are its result
	})

	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for began, last := time.Now(), 0.0; last < stormPlan.Seconds; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		mu.Lock()
		ended := current
		current, ended.At = tally{}, time.Since(began).Seconds()
		mu.Unlock()
		ended.Seconds, last = ended.At-last, ended.At
		report(ended)
	}
}

// send returns a reply's status, or 0 if there is none.
func send(ctx context.Context, client *http.Client, method, url string, header http.Header, body io.Reader) int {
	req, err := http.NewRequestWithContext(ctx, method, url, body)
	if err != nil {
		return 0
	}
	maps.Copy(req.Header, header)
	resp, err := client.Do(req)
	if err != nil {
		return 0
	}
	defer resp.Body.Close()
	_, _ = io.Copy(io.Discard, resp.Body) // so that the connection can be used again
	return resp.StatusCode
}

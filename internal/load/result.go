package load

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/capture"
)

// A Result is all that a test found. As JSON it is a stored format: see [ReadResult].
type Result struct {
	Format      string    `json:"format"`
	Version     int       `json:"version"`
	Target      string    `json:"target"`
	Started     time.Time `json:"started"`
	Interrupted bool      `json:"interrupted"`
	Test        Test      `json:"test"`
	Tape        *Tape     `json:"tape,omitempty"`

	Seconds      float64 `json:"seconds"`       // over which requests were scheduled
	ReplySeconds float64 `json:"reply_seconds"` // over which replies came
	Rate         float64 `json:"rate"`          // the same as Rates.Answered
	Rates        Rates   `json:"rates"`

	Tally
	GoodLatency   Percentiles      `json:"good_latency_ms"`
	FailedLatency Percentiles      `json:"failed_latency_ms"`
	Status        map[int]int64    `json:"status"`
	Errors        map[Cause]int64  `json:"errors"` // they add up to Requests - OK
	ErrorExamples map[Cause]string `json:"error_examples"`
	Bytes         int64            `json:"body_bytes"`

	Warnings []Warning `json:"warnings"`
	SLO      *Verdict  `json:"slo,omitempty"`
	Recovery *Recovery `json:"recovery,omitempty"`
	Capacity *Capacity `json:"capacity,omitempty"`
	Stalls   *Stalls   `json:"stalls,omitempty"`

	Generator Generator      `json:"generator"`
	Routes    []Route        `json:"routes"`
	Runtime   *capture.Trend `json:"runtime,omitempty"` // the target's, if it was watched
	Timeline  Timeline       `json:"timeline"`
}

// A Test is what a result keeps of its plan.
type Test struct {
	Rate           Schedule `json:"rate,omitempty"`
	Poisson        bool     `json:"poisson,omitempty"`
	Storm          *Storm   `json:"storm,omitempty"`
	Clients        int      `json:"clients,omitempty"`
	TimeoutSeconds float64  `json:"timeout_seconds"`
	WarmUpSeconds  float64  `json:"warm_up_seconds"`
	Runs           int      `json:"runs"` // above 1 in a merged result
}

// Rates are in requests a second.
type Rates struct {
	Offered  float64 `json:"offered"`
	Answered float64 `json:"answered"`
	Good     float64 `json:"good"`
}

// A Route is one kind of request.
type Route struct {
	Name string `json:"route"`
	Tally
}

// A Generator is how the test itself fared.
type Generator struct {
	Threads      int     `json:"threads"`
	CPUSeconds   float64 `json:"cpu_seconds"`
	Busy         float64 `json:"busy"` // the share of its CPUs that it used
	MaxInFlight  int     `json:"max_in_flight"`
	PeakInFlight int     `json:"peak_in_flight"`
	Queued       int64   `json:"queued"` // requests that fell due with MaxInFlight under way

	Lag  Percentiles `json:"lag_ms"` // from when a request was due to when it was sent
	Lags Histogram   `json:"lag_histogram,omitzero"`
}

func (g *Generator) add(other *Generator) {
	g.Threads += other.Threads
	g.CPUSeconds += other.CPUSeconds
	g.Busy = max(g.Busy, other.Busy)
	g.MaxInFlight += other.MaxInFlight
	g.PeakInFlight += other.PeakInFlight
	g.Queued += other.Queued
	g.Lags.add(other.Lags)
}

func newResult() *Result {
	return &Result{
		Format: formatName, Version: formatVersion, Routes: []Route{}, Timeline: Timeline{Intervals: []Interval{}},
		Status: map[int]int64{}, Errors: map[Cause]int64{}, ErrorExamples: map[Cause]string{},
	}
}

// Err returns nil if every request got a good reply, and otherwise says what became of them.
func (r *Result) Err() error {
	if r.OK == r.Requests {
		return nil
	}
	return fmt.Errorf("%d of %d requests to %s were not good: causes %v %v, statuses %v",
		r.Requests-r.OK, r.Requests, r.Target, r.Errors, slices.Collect(maps.Values(r.ErrorExamples)), r.Status)
}

// MissedSLO reports whether the test fell short of its SLO, or a search found no rate that holds it.
func (r *Result) MissedSLO() bool {
	if r.Capacity != nil && (r.Capacity.Rate == 0 || !r.Capacity.Confirmed) {
		return r.Capacity.Rate == 0
	}
	return r.SLO != nil && !r.SLO.Met
}

func (r *Result) route(name string) *Tally {
	i := slices.IndexFunc(r.Routes, func(route Route) bool { return route.Name == name })
	if i < 0 {
		i, r.Routes = len(r.Routes), append(r.Routes, Route{Name: name})
	}
	return &r.Routes[i].Tally
}

func (r *Result) addErrors(counts map[Cause]int64, examples map[Cause]string) {
	for cause, n := range counts {
		r.Errors[cause] += n
	}
	maps.Copy(r.ErrorExamples, examples)
}

// conclude works out every figure that follows from the counts and histograms.
func (r *Result) conclude(slo SLO) {
	r.Rates = Rates{perSecond(r.Requests, r.Seconds), perSecond(r.Answered, r.ReplySeconds), perSecond(r.OK, r.ReplySeconds)}
	r.Rate = r.Rates.Answered
	r.summarize()
	r.GoodLatency, r.FailedLatency = PercentilesOf(r.Histograms.Good), PercentilesOf(r.NotGood())
	r.Generator.Lag = PercentilesOf(r.Generator.Lags)
	r.Timeline.summarize()
	for i := range r.Routes {
		r.Routes[i].summarize()
	}
	slices.SortFunc(r.Routes, func(a, b Route) int {
		return cmp.Or(cmp.Compare(b.Requests, a.Requests), cmp.Compare(a.Name, b.Name))
	})
	r.SLO, r.Recovery, r.Warnings = slo.judge(r), r.recovery(), r.warnings(slo)
}

func perSecond(n int64, seconds float64) float64 {
	if seconds <= 0 {
		return 0
	}
	return float64(n) / seconds
}

// Between adds up the intervals from the one that holds a moment, up to the one that holds another.
func (r *Result) Between(from, to time.Duration) *Interval {
	first := r.Timeline.index(from)
	total := sum(r.Timeline.Intervals[first:max(r.Timeline.index(to), first)])
	total.At = (time.Duration(first) * r.Timeline.Step()).Seconds()
	total.summarize()
	return total
}

// scheduled returns the intervals that lie wholly within the schedule.
func (r *Result) scheduled() []Interval {
	return r.Timeline.Intervals[:r.Timeline.index(seconds(r.Seconds))]
}

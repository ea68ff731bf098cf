package doctor

import (
	"github.com/evenkeel-go/evenkeel/internal/doctor/stacks"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

func (p *patient) vitals() Vitals {
	known := func(value float64, is bool) *float64 {
		if !is {
			return nil
		}
		return &value
	}
	h, busy, serving := &p.heap, p.trace != nil || p.cpuSeconds > 0, p.requests >= 1
	v := Vitals{
		Requests:       known(p.requests, serving),
		RequestSeconds: known(ratio(p.inFlight, p.requests), serving),
		RequestCPU:     known(ratio(p.cores(), p.requests), serving),
		Cores:          known(p.cores(), busy),
		GCShare:        known(h.share, busy),
		GCRate:         known(h.rate, h.counted),
		Live:           known(h.live, h.live > 0),
		Goal:           known(h.goal, h.goal > 0),
		Allocated:      known(h.allocated, h.counted),
	}
	if p.trace != nil {
		v.Procs, v.Delay = known(float64(p.trace.Procs), p.trace.Procs > 0), &p.trace.Delay.P99
	}
	if n := len(p.censuses); n > 0 {
		v.Goroutines = new(p.censuses[n-1].Total())
	}
	return v
}

// profiles returns those that are worth a flame graph.
func (p *patient) profiles() (profiles []Profile) {
	var waiting, goroutines stacks.Profile
	for _, w := range p.waits {
		if _, isOutside := p.outsideCall(w); w.inRequest || isOutside || w.stack.Has(lockCalls...) || poolOf(w) != nil {
			waiting = append(waiting, stacks.Sample{Stack: w.stack, Value: w.waiters})
		}
	}
	if n := len(p.censuses); n > 0 {
		goroutines = p.censuses[n-1]
	}
	counted := func(unit string) func(float64) string {
		return func(v float64) string { return number(v) + " " + unit }
	}
	for _, profile := range []Profile{
		{"CPU", counted("cores"), p.cpu},
		{"Waiting in requests, or for locks, pools and calls", counted("goroutines"), waiting},
		{"Garbage", report.Size, p.garbage},
		{"Live heap", report.Size, p.inUse},
		{"Goroutines", counted("goroutines"), goroutines},
	} {
		if profile.Samples.Total() > 0 {
			profiles = append(profiles, profile)
		}
	}
	return profiles
}

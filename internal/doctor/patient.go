package doctor

import (
	"fmt"
	"math"
	"slices"

	"github.com/evenkeel-go/evenkeel/internal/capture"
	"github.com/evenkeel-go/evenkeel/internal/doctor/execution"
	"github.com/evenkeel-go/evenkeel/internal/doctor/stacks"
)

// ownWork is what a program does only because it is being captured.
var ownWork = []string{
	"net/http/pprof.", "runtime/pprof.", "runtime/trace.", "runtime.trace", "runtime.(*trace", "runtime.ReadTrace",
	"runtime.fpTraceback", "runtime.StartTrace", "runtime.StopTrace",
}

// A patient is a capture, read. Whatever the capture lacks is zero or nil.
type patient struct {
	capture   *capture.Capture
	owner     *stacks.Owner
	seconds   float64
	partsRead int

	cpu        stacks.Profile // in cores
	cpuSeconds float64        // how long that was taken over
	grossCores float64        // with the capture's own work

	garbage     stacks.Profile // in bytes: over the capture if a cycle fell in it, or else since the start
	inUse       stacks.Profile
	censuses    []stacks.Profile
	creators    map[string]stacks.Frame // of goroutines, by root function
	contentions stacks.Profile          // block or mutex profiles
	trace       *execution.Summary
	stats       []memStats
	metrics     map[string]any

	heap     heap
	waits    []wait
	requests float64 // a second
	inFlight float64 // the mean number of requests being served

	gaps     []capture.Gap
	inferred []string
}

type memStats struct {
	capture.MemStats
	at float64
}

func (p *patient) gap(what, why string) {
	if !slices.ContainsFunc(p.gaps, func(g capture.Gap) bool { return g.What == what }) {
		p.gaps = append(p.gaps, capture.Gap{What: what, Why: why})
	}
}

func (p *patient) infer(format string, args ...any) {
	p.inferred = append(p.inferred, fmt.Sprintf(format, args...))
}

func (p *patient) cpuSamples() (n float64) {
	for _, s := range p.cpu {
		n += s.Count
	}
	return n
}

// metric returns one of runtime/metrics, or zero.
func (p *patient) metric(name string) float64 {
	value, _ := p.metrics[name].(float64)
	return value
}

// cores is the CPU in use. A trace's figure is by the clock, so a profile's is better.
func (p *patient) cores() float64 {
	if p.cpuSeconds == 0 && p.trace != nil {
		return (p.trace.Running + p.trace.Marking) / p.trace.Seconds
	}
	return p.cpu.Total()
}

// surely returns the least that a share of the CPU is likely to be, given how few samples it may rest on.
func (p *patient) surely(share float64) float64 {
	const z = 2 // standard errors, in Wilson's interval
	n := p.cpuSamples()
	if share = min(share, 1); n == 0 {
		return share
	}
	return (n*share + z*z/2 - z*math.Sqrt(n*share*(1-share)+z*z/4)) / (n + z*z)
}

// sites groups a profile by the user's lines, or if none is in it, by libraries'.
func (p *patient) sites(profile stacks.Profile) []stacks.Site {
	if own := profile.Sites(p.owner.Own); len(own) > 0 {
		return own
	}
	return profile.Sites(p.owner.Place)
}

// top returns the largest site, or the zero Site.
func top(sites []stacks.Site) stacks.Site {
	if len(sites) == 0 {
		return stacks.Site{}
	}
	return sites[0]
}

// ratio is a/b, or zero if b is not above zero.
func ratio(a, b float64) float64 {
	if b <= 0 {
		return 0
	}
	return a / b
}

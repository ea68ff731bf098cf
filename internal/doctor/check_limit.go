package doctor

import (
	"fmt"
	"math"

	"github.com/evenkeel-go/evenkeel/internal/doctor/execution"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

const (
	tightGoal = 1.4 // times the live heap, where the default is 2
	// The collector's share of CPU.
	limitNote, limitWarning, limitCritical = 0.08, 0.15, 0.35
	noLimit                                = 1 << 62
)

func (h *heap) isTight() bool { return h.rate > 0 && h.goal > 0 && h.goal <= tightGoal*h.live }

// givenLimit is GOMEMLIMIT, if the user or a recording has told it.
func (p *patient) givenLimit() float64 {
	if limit := p.metric("/gc/gomemlimit:bytes"); limit > 0 && limit < noLimit {
		return limit
	}
	return float64(p.capture.MemoryLimit)
}

// gogcIsLow tells the two causes of a tight goal apart. GOGC keeps the headroom in
// proportion to the live heap. Under a limit, it shrinks by all that the live heap gains.
func (p *patient) gogcIsLow() bool {
	if gogc := p.metric("/gc/gogc:percent"); gogc > 0 {
		return gogc <= 100*(tightGoal-1)
	}
	if limit := p.givenLimit(); limit > 0 {
		return max(p.heap.mapped, p.heap.goal) < 0.7*limit
	}
	if p.trace == nil || len(p.trace.Cycles) < 4 {
		return false
	}
	headroom := func(c execution.Cycle) float64 { return ratio(c.Goal-c.Live, c.Live) }
	live := func(c execution.Cycle) float64 { return c.Live }
	return median(p.trace.Cycles, headroom) >= 0.02 && spread(p.trace.Cycles, headroom) <= spread(p.trace.Cycles, live)/2+0.001
}

// checkMemoryLimit finds a collector that is held to a goal just above the live heap.
func checkMemoryLimit(p *patient) []Finding {
	h := &p.heap
	const step = 16 * mebibyte
	needed := math.Ceil((2*h.live+h.overhead)*1.15/step) * step
	// Under a limit that is roomy, it was the program that changed its GOGC for a while.
	if !h.isTight() || h.share < limitNote || p.gogcIsLow() || p.givenLimit() >= needed {
		return nil
	}
	limit := "GOMEMLIMIT is " + report.Size(p.givenLimit())
	if p.givenLimit() == 0 {
		limit = "the runtime holds " + report.Size(max(h.mapped, h.goal)) + ", so GOMEMLIMIT is about that, or less"
		p.infer("A memory limit is inferred from the heap's goal, which stays just above the live heap. --memory-limit gives the real one.")
	}
	holder := top(p.sites(p.inUse))
	f := Finding{
		Kind: MemoryLimit, Severity: grade(h.share, limitWarning, limitCritical),
		Summary:  fmt.Sprintf("The live heap of %s nearly fills the memory limit, so the collector hardly rests.", report.Size(h.live)),
		Evidence: []string{h.cycleEvidence(), h.sizeEvidence(), limit},
		Location: holder.Frame,
		Setting:  fmt.Sprintf("GOMEMLIMIT=%.0fMiB", needed/mebibyte),
		Advice: fmt.Sprintf("Set GOMEMLIMIT=%.0fMiB, which leaves room for twice the live heap, and give the container a tenth more than that. "+
			"If there is no memory to give, keep less alive.", needed/mebibyte),
		cost: h.gainAt(2*h.live) * p.cores(),
		explains: func(f Finding) bool {
			return kinds(PointerHeap, MarkAssist, Allocation)(f) || isSaturation(f)
		},
	}
	if holder.Value > 0 {
		f.Evidence = append(f.Evidence, fmt.Sprintf("%s of the live heap was allocated at %s", report.Size(holder.Value), brief(holder.Frame)))
	}
	return []Finding{f.saves(h.gainAt(2*h.live), OfCPU, "")}
}

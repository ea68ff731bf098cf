package doctor

import (
	"cmp"
	"fmt"

	"github.com/evenkeel-go/evenkeel/internal/doctor/stacks"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

const (
	smallHeap      = 64 * mebibyte
	tinyHeap       = 16 * mebibyte // assists on a heap below this come of how often it is collected
	frequentCycles = 4             // a second
	// The collector's share of CPU.
	frequencyNote, frequencyWarning, frequencyCritical = 0.04, 0.08, 0.30
)

// checkGCFrequency finds a collector that runs more often than memory requires.
func checkGCFrequency(p *patient) []Finding {
	h := &p.heap
	if f, found := forcedCycles(p); found {
		return []Finding{f}
	}
	lowGOGC := h.isTight() && p.gogcIsLow()
	if h.share < frequencyNote || h.live == 0 || h.isTight() && !lowGOGC || !lowGOGC && (h.rate < frequentCycles || h.live >= smallHeap) {
		return nil
	}

	gogc, goal := h.gogcFor(h.roomyGoal())
	summary := fmt.Sprintf("A live heap of only %s is collected %s times a second.", report.Size(h.live), number(h.rate))
	if lowGOGC && h.live >= tinyHeap {
		gogc, goal = h.gogcFor(2 * h.live)
		summary = fmt.Sprintf("GOGC is about %.0f, so the heap is collected whenever it has grown by %s.", 100*(h.goal/h.live-1), report.Size(h.goal-h.live))
		p.infer("GOGC is inferred from the heap's goal, which keeps one ratio to the live heap.")
	}
	f := Finding{
		Kind: GCFrequency, Severity: grade(h.share, frequencyWarning, frequencyCritical), Summary: summary,
		Evidence: append([]string{h.cycleEvidence(), h.sizeEvidence()}, p.garbageEvidence(1)...),
		Location: p.topGarbage(),
		Setting:  fmt.Sprintf("GOGC=%d", gogc),
		Advice: fmt.Sprintf("Set GOGC=%d, for a heap of about %s. That is a multiple, so it grows with the live heap: "+
			"the package gctune keeps a floor under the goal instead, within the container's memory.", gogc, report.Size(goal)),
		cost:     h.gainAt(goal) * p.cores(),
		explains: func(f Finding) bool { return f.Kind == MarkAssist && (h.live < tinyHeap || lowGOGC) || isSaturation(f) },
	}
	return []Finding{f.saves(h.gainAt(goal), OfCPU, "")}
}

// forcedCycles finds a program that calls runtime.GC itself.
func forcedCycles(p *patient) (Finding, bool) {
	h := &p.heap
	callers := p.cpu.Under("runtime.GC")
	for _, w := range p.waits {
		if w.stack.Has("runtime.GC") {
			callers = append(callers, stacks.Sample{Stack: w.stack, Value: w.waiters})
		}
	}
	at := top(p.sites(callers)).Frame
	if h.forced == 0 || h.forced < h.rate/2 || h.share < frequencyNote {
		return Finding{}, false
	}
	f := Finding{
		Kind: GCFrequency, Severity: grade(h.share, frequencyWarning, frequencyCritical),
		Summary:  fmt.Sprintf("The program forces %s collections a second.", number(h.forced)),
		Evidence: []string{h.cycleEvidence(), h.sizeEvidence()},
		Location: cmp.Or(at, p.topGarbage()),
		Advice:   "Remove the call to runtime.GC or debug.FreeOSMemory. To bound memory, set GOMEMLIMIT or use the package gctune.",
		cost:     h.cores,
		explains: func(f Finding) bool { return f.Kind == MarkAssist || isSaturation(f) },
	}
	if h.live >= smallHeap { // then it is the marking that is dear, and that has its own finding
		f.cost, f.Severity = 0, grade(h.forced, 1, frequentCycles)
	}
	return f.saves(h.share*(1-h.natural(false)), OfCPU, ""), true
}

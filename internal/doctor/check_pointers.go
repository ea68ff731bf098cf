package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/evenkeel-go/evenkeel/internal/doctor/execution"
	"github.com/evenkeel-go/evenkeel/internal/doctor/stacks"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

const (
	// The CPU seconds that one cycle takes. A heap without pointers takes a few milliseconds, whatever its size.
	markingNote, markingWarning = 0.025, 0.060
	markingCritical             = 0.25 // the collector's share of CPU
	bytesPerObject              = 4096 // a large object weighs as one for each so many bytes, since it may be full of pointers
)

// checkPointerHeap finds a large heap that takes long to mark.
func checkPointerHeap(p *patient) []Finding {
	h := &p.heap
	perCycle := ratio(h.cores, h.rate)
	if h.live < smallHeap || perCycle < markingNote {
		return nil
	}
	weight := func(s stacks.Site) float64 { return s.Count + s.Value/bytesPerObject }
	holders := p.sites(p.inUse)
	slices.SortStableFunc(holders, func(a, b stacks.Site) int { return cmp.Compare(weight(b), weight(a)) })

	f := Finding{
		Kind: PointerHeap, Severity: Note,
		Summary:  fmt.Sprintf("Each collection spends %s of CPU following the pointers in a live heap of %s.", spellSeconds(perCycle), report.Size(h.live)),
		Evidence: []string{h.cycleEvidence()},
		Location: top(holders).Frame,
		Advice: "Keep that data without pointers: values in slices, indexes for links, and strings and slices as offsets into one buffer. " +
			"The collector skips such memory. For a map of entries, the package cache does this.",
		cost: h.cores,
		explains: func(f Finding) bool {
			return f.Kind == MarkAssist || f.Kind == Allocation && f.cost < h.cores || isSaturation(f)
		},
	}
	if perCycle >= markingWarning || h.share >= frequencyWarning {
		f.Severity = grade(h.share, 0, markingCritical)
	}
	if p.trace != nil && len(p.trace.Cycles) > 0 {
		seconds := median(p.trace.Cycles, func(c execution.Cycle) float64 { return c.Seconds })
		f.Evidence = append(f.Evidence, "marking lasts "+spellSeconds(seconds)+", and takes at least a quarter of the CPUs from requests meanwhile")
	}
	for _, holder := range holders[:min(3, len(holders))] {
		if weight(holder) >= weight(holders[0])/10 {
			f.Evidence = append(f.Evidence, fmt.Sprintf("%s live objects, of %s, were allocated at %s", number(holder.Count), report.Size(holder.Value), brief(holder.Frame)))
		}
	}
	if p.capture.ForcedGC && h.rate*p.seconds < 1.5 { // the only cycle was ours, and the program's own are rarer
		share := ratio(perCycle*ratio(h.allocated, h.goal-h.live), p.cores()-h.cores)
		f.Evidence[0], f.Severity = "the one cycle in the capture was forced", grade(perCycle, markingWarning, 2)
		return []Finding{f.saves(share/(1+share), OfCPU, ", and the slow stretch at each collection")}
	}
	return []Finding{f.saves(h.share, OfCPU, ", and the slow stretch at each collection")}
}

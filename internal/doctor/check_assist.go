package doctor

import (
	"fmt"

	"github.com/evenkeel-go/evenkeel/internal/report"
)

// The share of the program's own running time that goes on marking.
const assistNote, assistWarning, assistCritical = 0.05, 0.10, 0.35

// checkMarkAssist finds goroutines that allocate faster than the collector marks, and are made to help it.
func checkMarkAssist(p *patient) []Finding {
	const leastCores = 0.02
	h := &p.heap
	if h.assists < assistNote || h.cores < leastCores {
		return nil
	}
	assists := p.cpu.Under("runtime.gcAssistAlloc")
	if p.cpuSeconds == 0 {
		assists = p.trace.Assists
	}
	helper := top(p.sites(assists))
	f := Finding{
		Kind: MarkAssist, Severity: grade(h.assists, assistWarning, assistCritical),
		Summary:  fmt.Sprintf("Goroutines spend %s of their running time on the collector's work, since they allocate faster than it marks.", spellShare(h.assists)),
		Evidence: []string{fmt.Sprintf("%s of the assists are at %s", spellShare(ratio(helper.Value, assists.Total())), brief(helper.Frame))},
		Location: helper.Frame,
		Advice:   "Allocate less at that line, by reusing its memory, or give the collector more headroom.",
		cost:     h.cores,
		explains: func(f Finding) bool {
			return f.Kind == GCFrequency && h.live >= tinyHeap && !h.isTight() && h.forced == 0 || isSaturation(f)
		},
	}
	if h.rate == 0 || h.live == 0 || h.isTight() {
		return []Finding{f.saves(ratio(assists.Total(), p.cores()), OfCPU, ", if the assists end")}
	}
	gogc, goal := h.gogcFor(h.roomyGoal())
	f.Evidence = append(f.Evidence, h.cycleEvidence(), h.sizeEvidence())
	f.Setting = fmt.Sprintf("GOGC=%d", gogc)
	f.Advice = fmt.Sprintf("Allocate less at that line, by reusing its memory. Or give the collector headroom with GOGC=%d, for a heap of about %s.", gogc, report.Size(goal))
	return []Finding{f.saves(h.gainAt(goal), OfCPU, ", with that setting")}
}

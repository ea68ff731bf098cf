package doctor

import (
	"fmt"
	"slices"
)

const (
	// One function's share of CPU.
	hotspotNote, hotspotWarning, hotspotCritical = 0.35, 0.50, 0.80
	leastHotSamples                              = 15
	// A function is slow if it takes so many cores, or so many seconds of each request.
	hotCores, hotRequest = 0.25, 0.002
	// Something has to take the most. Below this much a request, it is only a note.
	cheapRequest = 0.0002
)

// checkHotspot finds one function of the user's that takes most of the CPU, by itself or in the
// libraries that it calls. Allocation and system calls are left to the checks that can say more of them.
func checkHotspot(p *patient) []Finding {
	work := p.cpu.Outside(slices.Concat(allocatorCalls, cycleWork, lockCalls, []string{"syscall.", "internal/poll."})...)
	hot := top(work.Sites(p.ownFunction))
	share, perRequest := ratio(hot.Value, p.cores()), 0.0
	if p.requests >= 1 {
		perRequest = hot.Value / p.requests
	}
	if share < hotspotNote || hot.Count < leastHotSamples {
		return nil
	}
	lines := hot.Samples.Sites(p.owner.Own)
	f := Finding{
		Kind: CPUHotspot, Severity: Note,
		Summary:  fmt.Sprintf("%s takes %s of the CPU.", hot.Name(), spellShare(share)),
		Evidence: []string{fmt.Sprintf("it uses %s of the program's %s cores", number(hot.Value), number(p.cores()))},
		Location: lines[0].Frame,
		Advice:   "Do less at those lines: move what does not change out of the request, keep results, or use a cheaper algorithm.",
		cost:     hot.Value,
		explains: isSaturation,
	}
	if perRequest > 0 {
		f.Evidence[0] += ", which is " + spellSeconds(perRequest) + " a request"
	}
	if perRequest >= hotRequest || hot.Value >= hotCores && (perRequest == 0 || perRequest >= cheapRequest) {
		f.Severity = grade(p.surely(share), hotspotWarning, hotspotCritical)
	}
	for _, line := range lines[:min(3, len(lines))] {
		if line.Value < hot.Value/10 {
			break
		}
		evidence := fmt.Sprintf("line %d takes %s of that", line.Line, spellShare(line.Value/hot.Value))
		if callee := top(line.Samples.Sites(p.callee)); callee.Value > line.Value/2 {
			evidence += ", in " + callee.Name()
		}
		f.Evidence = append(f.Evidence, evidence)
	}
	return []Finding{f.saves(share/2, OfCPU, ", if its work is halved")}
}

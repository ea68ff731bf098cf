package doctor

import (
	"fmt"

	"github.com/evenkeel-go/evenkeel/internal/doctor/stacks"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

const (
	// The share of CPU that one function's garbage costs, to make and to collect.
	garbageNote, garbageWarning = 0.10, 0.30
	garbageCritical             = 0.50 // to make alone
	leastGarbageCores           = 0.08 // for a warning
	// Where there is only a heap profile: the share of all bytes, and how many.
	loneGarbageShare, loneGarbageBytes = 0.5, 64 * mebibyte
)

const setUpAdvice = "The line compiles, parses or loads something on every call. Do that once, as the program starts, and keep the result."

// allocatorCalls are the runtime's functions that make a new object and fill it.
var allocatorCalls = []string{
	"runtime.malloc", "runtime.newobject", "runtime.newarray", "runtime.growslice", "runtime.makeslice", "runtime.makemap", "runtime.convT",
	"runtime.concatstring", "runtime.concatbyte", "runtime.slicebytetostring", "runtime.stringtoslice", "runtime.rawstring",
	"internal/runtime/maps.(*table).grow", "internal/runtime/maps.(*table).split",
}

// setUpCalls make something that is meant to be kept.
var setUpCalls = []string{
	"regexp.Compile", "regexp.MustCompile", "regexp.Match", "text/template.(*Template).Parse", "html/template.(*Template).Parse",
	"text/template.Parse", "html/template.Parse", "time.LoadLocation", "crypto/x509.(*CertPool).AppendCertsFromPEM", "crypto/tls.X509KeyPair",
}

// checkAllocation finds the function whose garbage costs most.
func checkAllocation(p *patient) []Finding {
	maker := top(p.garbage.Sites(p.ownFunction))
	if maker.Value == 0 {
		return nil
	}
	h, bytesShare := &p.heap, maker.Value/p.garbage.Total()
	work, setsUp := allocatorCalls, maker.Samples.Under(setUpCalls...).Total() > maker.Value/2
	if setsUp { // then all of that work goes with its garbage
		work = setUpCalls
	}
	making := p.cpu.Under(work...).Outside(cycleWork...).Where(func(s stacks.Stack) bool { return p.ownFunction(s) == maker.Frame }).Total()
	collecting := bytesShare * (h.cores*h.natural(p.capture.ForcedGC) + p.cpu.Under("runtime.bgsweep").Total())
	share := ratio(making+collecting, p.cores())

	f := Finding{
		Kind: Allocation, Severity: Note,
		Summary:  fmt.Sprintf("%s makes %s of the program's garbage.", maker.Name(), spellShare(bytesShare)),
		Evidence: p.garbageEvidence(3),
		Location: top(maker.Samples.Sites(p.owner.Own)).Frame,
		Advice:   "Reuse that memory: keep it in a sync.Pool, size it once, or append to a buffer that the caller owns. --source says why the line allocates.",
		cost:     making,
		explains: func(f Finding) bool {
			return kinds(GCFrequency, MarkAssist)(f) && (making > f.cost || setsUp) || setsUp && f.Kind == CPUHotspot || isSaturation(f)
		},
	}
	if setsUp {
		f.Advice = setUpAdvice
	}
	switch {
	case p.cores() == 0 && bytesShare >= loneGarbageShare && maker.Value >= loneGarbageBytes:
		f.Gain, f.GainOf = "not known without a CPU profile", OfCPU
		return []Finding{f}
	case share < garbageNote || making+collecting < leastGarbageCores/4:
		return nil
	case p.surely(share) >= garbageWarning && making+collecting >= leastGarbageCores, setsUp && share >= garbageWarning:
		f.Severity = grade(ratio(making, p.cores()), 0, garbageCritical)
	}
	if p.cpuSeconds > 0 {
		f.Evidence = append(f.Evidence, fmt.Sprintf("making it takes %s of the CPU, and collecting and sweeping it %s", spellShare(ratio(making, p.cores())), spellShare(ratio(collecting, p.cores()))))
	}
	return []Finding{f.saves(share, OfCPU, ", if it allocates nothing")}
}

// ownFunction is the user's innermost function, whatever the line.
func (p *patient) ownFunction(s stacks.Stack) stacks.Frame {
	f := p.owner.Own(s)
	f.Line = 0
	return f
}

func (p *patient) topGarbage() stacks.Frame { return top(p.sites(p.garbage)).Frame }

// garbageEvidence names up to so many of the lines that allocate most.
func (p *patient) garbageEvidence(most int) (evidence []string) {
	sites := p.sites(p.garbage)
	for i, site := range sites[:min(most, len(sites))] {
		share := site.Value / p.garbage.Total()
		if i > 0 && share < 0.05 {
			break
		}
		amount := report.Size(site.Value)
		if p.heap.allocated > 0 {
			amount = report.Size(share*p.heap.allocated) + " a second"
		}
		line := fmt.Sprintf("%s allocates %s of the bytes: %s, in objects of about %s", brief(site.Frame), spellShare(share), amount, report.Size(ratio(site.Value, site.Count)))
		if callee := top(site.Samples.Sites(p.callee)); callee.Value > site.Value/2 {
			line += ", through " + callee.Name()
		}
		evidence = append(evidence, line)
	}
	return evidence
}

// callee is the library's function that the user's innermost line calls, if there is one.
func (p *patient) callee(s stacks.Stack) stacks.Frame {
	if i := p.owner.Innermost(s); i > 0 && s[i-1].Package() != "runtime" {
		return stacks.Frame{Function: s[i-1].Function}
	}
	return stacks.Frame{}
}

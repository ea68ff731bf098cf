package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/evenkeel-go/evenkeel/internal/doctor/stacks"
)

const (
	frequentDials = 10   // a second, all through the capture
	dialsWarning  = 0.25 // for each call
)

// A dialler is a line that keeps opening connections.
type dialler struct {
	at          stacks.Frame
	rate        float64
	first, last float64
	stack       stacks.Stack
}

func (p *patient) diallers() (found []dialler) {
	if p.trace == nil {
		return nil
	}
	for _, d := range p.trace.Dials {
		whole := slices.Concat(d.Stack, d.Origin)
		if whole.Has("net.(*Resolver).") {
			continue
		}
		at := p.placeOf(d.Stack, d.Origin)
		i := slices.IndexFunc(found, func(other dialler) bool { return other.at == at })
		if i < 0 {
			i, found = len(found), append(found, dialler{at: at, stack: whole, first: d.First})
		}
		f := &found[i]
		f.rate, f.first, f.last = f.rate+float64(d.Count)/p.trace.Seconds, min(f.first, d.First), max(f.last, d.Last)
	}
	slices.SortStableFunc(found, func(a, b dialler) int { return cmp.Compare(b.rate, a.rate) })
	return slices.DeleteFunc(found, func(d dialler) bool {
		return d.rate < frequentDials || d.last-d.first < p.trace.Seconds/2 // as when a pool fills
	})
}

// checkDials finds connections that are opened for one call and not kept.
func checkDials(p *patient) (findings []Finding) {
	diallers := p.diallers()
	for _, d := range diallers[:min(mostQueues, len(diallers))] {
		findings = append(findings, dialFinding(p, d))
	}
	return findings
}

func dialFinding(p *patient, d dialler) Finding {
	var waiters, calls float64
	for _, w := range p.waits {
		switch {
		case p.owner.Own(w.stack) != d.at:
		case poolOf(w) != nil || w.stack.Has("net.(*Dialer).", "crypto/tls.(*Conn).handshake"):
			waiters += w.waiters
		default:
			calls = max(calls, w.ended)
		}
	}
	perCall := min(1, d.rate/max(calls, d.rate))
	setUp := p.cpu.Under("net.(*Dialer).", "net/http.(*Transport).dialConn", "crypto/tls.(*Conn).handshake", "net.(*conn).Close").Total()
	f := Finding{
		Kind: PoolWait, Severity: Note,
		Summary: fmt.Sprintf("%s opens a new connection for %s of its calls.", d.at.Name(), spellShare(perCall)),
		Evidence: []string{
			number(d.rate) + " connections were dialled a second",
			fmt.Sprintf("callers wait %s for each, and opening and closing them takes %s of the CPU", spellSeconds(waiters/d.rate), spellShare(ratio(setUp, p.cores()))),
		},
		Location: d.at,
		Advice:   "Keep connections open, and share them through a pool.",
		cost:     waiters + setUp,
		explains: func(f Finding) bool {
			return f.Location.Function == d.at.Function && kinds(GoroutineLeak, GCFrequency, Allocation)(f)
		},
	}
	if perCall >= dialsWarning {
		f.Severity = Warning
	}
	if i := slices.IndexFunc(pools, func(k pool) bool { return d.stack.Has(k.usedIn...) }); i >= 0 {
		f.Advice = pools[i].keep
	}
	for _, l := range p.leaks() {
		if l.at == d.at && l.holdsConnection() {
			f.Evidence = append(f.Evidence, "they are left open: "+l.growth())
			f.Advice = l.advice()
		}
	}
	return f.saves(ratio(waiters, max(p.inFlight, waiters+p.cores())), OfTime, "")
}

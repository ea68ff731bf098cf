package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/doctor/stacks"
)

const (
	leastGrowth     = 10     // goroutines
	leastPairGrowth = 100    // where there are only two or three counts, which chance could explain
	criticalLeak    = 10_000 // goroutines
)

// A leak is goroutines that only grow in number.
type leak struct {
	at, started stacks.Frame
	stack       stacks.Stack
	counts      []float64 // over time
}

func (l *leak) gained() float64 { return l.counts[len(l.counts)-1] - l.counts[0] }

// rises allows one level step, though not the last: a number that has settled is no leak.
func (l *leak) rises() bool {
	level := 0
	for i, n := range l.counts[1:] {
		if n < l.counts[i] || n == l.counts[i] && i+2 == len(l.counts) {
			return false
		} else if n == l.counts[i] {
			level++
		}
	}
	if len(l.counts) < 4 {
		return level == 0 && l.gained() >= max(leastPairGrowth, l.counts[0]/10)
	}
	return level <= 1 && l.gained() >= leastGrowth
}

// leaks counts goroutines in the censuses, or if there are too few, by their births in the trace.
func (p *patient) leaks() []leak {
	var found []leak
	if len(p.censuses) < 4 && p.trace != nil {
		found = p.leaksInTrace()
	} else if len(p.censuses) >= 2 {
		found = p.leaksInCensuses()
	}
	found = slices.DeleteFunc(found, func(l leak) bool {
		// These go with a connection or a request that is counted elsewhere.
		return !l.rises() || l.stack.Has("net/http.(*persistConn).writeLoop", "net/http.(*connReader).backgroundRead")
	})
	slices.SortStableFunc(found, func(a, b leak) int { return cmp.Compare(b.gained(), a.gained()) })
	return found
}

func (p *patient) leaksInCensuses() (found []leak) {
	index := map[[2]stacks.Frame]int{}
	for i, census := range p.censuses {
		for _, s := range census {
			key := [2]stacks.Frame{p.owner.Place(s.Stack), {Function: s.Stack.Root().Function}}
			if _, seen := index[key]; !seen {
				index[key], found = len(found), append(found, leak{stack: s.Stack, counts: make([]float64, len(p.censuses))})
			}
			found[index[key]].counts[i] += s.Count
		}
	}
	for i := range found {
		if l := &found[i]; l.rises() {
			origin := p.originOf(l.stack)
			l.at, l.started = p.placeOf(l.stack, origin), p.owner.Place(origin)
		}
	}
	return found
}

// originOf returns the go statement that started goroutines with such a stack, and its callers if they are known.
func (p *patient) originOf(s stacks.Stack) (origin stacks.Stack) {
	root, most := s.Root().Function, 0
	if p.trace != nil {
		for _, f := range p.trace.Families {
			if born := f.Alive[len(f.Alive)-1] - f.Alive[0]; born > most && f.Stack.Root().Function == root && len(f.Origin) > 0 {
				origin, most = f.Origin, born
			}
		}
	}
	if creator, known := p.creators[root]; origin == nil && known {
		return stacks.Stack{creator}
	}
	return origin
}

func (p *patient) leaksInTrace() (found []leak) {
	for _, f := range p.trace.Families {
		l := leak{at: p.placeOf(f.Stack, f.Origin), started: p.owner.Place(f.Origin), stack: f.Stack}
		for _, n := range f.Alive {
			l.counts = append(l.counts, float64(n))
		}
		if len(f.Stack) > 0 && float64(f.Replaced) < l.gained()/4 { // or else the new only take the place of the old
			found = append(found, l)
		}
	}
	return found
}

// checkLeaks finds stacks that only grow in number.
func checkLeaks(p *patient) (findings []Finding) {
	leaks := p.leaks()
	for _, l := range leaks[:min(mostQueues, len(leaks))] {
		last, all := l.counts[len(l.counts)-1], 0.0
		if n := len(p.censuses); n > 0 {
			all = p.censuses[n-1].Total()
		}
		f := Finding{
			Kind: GoroutineLeak, Severity: grade(last, 0, criticalLeak),
			Summary:  fmt.Sprintf("Goroutines pile up in %s, and do not end.", l.at.Name()),
			Evidence: []string{l.growth(), "they are blocked " + l.blocked()},
			Location: l.at,
			Advice:   l.advice(),
			cost:     last / criticalLeak,
			explains: func(f Finding) bool { // each has a stack to scan
				return kinds(PointerHeap, MarkAssist)(f) && last >= criticalLeak || kinds(GCFrequency, Allocation)(f) && f.cost < 0.1
			},
		}
		if p.seconds > 0 {
			f.Evidence[0] += ": " + number(l.gained()/p.seconds) + " more a second"
		}
		if l.started.File != "" {
			f.Evidence = append(f.Evidence, "they are started at "+brief(l.started))
		}
		if slices.ContainsFunc(p.waits, func(w wait) bool { return w.behind && p.placeOf(w.stack, w.origin) == l.at }) {
			f.Summary = fmt.Sprintf("Goroutines pile up in %s, since they come faster than they get through.", l.at.Name())
			f.Advice = "Let more through, or refuse what cannot be served in time, as the package shed does."
		}
		if l.stack.Has("net/http.(*conn).serve") && !p.serves(l.stack) {
			f.Severity, f.Summary = Note, "Clients keep opening connections, and leave them idle."
			f.Advice = "If that does not level off, set the http.Server's IdleTimeout and ReadHeaderTimeout."
		}
		findings = append(findings, f.saves(ratio(last, max(all, last)), OfGoroutines, ", with their stacks and all that they hold"))
	}
	return findings
}

func (l *leak) growth() string {
	counts := make([]string, len(l.counts))
	for i, n := range l.counts {
		counts[i] = number(n)
	}
	return "their goroutines numbered " + strings.Join(counts, " → ")
}

func (l *leak) blocked() string {
	for _, way := range [][2]string{
		{"runtime.chansend", "sending to a channel"}, {"runtime.chanrecv", "receiving from a channel"},
		{"runtime.selectgo", "in a select"}, {"runtime.block", "in an empty select"}, {"internal/poll.", "on a connection or file"},
	} {
		if l.stack.Has(way[0]) {
			return way[1] + ", in " + cmp.Or(slices.Concat(blockedIn(l.stack), l.stack)...).Name()
		}
	}
	return "in " + cmp.Or(slices.Concat(blockedIn(l.stack), l.stack)...).Name()
}

func (l *leak) holdsConnection() bool {
	return l.stack.Has("net/http.(*persistConn).") || l.stack.Has(openRows...) || l.stack.Has("database/sql.(*DB).connectionOpener")
}

func (l *leak) advice() string {
	switch {
	case l.stack.Has("net/http.(*persistConn).") && l.stack.Has("internal/poll."):
		return "Each call makes its own http.Transport, which then keeps an idle connection. Share one."
	case l.stack.Has("net/http.(*persistConn)."):
		return "Close each response's Body, with defer, on every path. Read it to its end first, so that the connection is kept."
	case l.stack.Has(openRows...):
		return "Close the Rows, or end the Tx, with defer, on every path."
	case l.stack.Has("database/sql.(*DB).connectionOpener"):
		return "Open one sql.DB for the whole program, and not one for each call."
	case l.stack.Has("runtime.chansend"):
		return "The receiver has gone. Give the channel room for the one result, or send in a select with the context's Done."
	}
	return "Give them a way to end: wait on a context's Done as well, and cancel it; or close the channel or connection when its work is over."
}

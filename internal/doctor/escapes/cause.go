package escapes

import (
	"regexp"
	"slices"
	"strings"
)

// causes says why an origin allocates. It returns several if it cannot tell which.
//
// A line may make several calls into the runtime, of which few allocate. If the
// listing is of the very code that was profiled, the return address picks the call.
func (l *listing) causes(o origin, sameCode bool) (causes []Cause) {
	if o.library != "" {
		return []Cause{inLibrary.because(o.library)}
	}
	calls := l.callsOf(o)
	if sameCode {
		calls = prefer(calls, func(c call) bool { return c.returnTo == o.returnTo })
	}
	calls = prefer(calls, func(c call) bool { return kindOfCall(c.callee) != inRuntime })
	for _, c := range calls {
		for _, cause := range l.causesOfCall(o, kindOfCall(c.callee)) {
			if !slices.Contains(causes, cause) {
				causes = append(causes, cause)
			}
		}
	}
	if len(causes) == 0 {
		return []Cause{unexplained.because("the compiler lists nothing that allocates on this line")}
	}
	return causes
}

func (l *listing) callsOf(o origin) []call {
	return prefer(l.calls[o.place], func(c call) bool { return c.symbol == o.symbol })
}

// isOf reports whether the listing is of the code that the origins ran: nearly
// all their return addresses are in it, which by chance one in several would be.
func (l *listing) isOf(origins []origin) bool {
	matches, all := 0, 0
	for _, o := range origins {
		if calls := l.callsOf(o); o.library == "" && len(calls) > 0 {
			all++
			if slices.ContainsFunc(calls, func(c call) bool { return c.returnTo == o.returnTo }) {
				matches++
			}
		}
	}
	return matches*10 >= all*9
}

func (l *listing) causesOfCall(o origin, kind Reason) (causes []Cause) {
	verdicts := l.verdictsOf(o, kind)
	switch kind {
	case anObject, aSlice, aMap:
		for _, v := range verdicts {
			causes = append(causes, l.causeOfVerdict(o, v))
		}
		if len(causes) == 0 {
			causes = append(causes, withoutVerdict[kind])
		}
	case inRuntime:
		causes = append(causes, kind.because("of a goroutine that waits, a type or a panic"))
	default:
		var values []string
		for _, v := range verdicts {
			if name := v.name(); !slices.Contains(values, name) && !constant.MatchString(v.value) {
				values = append(values, name)
			}
		}
		causes = append(causes, kind.because(strings.Join(values, ", ")))
	}
	return causes
}

// constant matches the values that go into an interface for nothing, and those that have no name.
var constant = regexp.MustCompile(`^("([^"\\]|\\.)*"|[\d.]+|true|false|(\w+\.)?(~r|\.autotmp_)\d+)$`)

// withoutVerdict has the causes of calls that allocate though nothing escapes.
var withoutVerdict = map[Reason]Cause{
	aSlice:   unknownSize.because("only a small slice, or one of constant capacity, can stay on the stack"),
	aMap:     mapGrowth.because("only its first 8 entries can stay on the stack"),
	anObject: stored.because("a value that the compiler does not name"),
}

// causeOfVerdict knows that a go or defer statement is compiled as a closure.
func (l *listing) causeOfVerdict(o origin, v *verdict) Cause {
	if v.value == "func literal" {
		for _, c := range l.calls[o.place] {
			if kind := kindOfCall(c.callee); kind == newGoroutine || kind == deferred {
				return kind.because("")
			}
		}
		switch text := o.text(); {
		case strings.HasPrefix(text, "go "):
			return newGoroutine.because("")
		case strings.HasPrefix(text, "defer "):
			return deferred.because("")
		}
	}
	return v.cause(o.place)
}

// verdictsOf returns the verdicts on what a call of that kind makes for an origin.
//
// All that is inlined at a call has its verdicts there, and they may differ from
// those of the callee compiled alone. The latter tell which are the origin's.
func (l *listing) verdictsOf(o origin, kind Reason) []*verdict {
	fitting := func(at place, inlined bool) []*verdict {
		return slices.DeleteFunc(slices.Clone(l.verdicts[at]), func(v *verdict) bool {
			return !v.fits(kind) || l.inlined[column{at, v.column}] != inlined
		})
	}
	alone := fitting(o.place, false)
	if kind == anObject {
		alone = prefer(alone, func(v *verdict) bool { return !v.isMethodValue() })
	}
	if o.outer == o.place {
		if len(alone) == 0 { // an inlined function's parameter is made on the line of the call
			return fitting(o.place, true)
		}
		return alone
	}
	var found []*verdict
	for _, own := range alone {
		// Of several with the same value, it is the one that goes the same way for longest.
		best, most := own, 0
		for _, v := range fitting(o.outer, true) {
			if n := v.likeness(own); n > most {
				best, most = v, n
			}
		}
		found = append(found, best)
	}
	return found
}

// likeness is 0 for verdicts on different values, and grows with each first step that they share.
func (v *verdict) likeness(w *verdict) int {
	if unqualified(v.value) != unqualified(w.value) {
		return 0
	}
	n := 0
	for n < min(len(v.steps), len(w.steps)) && unqualified(v.steps[n].code) == unqualified(w.steps[n].code) {
		n++
	}
	if n < min(len(v.steps), len(w.steps)) && w.steps[n].how == "return" && strings.HasPrefix(v.steps[n].code, "~r") {
		n++ // a return, once inlined
	}
	return 1 + n
}

var qualifier = regexp.MustCompile(`\w+\.\b`)

// unqualified drops the package names that a value gains when it is inlined elsewhere.
func unqualified(value string) string { return qualifier.ReplaceAllString(value, "") }

// prefer returns the items that pass the test, or all if none does.
func prefer[T any](items []T, test func(T) bool) []T {
	if passed := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !test(item) }); len(passed) > 0 {
		return passed
	}
	return items
}

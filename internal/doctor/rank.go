package doctor

import (
	"cmp"
	"slices"
)

// mostNotes is how many notes a report keeps. The list is meant to be short.
const mostNotes = 3

// rank puts the worst first. A cause takes on the cost and the severity of its
// symptoms, and so comes before them. A note is too slight to be a cause.
func rank(findings []Finding) []Finding {
	worstFirst := func(a, b Finding) int {
		return cmp.Or(cmp.Compare(b.Severity.level(), a.Severity.level()), cmp.Compare(b.cost, a.cost))
	}
	causes := func(a, b Finding) bool {
		return a.Kind != b.Kind && a.Severity != Note && a.explains != nil && a.explains(b)
	}
	weighed := slices.Clone(findings)
	for i, cause := range findings {
		for _, symptom := range findings {
			if causes(cause, symptom) {
				if weighed[i].cost += symptom.cost; symptom.Severity == Critical {
					weighed[i].Severity = Critical
				}
			}
		}
	}
	slices.SortStableFunc(weighed, worstFirst)

	ranked, notes := make([]Finding, 0, len(weighed)), 0
	for len(weighed) > 0 {
		// Where faults explain one another in a ring, the worst of them goes next, and not a note.
		next := max(0, slices.IndexFunc(weighed, func(f Finding) bool {
			if f.Severity == Note && weighed[0].Severity != Note {
				return false
			}
			return !slices.ContainsFunc(weighed, func(other Finding) bool { return causes(other, f) })
		}))
		f := weighed[next]
		weighed = slices.Delete(weighed, next, next+1)
		if at := slices.IndexFunc(ranked, func(above Finding) bool { return causes(above, f) }); at >= 0 {
			f.SymptomOf = ranked[at].Kind
		}
		if f.Severity == Note {
			notes++
		}
		if f.Severity != Note || notes <= mostNotes {
			ranked = append(ranked, f)
		}
	}
	return ranked
}

// kinds returns a test for being one of them.
func kinds(some ...Kind) func(Finding) bool {
	return func(f Finding) bool { return slices.Contains(some, f.Kind) }
}

// grade returns the severity of a figure, by where warnings and critical findings start.
func grade(value, warning, critical float64) Severity {
	switch {
	case value >= critical:
		return Critical
	case value >= warning:
		return Warning
	}
	return Note
}

// saves sets what the mend would gain, and says how if that is not plain.
func (f Finding) saves(share float64, of Measure, how string) Finding {
	f.GainShare, f.GainOf = min(1, max(0, share)), of
	what := map[Measure]string{OfCPU: " of the CPU", OfTime: " of the latency", OfGoroutines: " of its goroutines"}
	f.Gain = "about " + spellShare(f.GainShare) + what[of] + how
	return f
}

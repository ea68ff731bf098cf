package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/evenkeel-go/evenkeel/internal/doctor/stacks"
)

// A Comparison says what became of each finding.
type Comparison struct {
	Verdict string   `json:"verdict"`
	Worse   bool     `json:"worse"` // a warning, or worse, is new or has grown
	Changes []Change `json:"changes"`
	Before  Vitals   `json:"before"`
	After   Vitals   `json:"after"`
	Caveats []string `json:"caveats"`
}

// A Change is one finding, before and after.
type Change struct {
	Kind     Kind         `json:"kind"`
	Location stacks.Frame `json:"location"`
	Outcome  Outcome      `json:"outcome"`
	Before   Severity     `json:"before,omitempty"`
	After    Severity     `json:"after,omitempty"`
}

// An Outcome is what became of a finding.
type Outcome string

// The outcomes.
const (
	Gone     Outcome = "gone"
	Eased    Outcome = "eased"
	Remains  Outcome = "remains"
	Worsened Outcome = "worse"
	New      Outcome = "new"
)

// Compare pairs findings by kind and function, since a mend moves lines.
func Compare(before, after *Report) *Comparison {
	c := &Comparison{Changes: []Change{}, Before: before.Vitals, After: after.Vitals, Caveats: caveats(before, after)}
	left := slices.Clone(after.Findings)
	for _, f := range before.Findings {
		change := Change{Kind: f.Kind, Location: f.Location, Outcome: Gone, Before: f.Severity}
		if i := slices.IndexFunc(left, f.isAgain); i >= 0 {
			change.After, change.Location = left[i].Severity, left[i].Location
			change.Outcome = []Outcome{Eased, Remains, Worsened}[1+cmp.Compare(change.After.level(), f.Severity.level())]
			left = slices.Delete(left, i, i+1)
		}
		c.Changes = append(c.Changes, change)
	}
	for _, f := range left {
		c.Changes = append(c.Changes, Change{Kind: f.Kind, Location: f.Location, Outcome: New, After: f.Severity})
	}
	c.Worse = slices.ContainsFunc(c.Changes, func(c Change) bool { return c.After.AtLeast(Warning) && !c.Before.AtLeast(c.After) })
	c.Verdict = c.verdict(before, after)
	return c
}

// isAgain allows the findings that are about the whole program to move.
func (f Finding) isAgain(later Finding) bool {
	return f.Kind == later.Kind && (f.Location.Function == later.Location.Function || kinds(GCFrequency, MemoryLimit, MarkAssist, PointerHeap, CPUThrottling)(f))
}

func (c *Comparison) verdict(before, after *Report) string {
	switch {
	case after.State == Idle && before.State != Idle:
		return "There is no telling: the program was idle in the second capture."
	case after.State == Unknown:
		return "There is no telling: too little of the second capture could be examined."
	case before.State != Sick && c.Worse:
		return "The second capture is worse."
	case before.State == Unknown, before.State == Idle && after.State != Idle:
		return "Nothing is wrong in the second capture, but the first shows too little to compare."
	case before.State != Sick:
		return "Nothing was wrong in either capture."
	}
	first := c.Changes[0]
	switch cured := !first.After.AtLeast(Warning); {
	case cured && after.State == Sick:
		return fmt.Sprintf("The mend worked for %s. The worst finding is now %s.", first.Kind, after.Findings[0].Kind)
	case cured:
		return fmt.Sprintf("The mend worked: %s is cured, and nothing else is wrong.", first.Kind)
	case first.Outcome == Eased:
		return fmt.Sprintf("The mend helped, but %s is still a warning.", first.Kind)
	}
	return fmt.Sprintf("The mend did not work: %s is still there.", first.Kind)
}

func caveats(before, after *Report) []string {
	found := []string{}
	if b, a := before.Vitals.Requests, after.Vitals.Requests; b != nil && a != nil && (*a > 1.25**b || *a < 0.8**b) {
		found = append(found, fmt.Sprintf("The load differs: %s requests a second, and then %s. Go by the figures for each request.", number(*b), number(*a)))
	}
	for _, gap := range after.Unexamined {
		if !slices.Contains(before.Unexamined, gap) {
			found = append(found, fmt.Sprintf("Not examined the second time: %s (%s).", gap.What, gap.Why))
		}
	}
	return found
}

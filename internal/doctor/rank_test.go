package doctor

import (
	"slices"
	"testing"
)

func TestFaultsThatExplainEachOtherComeBeforeNotes(t *testing.T) {
	ranked := rank([]Finding{
		{Kind: SlowDependency, Severity: Note},
		{Kind: GoroutineLeak, Severity: Warning, cost: 1, explains: kinds(MarkAssist)},
		{Kind: MarkAssist, Severity: Warning, cost: 1, explains: kinds(CPUThrottling)},
		{Kind: CPUThrottling, Severity: Warning, cost: 2, explains: kinds(LockContention)},
		{Kind: LockContention, Severity: Warning, cost: 3, explains: kinds(GoroutineLeak)},
	})
	var got []Kind
	for _, f := range ranked {
		got = append(got, f.Kind)
	}
	if want := []Kind{CPUThrottling, LockContention, GoroutineLeak, MarkAssist, SlowDependency}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if state, verdict := new(patient).verdict(ranked); state != Sick {
		t.Errorf("got %s: %s", state, verdict)
	}
}

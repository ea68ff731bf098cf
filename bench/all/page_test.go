package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

func TestResultsFillTheirSlotAndTheSummary(t *testing.T) {
	const blank = page("<!-- bench summary --><!-- end -->\nMethod.\n<!-- bench cache -->\nold\n<!-- end -->\n<!-- bench load -->\nkept\n<!-- end -->\n")
	if got := blank.benchmarks(); !slices.Equal(got, []string{"cache", "load"}) {
		t.Errorf("found %v", got)
	}
	var results strings.Builder
	card := measure.NewScorecard(&results)
	card.AtMost("Bytes", measure.Series{62}, "", 64, "")
	card.AtLeast("Get", measure.Series{1.2, 1.3, 1.6}, "x", 1.5, "a against b")
	card.Note("Set", measure.Series{1}, "x", "")

	got, missed := blank.with("cache", results.String()).summed()
	for _, want := range []string{"Of 2 targets, 1 are met", "| [cache](#cache) | Get | 1.3x (1.2–1.6) | at least 1.5x |\n", "Method.", "kept", "| Set |"} {
		if !strings.Contains(string(got), want) {
			t.Errorf("the page lacks %q:\n%s", want, got)
		}
	}
	if again, _ := got.summed(); !missed || again != got || strings.Contains(string(got), "old") {
		t.Errorf("missed is %t, and a second pass gives:\n%s", missed, again)
	}
}

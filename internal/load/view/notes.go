package view

import (
	"fmt"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

// notes returns a result's verdicts, and the reasons to doubt them.
func notes(r *load.Result) (all []report.Note) {
	if r.Capacity != nil {
		all = append(all, capacityNote(r))
	}
	if r.Recovery != nil {
		all = append(all, recoveryNote(r.Recovery))
	}
	if r.SLO != nil {
		all = append(all, sloNote(r.SLO))
	}
	for _, w := range r.Warnings {
		all = append(all, report.Note{Tone: report.Warning, Title: "Warning, " + w.Kind, Text: w.Message})
	}
	if r.Runtime != nil {
		for _, fault := range r.Runtime.Faults {
			all = append(all, report.Note{Tone: report.Warning, Title: "Not profiled", Text: fault})
		}
	}
	return all
}

func capacityNote(r *load.Result) report.Note {
	c, rate := r.Capacity, load.FormatRate(r.Capacity.Rate)
	note := report.Note{Tone: report.Warning, Title: "Capacity"}
	switch {
	case c.Rate == 0:
		note.Tone, note.Text = report.Bad, "No rate that was tried held the SLO."
	case !c.Confirmed:
		note.Text = rate + " so far, not confirmed."
	case c.LimitedBy == load.ByGenerator:
		note.Text = "At least " + rate + ". The generator could go no faster."
	case c.LimitedBy == load.ByMaxRate:
		note.Text = "At least " + rate + ", the highest rate that the search was allowed."
	default:
		note.Tone, note.Text = report.Good, fmt.Sprintf("%s, confirmed for %s.", rate, load.FormatSeconds(r.Seconds))
	}
	return note
}

func recoveryNote(r *load.Recovery) report.Note {
	switch {
	case !r.Recovered:
		return report.Note{Tone: report.Bad, Title: "Recovery", Text: "The target had not recovered " + load.FormatSeconds(r.Seconds) + " after the storm, when the test ended."}
	case r.Seconds == 0:
		return report.Note{Tone: report.Good, Title: "Recovery", Text: "0 s. The target was well as soon as the storm ended."}
	}
	return report.Note{Tone: report.Good, Title: "Recovery", Text: "The target recovered " + load.FormatSeconds(r.Seconds) + " after the storm ended."}
}

func sloNote(v *load.Verdict) report.Note {
	var goals []string
	for _, goal := range v.Goals {
		verb := "missed"
		if goal.Met {
			verb = "met"
		}
		goals = append(goals, fmt.Sprintf("%s %s (%s)", goal.Goal, verb, goal.Measured))
	}
	if v.Met {
		return report.Note{Tone: report.Good, Title: "SLO met", Text: strings.Join(goals, ", ")}
	}
	return report.Note{Tone: report.Bad, Title: "SLO missed", Text: strings.Join(goals, ", ")}
}

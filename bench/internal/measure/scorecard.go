package measure

import (
	"errors"
	"fmt"
	"io"
)

// ErrMissed ends a benchmark that ran well, but missed a target.
var ErrMissed = errors.New("a target was missed")

// A Scorecard prints results as they come, as the rows of a Markdown table.
type Scorecard struct {
	w       io.Writer
	missed  bool
	inTable bool

	chartDir string
	charts   []Chart
}

// NewScorecard returns one that prints to w.
func NewScorecard(w io.Writer) *Scorecard { return &Scorecard{w: w} }

// Printf prints other Markdown, which ends the table.
func (c *Scorecard) Printf(format string, args ...any) {
	c.inTable = false
	fmt.Fprintf(c.w, format, args...)
}

// AtMost records a figure whose median must not be above limit.
func (c *Scorecard) AtMost(name string, s Series, unit string, limit float64, from string) {
	c.judge(name, s.Format(unit), "at most "+digits(limit)+unit, s.Median() <= limit, from)
}

// AtLeast records a figure whose median must not be below limit.
func (c *Scorecard) AtLeast(name string, s Series, unit string, limit float64, from string) {
	c.judge(name, s.Format(unit), "at least "+digits(limit)+unit, s.Median() >= limit, from)
}

// Note records a figure that has no target.
func (c *Scorecard) Note(name string, s Series, unit, from string) {
	c.judge(name, s.Format(unit), "", true, from)
}

func (c *Scorecard) judge(name, measured, target string, met bool, from string) {
	if !met {
		c.missed, target = true, target+": **missed**"
	}
	if !c.inTable {
		c.inTable = true
		fmt.Fprint(c.w, "\n| | Measured | Target | From |\n|---|---|---|---|\n")
	}
	fmt.Fprintf(c.w, "| %s | %s | %s | %s |\n", name, measured, target, from)
}

// Err returns [ErrMissed] if any target was.
func (c *Scorecard) Err() error {
	if c.missed {
		return ErrMissed
	}
	return nil
}

package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/delivery"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

type deliveryDiffCommand struct {
	Old string `arg:"" help:"The book that is live."`
	New string `arg:"" help:"The book that is to replace it."`
	All bool   `help:"Print every change, not the first 30 of each table."`
	bookFlags
}

const changesShown = 30

func (*deliveryDiffCommand) Help() string {
	return `It compares the rows that are active at each time, so prices that start next month show as a
change from that day. It exits 0 whether or not the books differ.

Examples:

  evenkeel delivery diff ./tariffs ./tariffs-next
  evenkeel delivery diff old.xlsx new.xlsx --json`
}

func (c *deliveryDiffCommand) Run(out *output) error {
	old, err := c.loadSound(c.Old)
	if err != nil {
		return err
	}
	next, err := c.loadSound(c.New)
	if err != nil {
		return err
	}
	diff := delivery.Compare(old, next)
	return out.result(diff, func(w io.Writer) { printDiff(w, diff, c.All) })
}

func printDiff(w io.Writer, d *delivery.Diff, all bool) {
	if len(d.Changes) == 0 {
		fmt.Fprintf(w, "No changes from book %s to %s.\n", d.Old, d.New)
	} else {
		fmt.Fprintf(w, "From book %s to %s:\n", d.Old, d.New)
	}
	for changes := range d.Tables() {
		printChanges(w, changes, all)
	}
	if len(d.Losses) > 0 {
		fmt.Fprintf(w, "\nA reload must be forced: the book loses over a tenth of its rows (%s).\n", strings.Join(d.Losses, ", "))
	}
}

// printChanges prints those of one table.
func printChanges(w io.Writer, changes []delivery.Change, all bool) {
	fmt.Fprintf(w, "\n%s: %s\n", changes[0].Table, delivery.Tally(changes))
	for i, c := range changes {
		if i == changesShown && !all {
			fmt.Fprintf(w, "  and %d more; --all prints them\n", len(changes)-i)
			break
		}
		fmt.Fprintln(w, " ", report.Printable(c.String()))
	}
}

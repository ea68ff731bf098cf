package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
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

type bookDiff struct {
	Old     string   `json:"old"`
	New     string   `json:"new"`
	Changes []change `json:"changes"`
	// Losses are what keeps a reload from taking the new book unforced.
	Losses []string `json:"losses"`
}

type change struct {
	Table   string        `json:"table"`
	Kind    string        `json:"kind"`
	Subject string        `json:"subject"`
	From    string        `json:"from,omitempty"`
	Until   string        `json:"until,omitempty"`
	Fields  []fieldChange `json:"fields"`
	Routes  int           `json:"routes,omitempty"`
	Rise    float64       `json:"rise_percent,omitempty"`
}

type fieldChange struct {
	Name string `json:"name"`
	Old  string `json:"old,omitempty"`
	New  string `json:"new,omitempty"`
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
	diff := bookDiff{old.ID(), next.ID(), []change{}, append([]string{}, next.Counts().Losses(old.Counts())...)}
	for _, d := range tariff.Diff(old, next) {
		ch := change{Table: d.Table, Kind: d.Kind, Subject: d.Subject, Fields: []fieldChange{}, Routes: d.Routes, Rise: d.Rise}
		ch.From, ch.Until = d.Period.Dates(next.Timezone())
		for _, f := range d.Fields {
			ch.Fields = append(ch.Fields, fieldChange(f))
		}
		diff.Changes = append(diff.Changes, ch)
	}
	return out.result(diff, func(w io.Writer) { diff.print(w, c.All) })
}

func (d *bookDiff) print(w io.Writer, all bool) {
	if len(d.Changes) == 0 {
		fmt.Fprintf(w, "No changes from book %s to %s.\n", d.Old, d.New)
	} else {
		fmt.Fprintf(w, "From book %s to %s:\n", d.Old, d.New)
	}
	for rest := d.Changes; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Table == rest[0].Table {
			n++
		}
		printChanges(w, rest[:n], all)
		rest = rest[n:]
	}
	if len(d.Losses) > 0 {
		fmt.Fprintf(w, "\nA reload must be forced: the book loses over a tenth of its rows (%s).\n", strings.Join(d.Losses, ", "))
	}
}

// printChanges prints those of one table.
func printChanges(w io.Writer, changes []change, all bool) {
	fmt.Fprintf(w, "\n%s: %s\n", changes[0].Table, tally(changes))
	for i, c := range changes {
		if i == changesShown && !all {
			fmt.Fprintf(w, "  and %d more; --all prints them\n", len(changes)-i)
			break
		}
		fmt.Fprintln(w, " ", printable(c.String()))
	}
}

func tally(changes []change) string {
	counts := map[string]int{}
	var rises []float64
	for _, c := range changes {
		counts[c.Kind] += max(c.Routes, 1)
		if c.Rise != 0 {
			rises = append(rises, c.Rise)
		}
	}
	var parts []string
	for _, kind := range []string{"changed", "added", "removed", "reordered"} {
		if counts[kind] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[kind], kind))
		}
	}
	text := strings.Join(parts, ", ")
	if len(rises) > 1 {
		text += fmt.Sprintf("; prices move by %+g%% to %+g%%", slices.Min(rises), slices.Max(rises))
	}
	return text
}

func (c change) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s %s", c.Kind, c.Subject)
	if c.Routes > 1 {
		fmt.Fprintf(&b, " and %d more", c.Routes-1)
	}
	for i, f := range c.Fields {
		value := f.Old + f.New
		if c.Kind != "added" && c.Kind != "removed" {
			value = cmp.Or(f.Old, "none") + " → " + cmp.Or(f.New, "none")
		}
		fmt.Fprintf(&b, "%c %s %s", ":,"[min(i, 1)], f.Name, value)
		if f.Name == "price" && c.Rise != 0 {
			fmt.Fprintf(&b, " (%+g%%)", c.Rise)
		}
	}
	if c.From != "" {
		b.WriteString(", from " + c.From)
	}
	if c.Until != "" {
		b.WriteString(", until " + c.Until)
	}
	return b.String()
}

package delivery

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// A Diff is what a new book changes.
type Diff struct {
	Old     string   `json:"old"`
	New     string   `json:"new"`
	Changes []Change `json:"changes"` // by table
	// Losses are what keeps the new book from going live unforced.
	Losses []string `json:"losses"`
}

// A Change is a [tariff.Change], with its dates spelt out.
type Change struct {
	Table   string        `json:"table"`
	Kind    string        `json:"kind"`
	Subject string        `json:"subject"`
	From    string        `json:"from,omitempty"`
	Until   string        `json:"until,omitempty"`
	Fields  []FieldChange `json:"fields"`
	Routes  int           `json:"routes,omitempty"`
	Rise    float64       `json:"rise_percent,omitempty"`
}

// A FieldChange is a cell that differs.
type FieldChange struct {
	Name string `json:"name"`
	Old  string `json:"old,omitempty"`
	New  string `json:"new,omitempty"`
}

// Compare lists what changes from one book to the next.
func Compare(old, next *tariff.Book) *Diff {
	diff := &Diff{old.ID(), next.ID(), []Change{}, append([]string{}, next.Counts().Losses(old.Counts())...)}
	for _, d := range tariff.Diff(old, next) {
		c := Change{Table: d.Table, Kind: d.Kind, Subject: d.Subject, Fields: []FieldChange{}, Routes: d.Routes, Rise: d.Rise}
		c.From, c.Until = d.Period.Dates(next.Timezone())
		for _, f := range d.Fields {
			c.Fields = append(c.Fields, FieldChange(f))
		}
		diff.Changes = append(diff.Changes, c)
	}
	return diff
}

// Tables yields the changes of each table that has any.
func (d *Diff) Tables() iter.Seq[[]Change] {
	return func(yield func([]Change) bool) {
		for rest := d.Changes; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].Table == rest[0].Table {
				n++
			}
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// Tally sums up the changes of one table in a line.
func Tally(changes []Change) string {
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

func (c Change) String() string {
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

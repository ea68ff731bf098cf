package bookfile

import (
	"regexp"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/table"
)

// A grid reads rates with a row for each weight, and a column for each zone.
type grid struct {
	*sheet
	// last holds each zone's latest rate back, for a row of extra prices.
	last []*tariff.Rate
}

func newGrid(s *sheet) *grid {
	if side := &s.bindings[colUpTo]; side.unit == "" { // a corner such as "Weight, not over (lbs)"
		for word := range strings.SplitSeq(table.Key(side.heading), "_") {
			if weightUnits[word] != 0 {
				side.unit = word
			}
		}
	}
	g := &grid{sheet: s, last: make([]*tariff.Rate, len(s.others))}
	s.finish = func() {
		for i := range g.last {
			g.hold(i, nil)
		}
	}
	return g
}

var (
	upToLabel  = regexp.MustCompile(`(?i)^(?:up to|not over|до|bis|≤|<=)\s*`)
	extraLabel = regexp.MustCompile(`(?i)^(?:\+|(?:(?:each|per|extra|additional|next)\b\s*)+)\s*`)
)

func (g *grid) readRow() {
	rate, label := g.rateRow(), g.cell(colUpTo).needed()
	extra := extraLabel.FindString(label.text)
	if extra != "" {
		label.text = label.text[len(extra):]
		if weightUnits[strings.ToLower(label.text)] != 0 { // "each additional kg"
			label.text = "1 " + label.text
		}
		rate.Step = g.step(label)
	} else {
		label.text = upToLabel.ReplaceAllString(label.text, "")
		rate.UpTo = label.weight()
	}

	rowFaulty := g.faulty
	for i := range g.others {
		c := g.cellAt(&g.others[i])
		if c.empty() || isClosed(c.text) {
			continue
		}
		g.faulty = rowFaulty
		rate.Zone, rate.Price = c.binding.heading, c.money()
		switch {
		case rate.Zone == "":
			g.faultf("the price %q has no zone above it; fill in the heading of its column", brief(c.text, 60))
		case g.faulty:
			g.Mention(rate.Provider, rate.Tariff, rate.Zone)
		case extra != "":
			g.addExtra(g.last[i], rate)
		default:
			g.hold(i, new(rate))
		}
	}
}

func (g *grid) hold(column int, rate *tariff.Rate) {
	if g.last[column] != nil {
		g.AddRate(*g.last[column])
	}
	g.last[column] = rate
}

func (g *grid) addExtra(to *tariff.Rate, extra tariff.Rate) {
	if to == nil || to.Step != 0 || to.Period != extra.Period ||
		!strings.EqualFold(to.Provider, extra.Provider) || !strings.EqualFold(to.Tariff, extra.Tariff) {
		g.faultf("the extra price of zone %q follows no rate; put one row of extra prices below the tariff's heaviest, with the same dates", extra.Zone)
		return
	}
	to.Extra, to.Step = extra.Price, extra.Step
}

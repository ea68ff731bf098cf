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
	// heaviest holds each zone's heaviest rate back, for a row of extra prices.
	heaviest []*tariff.Rate
	unit     tariff.Weight // of the latest weight
}

func newGrid(s *sheet) *grid {
	if side := &s.bindings[colUpTo]; side.unit == "" { // a corner such as "Weight, not over (lbs)"
		for word := range strings.SplitSeq(table.Key(side.heading), "_") {
			if weightUnits[word] != 0 {
				side.unit = word
			}
		}
		if side.unit == "" {
			s.Warnf(s.place, "the heading %q names no unit of weight, so plain numbers are read as kilograms; map it to up_to_kg or up_to_lb in %s", side.heading, manifestName)
		}
	}
	g := &grid{sheet: s, heaviest: make([]*tariff.Rate, len(s.others))}
	s.finish = func() {
		for i := range g.heaviest {
			g.hold(i, nil)
		}
	}
	return g
}

var (
	upToLabel  = regexp.MustCompile(`(?i)^(?:up to|not over|до|bis|≤|<=|[\d.,]+\s*[-–—])\s*`) // or a band's bottom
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
		rate.Step = g.step(label, g.unit)
	} else {
		label.text = upToLabel.ReplaceAllString(label.text, "")
		rate.UpTo, g.unit = label.weightAndUnit()
	}

	rowFaulty := g.faulty
	for i := range g.others {
		c := g.cellAt(&g.others[i])
		if held := g.heaviest[i]; isClosed(c.text) && held != nil && held.UpTo < rate.UpTo {
			g.hold(i, nil) // an extra price must not serve the weights that this closes
		}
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
			g.addExtra(g.heaviest[i], rate)
		case sameLadder(g.heaviest[i], &rate) && rate.UpTo < g.heaviest[i].UpTo:
			g.AddRate(rate)
		default:
			g.hold(i, new(rate))
		}
	}
}

func (g *grid) hold(column int, rate *tariff.Rate) {
	if g.heaviest[column] != nil {
		g.AddRate(*g.heaviest[column])
	}
	g.heaviest[column] = rate
}

func (g *grid) addExtra(to *tariff.Rate, extra tariff.Rate) {
	if !sameLadder(to, &extra) || to.Step != 0 {
		g.faultf("the extra price of zone %q follows no rate; put one row of extra prices below the tariff's rates, with the same dates", extra.Zone)
		return
	}
	to.Extra, to.Step = extra.Price, extra.Step
}

func sameLadder(held, next *tariff.Rate) bool {
	return held != nil && held.Period == next.Period && strings.EqualFold(held.Provider, next.Provider) && strings.EqualFold(held.Tariff, next.Tariff)
}

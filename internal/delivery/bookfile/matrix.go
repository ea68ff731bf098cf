package bookfile

import (
	"regexp"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// A matrix reads routes with a row for each area of origin, and a column for
// each destination. A cell is a zone, with or without days.
type matrix struct {
	routeReader
	days  [2]string // the row's own, if it has those columns
	to    []tariff.Area
	row   []tariff.Cell
	known map[string]tariff.Cell // by text, those with a fault too: it is reported once
}

func newMatrix(s *sheet) *matrix {
	for _, column := range s.others {
		cell{s, &binding{heading: "the heading"}, column.heading}.name()
	}
	n := len(s.others)
	return &matrix{routeReader: routeReader{sheet: s}, to: make([]tariff.Area, n), row: make([]tariff.Cell, n), known: map[string]tariff.Cell{}}
}

func (m *matrix) readRow() {
	changed := m.sync()
	from := m.cell(colFromArea).neededArea()
	if m.routes == nil {
		return
	}
	if changed {
		for i, column := range m.others {
			m.to[i] = m.routes.Area(m.place, column.heading)
		}
	}
	if days := [...]string{m.cell(colMinDays).text, m.cell(colMaxDays).text}; changed || days != m.days {
		m.days = days
		clear(m.known)
	}
	if m.faulty {
		return
	}
	for i := range m.others {
		m.row[i] = m.readCell(&m.others[i])
	}
	m.routes.Add(m.place, m.routes.Area(m.place, from), m.to, m.row)
}

func (m *matrix) readCell(column *binding) tariff.Cell {
	text := m.cells[column.index]
	if text == "" {
		return 0
	}
	if column.heading == "" {
		m.faultf("the cell %q has no area above it; fill in the heading of its column", brief(text, 60))
		return 0
	}
	cell, ok := m.known[text]
	if !ok {
		m.faulty = false
		if leg := m.parseCell(text); !m.faulty {
			cell = m.routes.Cell(m.place, leg)
		}
		m.known[strings.Clone(text)] = cell
	}
	return cell
}

// zoneAndDays matches "B 2-4", "B (2-4)", "B/2", "B: 2–4 days" and the like.
var zoneAndDays = regexp.MustCompile(`^(.+?)[\s(/:,;]+(\d+(?:\s*[-–—]\s*\d+)?)\s*(?:d|days?|дн\.?)?\)?$`)

// parseCell tells "Zone 2" from zone "B" in 2 days by which has rates.
func (m *matrix) parseCell(text string) tariff.Leg {
	text = brief(text, maxName)
	if parts := zoneAndDays.FindStringSubmatch(text); parts != nil && !m.routes.HasZone(text) && !isClosed(parts[1]) {
		if least, most, ok := parseDays(parts[2]); ok && (least != most || m.routes.HasZone(parts[1])) {
			return tariff.Leg{Zone: parts[1], MinDays: least, MaxDays: most, Period: m.active}
		}
	}
	if !m.routes.HasZone(text) && !isClosed(text) {
		return tariff.Leg{Zone: text, Period: m.active} // for the builder to report
	}
	return m.leg(text)
}

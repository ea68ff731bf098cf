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
	// recent is in front of known, whose look-ups would be a third of a large load.
	recent [1024]recentCell
}

type recentCell struct {
	text uint64 // as pack gives it
	cell tariff.Cell
}

// pack returns a number that only this text has, or 0 if it is empty or long.
func pack(text string) (packed uint64) {
	if len(text) > 7 {
		return 0
	}
	for i := range len(text) {
		packed = packed<<8 | uint64(text[i])
	}
	return packed<<8 | uint64(len(text))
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
		clear(m.recent[:])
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
	packed := pack(text)
	recent := &m.recent[packed*0x9e3779b97f4a7c15>>54]
	if recent.text != packed || packed == 0 {
		*recent = recentCell{packed, m.lookUp(text)}
	}
	return recent.cell
}

func (m *matrix) lookUp(text string) tariff.Cell {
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

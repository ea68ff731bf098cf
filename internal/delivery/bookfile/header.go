package bookfile

import (
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/table"
)

// bind matches the header to the table's columns. It returns the function that
// reads a row, or nil if the header has a fault.
func (s *sheet) bind() (readRow func()) {
	s.bindHeadings()
	s.bindFallbacks()
	switch k := s.src.kind; {
	case k == routesTable && s.isWide(colFromArea, colToArea, colZone):
		s.require(colProvider, colTariff)
		readRow = newMatrix(s).readRow
	case k == ratesTable && s.isWide(colUpTo, colZone, colPrice):
		s.require(colProvider, colTariff)
		readRow = newGrid(s).readRow
	default:
		s.require(k.required...)
		s.questionOthers()
		readRow = map[*kind]func(){
			tariffsTable: s.readTariff, pointsTable: s.readPoint, ratesTable: s.readRate,
			feesTable: s.readFee, routesTable: newRouteList(s).readRow,
		}[k]
	}
	if s.faulty {
		return nil
	}
	return readRow
}

func (s *sheet) bindHeadings() {
	for c := range s.bindings {
		s.bindings[c].index = absent
	}
	unused := maps.Clone(s.renames)
	for i, heading := range s.reader.Header() {
		ours := s.rename(heading)
		delete(unused, headingKey(heading))
		spelling, known := s.src.kind.spelling(ours)
		switch b := &s.bindings[spelling.column]; {
		case ours == ignored:
		case !known:
			s.others = append(s.others, binding{heading: ours, typed: heading, index: i})
		case b.index != absent:
			s.faultf("the columns %q and %q are both %v; remove or rename one", b.heading, heading, spelling.column)
		default:
			*b = binding{heading: heading, index: i, unit: spelling.unit}
		}
	}
	for _, theirs := range slices.Sorted(maps.Keys(s.src.Columns)) {
		if _, ok := unused[headingKey(theirs)]; ok {
			s.faultf("%s maps the column %q, but there is none; the header has %s", manifestName, theirs, s.headings())
		}
	}
}

func (s *sheet) bindFallbacks() {
	for _, name := range slices.Sorted(maps.Keys(s.src.Set)) {
		spelling, ok := s.src.kind.spelling(name)
		if !ok {
			continue
		}
		b := &s.bindings[spelling.column]
		if b.index == absent {
			b.heading, b.unit = name, spelling.unit
		} else if b.unit != spelling.unit {
			s.faultf("%s sets %s, but the column is %q; use one unit for both", manifestName, name, b.heading)
		}
		b.fallback = strings.TrimSpace(s.src.Set[name])
	}
}

func (s *sheet) has(c column) bool { return s.bindings[c].heading != "" }

// isWide reports whether the sheet has a column for each area or zone: the
// manifest says so, or it has the side of such a table and no list's columns.
func (s *sheet) isWide(side column, listed ...column) bool {
	if s.src.Layout == "" {
		return s.has(side) && !slices.ContainsFunc(listed, s.has) && len(s.others) > 0
	}
	if len(s.others) > 0 && !s.has(side) { // the corner can say anything
		s.bindings[side], s.others = s.others[0], s.others[1:]
	}
	if len(s.others) == 0 {
		s.faultf("a %s needs a column for %v and more beside it; if this is not the header, set header_line", s.src.Layout, side)
	}
	return true
}

func (s *sheet) require(columns ...column) {
	for _, c := range columns {
		if s.has(c) || (c == colMinDays || c == colMaxDays) && len(s.src.Days) > 0 {
			continue
		}
		s.faultf("there is no column %v, only %s; add it, or map or set it in %s", c, s.headings(), manifestName)
	}
}

func (s *sheet) headings() string {
	header := s.reader.Header()
	return brief(strings.Join(header[:min(len(header), 30)], ", "), 300)
}

// questionOthers speaks up for the columns that will have no effect, since a
// misspelt limit or condition would otherwise vanish.
func (s *sheet) questionOthers() {
	missing := slices.DeleteFunc(s.src.kind.columnNames(), func(name string) bool { return s.has(spellings[name].column) })
	for _, other := range s.others {
		key := table.Key(other.heading)
		near, isNear := nearestColumn(key, missing)
		switch {
		case other.heading == "" || s.faulty:
		case s.src.kind == pointsTable && isNear:
			s.Warnf(s.place, "the column %q is only kept for display; name it %s if it is that", other.heading, near)
		case s.src.kind == pointsTable:
		case isNear && len(key) > 6 && levenshtein.ComputeDistance(key, near) <= 2:
			s.faultf("the column %q is not one of %s; name it %s if it is that, or else something unlike it", other.heading, s.src.kind.name, near)
		case isNear:
			s.Warnf(s.place, "the column %q is not read; name it %s if it is that", other.heading, near)
		default:
			s.Warnf(s.place, "the column %q is not read; if it should be, map it in %s", other.heading, manifestName)
		}
	}
}

// nearestColumn also knows a name that lacks its unit, or its middle word.
func nearestColumn(key string, names []string) (string, bool) {
	for _, name := range names {
		words := strings.Split(name, "_")
		if len(words) > 2 && (key == strings.Join(words[:len(words)-1], "_") || key == words[0]+"_"+words[len(words)-1]) {
			return name, true
		}
	}
	return config.Nearest(key, names)
}

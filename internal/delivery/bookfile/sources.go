package bookfile

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// A source is a file or a sheet that holds rows of one table.
type source struct {
	entry
	kind *kind
	path string
	name string // in messages
}

func newSource(e entry, path string) *source {
	s := &source{entry: e, kind: e.kind(), path: path, name: e.File}
	if e.Sheet != "" {
		s.name += " sheet " + e.Sheet
	}
	return s
}

// findSources returns what the manifest lists, and the files named after a
// table. It guesses at no others, lest "rates (old).csv" be taken for prices.
func (l *loader) findSources(files *fileSet) []*source {
	if !files.folder {
		return l.sheetsOf(files.path)
	}
	var sources []*source
	if i := slices.IndexFunc(files.listed, isManifest); i >= 0 {
		entries, ok := l.readManifest(files.include(files.listed[i]))
		if !ok {
			l.lost = true
			return nil
		}
		for _, e := range entries {
			sources = append(sources, newSource(e, files.include(e.File)))
		}
	}

	var named []*source
	var unread []string
	for _, name := range files.listed {
		src := newSource(entry{File: name}, files.include(name))
		switch {
		case isManifest(name) || slices.ContainsFunc(sources, func(s *source) bool { return strings.EqualFold(s.path, src.path) }):
		case src.kind != nil:
			named = l.addOnce(named, src)
		case !isNote(name):
			unread = append(unread, name)
		}
	}
	if len(sources) == 0 && len(named) == 1 && l.holdsOtherTables(named[0]) {
		named = l.sheetsOf(named[0].path)
	}
	sources = append(named, sources...)
	if len(sources) == 0 && len(unread) == 1 {
		return l.sheetsOf(files.include(unread[0]))
	}
	for _, name := range unread {
		l.Warnf(tariff.Place{File: name}, "this file is not read; name it after a table (%s), or list it in %s",
			strings.Join(kindNames(), ", "), manifestName)
	}
	return sources
}

// holdsOtherTables tells a whole book that is called tariffs.xlsx from that one table.
func (l *loader) holdsOtherTables(src *source) bool {
	f, err := l.openFile(src.path) // whoever reads it reports why it cannot be opened
	return err == nil && slices.ContainsFunc(f.Sheets(), func(sheet string) bool {
		k := kindNamed(sheet)
		return k != nil && k != src.kind
	})
}

func (l *loader) addOnce(sources []*source, src *source) []*source {
	i := slices.IndexFunc(sources, func(s *source) bool { return s.kind == src.kind })
	if i < 0 {
		return append(sources, src)
	}
	l.Faultf(tariff.Place{File: src.name}, "%s is the %s table too; remove one or, to read both, list them in %s",
		sources[i].name, src.kind.name, manifestName)
	return sources
}

func (l *loader) sheetsOf(path string) (sources []*source) {
	name := filepath.Base(path)
	f, err := l.openFile(path)
	if err == nil && f.Sheets() == nil {
		err = errors.New("this is one table, not a book; name a folder that holds all the tables, or a workbook with a sheet for each")
	}
	if err != nil {
		l.unreadable(name, err)
		l.lost = true
		return nil
	}
	var unread []*source
	for _, sheet := range f.Sheets() {
		if src := newSource(entry{File: name, Sheet: sheet}, path); src.kind != nil {
			sources = l.addOnce(sources, src)
		} else {
			unread = append(unread, src)
		}
	}
	// Notes are common, but with no fees in sight, any sheet could be them.
	hasFees := slices.ContainsFunc(sources, func(s *source) bool { return s.kind == feesTable })
	for _, src := range unread {
		if !hasFees || isNearATable(src.Sheet) {
			l.Warnf(tariff.Place{File: src.name}, "this sheet is not read; if it should be, name it after its table (%s)", strings.Join(kindNames(), ", "))
		}
	}
	for _, sheet := range f.HiddenSheets() {
		if kindNamed(sheet) != nil {
			l.Warnf(tariff.Place{File: name + " sheet " + sheet}, "this sheet is hidden, so it is not read; unhide it, or remove it")
		}
	}
	return sources
}

// isNote reports whether a file that is not read is unlikely to be a table.
func isNote(name string) bool {
	return filepath.Ext(name) == ".txt" && !isNearATable(strings.TrimSuffix(name, ".txt"))
}

func isNearATable(name string) bool {
	_, near := config.Nearest(name, kindNames())
	return near
}

func (l *loader) readManifest(path string) ([]entry, bool) {
	var m manifest
	data, err := os.ReadFile(path)
	if err == nil {
		err = config.Decode(data, &m)
	}
	if faults, ok := errors.AsType[config.Faults](err); ok {
		for _, f := range faults {
			l.Faultf(tariff.Place{File: filepath.Base(path), Line: f.Line}, "%s", f.Message)
		}
	} else if err != nil {
		l.unreadable(filepath.Base(path), err)
	}
	return m.Files, err == nil
}

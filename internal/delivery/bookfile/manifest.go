package bookfile

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/table"
)

const (
	manifestName    = "book.yaml"
	manifestVersion = 1
)

func isManifest(name string) bool {
	return strings.EqualFold(name, manifestName) || strings.EqualFold(name, "book.yml")
}

// A manifest says how to read the files that are as a carrier sent them.
type manifest struct {
	Version int     `yaml:"version"`
	Files   []entry `yaml:"files"`
}

// An entry describes one file, or one sheet. The zero entry describes a file
// that is in the book's own form.
type entry struct {
	File       string            `yaml:"file"`
	Sheet      string            `yaml:"sheet"`
	Table      string            `yaml:"table"`
	Layout     string            `yaml:"layout"`
	HeaderLine int               `yaml:"header_line"`
	Encoding   string            `yaml:"encoding"`
	Decimal    string            `yaml:"decimal"`
	Dates      string            `yaml:"dates"`
	Columns    map[string]string `yaml:"columns"` // their heading → ours
	Set        map[string]string `yaml:"set"`     // our column → its value where the file has none
	Days       map[string]string `yaml:"days"`    // zone → "2-4"
}

// ignored is what a heading is mapped to, to pass its column over.
const ignored = "-"

var (
	decimalMarks = map[string]byte{"": 0, "point": '.', "comma": ','}
	dateOrders   = map[string]table.DateOrder{"": table.AnyOrder, "day-first": table.DayFirst, "month-first": table.MonthFirst}
)

// Validate refuses a manifest from a later release.
func (m manifest) Validate() error {
	if m.Version > manifestVersion {
		return fmt.Errorf("version %d is newer than this program reads (%d); upgrade it", m.Version, manifestVersion)
	}
	return nil
}

// Validate checks all that can be checked without the file.
func (e entry) Validate() error {
	if !filepath.IsLocal(e.File) {
		return fmt.Errorf("file %q is not in the book's folder; give a name such as prices.xlsx", e.File)
	}
	k := e.kind()
	if k == nil && e.Table == "" {
		return fmt.Errorf("nothing says which table %s is; add `table:` with one of %s", e.File, strings.Join(kindNames(), ", "))
	} else if k == nil {
		return config.Unknown("table", e.Table, kindNames())
	}

	var errs []error
	if e.Layout != "" && e.Layout != k.wideLayout {
		errs = append(errs, fmt.Errorf("%s cannot have the layout %q; routes can be a matrix, and rates a grid", k.name, e.Layout))
	}
	if _, ok := decimalMarks[e.Decimal]; !ok {
		errs = append(errs, config.Unknown("decimal mark", e.Decimal, []string{"point", "comma"}))
	}
	if _, ok := dateOrders[e.Dates]; !ok {
		errs = append(errs, config.Unknown("order of dates", e.Dates, []string{"day-first", "month-first"}))
	}
	ours := slices.Sorted(maps.Keys(e.Set))
	if e.Layout == "" { // else a heading may be mapped to an area or a zone
		ours = append(ours, slices.Sorted(maps.Values(e.Columns))...)
	}
	for _, name := range ours {
		if _, ok := k.spelling(name); !ok && name != ignored {
			errs = append(errs, config.Unknown("column of "+k.name, name, k.columnNames()))
		}
	}
	for _, zone := range slices.Sorted(maps.Keys(e.Days)) {
		if _, _, ok := parseDays(e.Days[zone]); !ok {
			errs = append(errs, fmt.Errorf("the days of zone %s are %q; write them like 2 or 2-4", zone, e.Days[zone]))
		}
	}
	return errors.Join(errs...)
}

// kind returns the table that the entry names, or that its sheet or its file is
// named after.
func (e entry) kind() *kind {
	switch {
	case e.Table != "":
		return kindNamed(e.Table)
	case e.Sheet != "":
		return kindNamed(e.Sheet)
	}
	name := filepath.Base(e.File)
	return kindNamed(strings.TrimSuffix(name, filepath.Ext(name)))
}

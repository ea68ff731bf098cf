package tariff

import (
	"cmp"
	"fmt"
	"slices"
)

// maxFindings bounds each list of a Report: a matrix read with the wrong zones
// has millions of faults.
const maxFindings = 10_000

// A Finding is something wrong with a book, or likely to be.
type Finding struct {
	Place
	Message string // the problem, a semicolon, and the mend
}

func (f Finding) String() string { return f.Place.String() + ": " + f.Message }

// A Report gathers what a check of a book finds.
type Report struct {
	Faults   []Finding // any of these keeps the book from use
	Warnings []Finding // likely slips

	// FaultCount and WarningCount go on counting when the lists are full.
	FaultCount, WarningCount int
}

// Faultf records a fault.
func (r *Report) Faultf(at Place, format string, args ...any) {
	if r.FaultCount++; r.FaultCount <= maxFindings {
		r.Faults = append(r.Faults, Finding{at, fmt.Sprintf(format, args...)})
	}
}

// Warnf records a likely slip.
func (r *Report) Warnf(at Place, format string, args ...any) {
	if r.WarningCount++; r.WarningCount <= maxFindings {
		r.Warnings = append(r.Warnings, Finding{at, fmt.Sprintf(format, args...)})
	}
}

func (r *Report) sort() {
	for _, list := range [][]Finding{r.Faults, r.Warnings} {
		slices.SortStableFunc(list, func(a, b Finding) int {
			return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
		})
	}
}

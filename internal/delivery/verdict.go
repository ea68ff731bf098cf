package delivery

import (
	"fmt"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// A Summary describes a book that is fit to serve.
type Summary struct {
	Book     string        `json:"book"`
	Currency string        `json:"currency"`
	Rows     tariff.Counts `json:"rows"`
	Warnings int           `json:"warning_count"`
}

// Summarize describes a book that was loaded with this report.
func Summarize(book *tariff.Book, report *tariff.Report) Summary {
	return Summary{book.ID(), book.Currency().Code, book.Counts(), report.WarningCount}
}

func (s Summary) String() string {
	var parts []string
	for table, rows := range s.Rows.All() {
		parts = append(parts, fmt.Sprintf("%s %d", table, rows))
	}
	return fmt.Sprintf("book %s in %s: %s; warnings %d", s.Book, s.Currency, strings.Join(parts, ", "), s.Warnings)
}

// A Verdict is what the check of a book has found.
type Verdict struct {
	OK bool `json:"ok"`
	*Summary
	FaultCount   int       `json:"fault_count"`
	WarningCount int       `json:"warning_count"`
	Faults       []Finding `json:"faults"`
	Warnings     []Finding `json:"warnings"`
}

// A Finding is a fault or a likely slip.
type Finding struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

// Judge takes a nil book if the report has faults.
func Judge(book *tariff.Book, report *tariff.Report) Verdict {
	v := Verdict{
		OK: book != nil, FaultCount: report.FaultCount, WarningCount: report.WarningCount,
		Faults: findings(report.Faults), Warnings: findings(report.Warnings),
	}
	if v.OK {
		v.Summary = new(Summarize(book, report))
	}
	return v
}

func findings(list []tariff.Finding) []Finding {
	out := make([]Finding, len(list))
	for i, f := range list {
		out[i] = Finding{f.File, f.Line, f.Message}
	}
	return out
}

// Package report writes a page of findings, tables and charts as one HTML file.
// It needs no network and runs no script, fits a phone, and follows the reader's
// choice of light or dark. All that it is given stays text.
package report

import (
	"embed"
	"html/template"
	"io"
	"sync"
)

// A Page is a whole report.
type Page struct {
	Title    string
	Subtitle string
	Sections []Section
}

// A Section shows those of its parts that are set, in this order.
type Section struct {
	Title   string
	Text    string
	Figures []Figure
	Notes   []Note
	Charts  []Chart // one above another, so that those with the same X line up
	Flames  []Flame
	Tables  []Table
}

// A Figure is a headline number.
type Figure struct{ Label, Value string }

// A Note is something that the reader should not miss.
type Note struct {
	Tone        Tone
	Title, Text string
	Details     []Detail
}

// A Detail is a labelled part of a note.
type Detail struct {
	Label string
	Lines []string
	Code  bool
}

// A Tone is what a colour means.
type Tone string

// The tones. A line may also have none, and then takes the next free colour.
const (
	Good    Tone = "good"
	Warning Tone = "warning"
	Bad     Tone = "bad"
	Quiet   Tone = "quiet"
)

// A Table is rows of text.
type Table struct {
	Columns []Column
	Rows    [][]string
}

// A Column is of words, or of numbers, which are set to the right.
type Column struct {
	Name    string
	Numeric bool
}

// Numbers returns the columns of a table whose first names each row.
func Numbers(first string, rest ...string) []Column {
	columns := []Column{{Name: first}}
	for _, name := range rest {
		columns = append(columns, Column{name, true})
	}
	return columns
}

//go:embed page.html page.css
var files embed.FS

var layout = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page.html").Funcs(template.FuncMap{"draw": draw, "burn": burn}).ParseFS(files, "*"))
})

// Write writes the page.
func (p *Page) Write(w io.Writer) error { return layout().Execute(w, p) }

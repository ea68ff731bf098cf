package report

import (
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// WriteText writes the table for a terminal.
func (t Table) WriteText(w io.Writer) {
	out := table.NewWriter()
	out.SetOutputMirror(w)
	out.Style().Options = table.OptionsNoBordersAndSeparators
	out.Style().Format.Header = text.FormatDefault
	out.Style().Box.PaddingLeft, out.Style().Box.PaddingRight = "", "  "
	out.SuppressTrailingSpaces()
	var header table.Row
	var configs []table.ColumnConfig
	for i, column := range t.Columns {
		if header = append(header, column.Name); column.Numeric {
			configs = append(configs, table.ColumnConfig{Number: i + 1, Align: text.AlignRight, AlignHeader: text.AlignRight})
		}
	}
	out.AppendHeader(header)
	out.SetColumnConfigs(configs)
	for _, cells := range t.Rows {
		var row table.Row
		for _, cell := range cells {
			row = append(row, Printable(cell))
		}
		out.AppendRow(row)
	}
	out.Render()
}

// WithoutEmptyColumns returns the table less the columns in which no row has text.
func (t Table) WithoutEmptyColumns() Table {
	kept := Table{Rows: make([][]string, len(t.Rows))}
	for i, column := range t.Columns {
		if !slices.ContainsFunc(t.Rows, func(row []string) bool { return i < len(row) && row[i] != "" }) {
			continue
		}
		kept.Columns = append(kept.Columns, column)
		for n, row := range t.Rows {
			if i < len(row) {
				kept.Rows[n] = append(kept.Rows[n], row[i])
			}
		}
	}
	return kept
}

// WriteText writes the note for a terminal, as a paragraph.
func (n Note) WriteText(w io.Writer) { wrap(w, Printable(n.Title)+": ", "  ", n.Text) }

// WriteWrapped writes a paragraph for a terminal, to the right of a margin.
func WriteWrapped(w io.Writer, margin, text string) {
	wrap(w, margin, strings.Repeat(" ", len(margin)), text)
}

func wrap(w io.Writer, first, later, text string) {
	const width = 100
	line, gap := first, ""
	for word := range strings.FieldsSeq(Printable(text)) {
		if gap != "" && len(line)+len(word) >= width {
			_, _ = io.WriteString(w, line+"\n")
			line, gap = later, ""
		}
		line, gap = line+gap+word, " "
	}
	_, _ = io.WriteString(w, strings.TrimRight(line, " ")+"\n")
}

// Printable keeps text to one line that cannot steer a terminal.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, s)
}

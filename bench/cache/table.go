package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// A table gathers figures, and prints as Markdown in the order that they came.
type table struct {
	title         string
	rows, columns []string
	cells         map[[2]string]string
}

func (t *table) set(row, column, format string, figure float64) {
	if t.cells == nil {
		t.cells = map[[2]string]string{}
	}
	if !slices.Contains(t.rows, row) {
		t.rows = append(t.rows, row)
	}
	if !slices.Contains(t.columns, column) {
		t.columns = append(t.columns, column)
	}
	t.cells[[2]string{row, column}] = fmt.Sprintf(format, figure)
}

func (t *table) print(w io.Writer) {
	if len(t.rows) == 0 {
		return
	}
	fmt.Fprintf(w, "\n| %s | %s |\n|---|%s\n", t.title, strings.Join(t.columns, " | "), strings.Repeat("---|", len(t.columns)))
	for _, row := range t.rows {
		fmt.Fprintf(w, "| %s |", row)
		for _, column := range t.columns {
			fmt.Fprintf(w, " %s |", t.cells[[2]string{row, column}])
		}
		fmt.Fprintln(w)
	}
}

func (b *bench) newTable(title string) *table {
	b.details = append(b.details, &table{title: title})
	return b.details[len(b.details)-1]
}

// Package table reads a table as people save it: CSV or TSV in the usual
// encodings and separators, or a sheet of an XLSX workbook, with or without a
// title above the header.
//
// A [Reader] streams rows of text. [ParseNumber], [ParseTime] and [ParseBool]
// read the cells, and report a spelling that has two meanings rather than
// choose one.
package table

import (
	"bytes"
	"errors"
	"io"
	"os"
)

const (
	maxRowBytes = 16 << 20
	maxColumns  = 1 << 18

	// pipeHeadBytes is how much of a pipe is held to tell its encoding,
	// separator and header.
	pipeHeadBytes = 4 << 20
)

// Options say which table of a file to read. The zero value detects everything.
type Options struct {
	// Sheet names a workbook's sheet, ignoring case and outer spaces.
	// The default is the first visible sheet that has cells.
	Sheet string

	// HeaderLine is the header's line, counted from 1. Zero finds it.
	HeaderLine int

	// Known reports whether a cell is a column name that the caller expects.
	// The header is the earliest of the first 50 rows with the most known
	// cells. When Known is nil or knows no cell, it is the first row whose
	// count of filled cells after the first column is over half the greatest
	// such count.
	Known func(cell string) bool

	// Encoding is a text file's WHATWG label, such as "windows-1250". The
	// default tells UTF-8, UTF-16, Windows-1251 and Windows-1252 apart.
	// A byte order mark overrides it.
	Encoding string

	// KeepRepeats keeps the rows that equal the header, for a caller that takes
	// the header for data too.
	KeepRepeats bool
}

// A File is an open text file or workbook. It is not safe for concurrent use.
type File struct {
	file *os.File
	head *io.SectionReader // what can be read again: a whole file, or the start of a pipe
	tail io.Reader         // the rest of a pipe, or nil
	read bool              // tail has gone to a Reader
	book *workbook         // nil for a text file
}

// Open opens a CSV, TSV or XLSX file, told apart by content and not by name.
// For any other format, the error says how to save it.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file}
	if err := f.load(); err != nil {
		_ = file.Close()
		return nil, err
	}
	return f, nil
}

func (f *File) load() error {
	info, err := f.file.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return &Error{Problem: "this is a folder", Mend: "name a CSV, TSV or XLSX file"}
	case info.Mode().IsRegular():
		f.head = io.NewSectionReader(f.file, 0, info.Size())
		return f.identify()
	}
	head, err := io.ReadAll(io.LimitReader(f.file, pipeHeadBytes))
	if err != nil {
		return err
	}
	f.head = io.NewSectionReader(bytes.NewReader(head), 0, int64(len(head)))
	if len(head) == pipeHeadBytes {
		f.tail = f.file
	}
	return f.identify()
}

// Sheets returns the names of a workbook's visible sheets, or nil for a text file.
func (f *File) Sheets() []string {
	if f.book == nil {
		return nil
	}
	return f.book.sheetNames()
}

// HiddenSheets returns the names of a workbook's sheets that cannot be read.
func (f *File) HiddenSheets() []string {
	if f.book == nil {
		return nil
	}
	return f.book.hidden
}

// Read finds the header and returns a Reader of the rows below it. Unless the
// file is a pipe, Read may be called again, for the same sheet or another.
func (f *File) Read(opts Options) (r *Reader, err error) {
	switch {
	case opts.HeaderLine < 0:
		return nil, &Error{Problem: "the header's line is negative", Mend: "count lines from 1"}
	case f.book != nil:
		r, err = f.book.read(opts)
	default:
		r, err = f.readText(opts)
	}
	if err == nil {
		r.keepRepeats = opts.KeepRepeats
	}
	return r, err
}

// Close closes the file, and so ends its Readers.
func (f *File) Close() error { return f.file.Close() }

// rewind returns the head from its start.
func (f *File) rewind() io.Reader { return io.NewSectionReader(f.head, 0, f.head.Size()) }

// stream returns the whole content from its start.
func (f *File) stream() (io.Reader, error) {
	if f.tail == nil {
		return f.rewind(), nil
	}
	if f.read {
		return nil, errors.New("a pipe can be read only once; save it to a file")
	}
	f.read = true
	return io.MultiReader(f.rewind(), f.tail), nil
}

package table

import (
	"bytes"
	"errors"
	"io"
	"regexp"
)

const saveAsTable = "save it from a spreadsheet as .xlsx or CSV"

var (
	zipSignature = regexp.MustCompile(`^PK(\x03\x04|\x05\x06)`)
	markup       = regexp.MustCompile(`(?i)^\x{FEFF}?\s*<(\?xml|!doctype|html|head|meta|style|table)\b`)
	jsonText     = regexp.MustCompile(`^\x{FEFF}?\s*(\[\s*)?\{\s*"[^"]*"\s*:`)
)

var foreignFormats = []struct{ signature, problem, mend string }{
	{"\xD0\xCF\x11\xE0", "this is an old .xls workbook, or one with a password", "save it as .xlsx or CSV, with no password"},
	{"\x1F\x8B", "this is a gzip archive", "unpack it first"},
	{"%PDF-", "this is a PDF document", "ask for the table as .xlsx or CSV"},
}

// identify loads a workbook, accepts text and refuses everything else.
func (f *File) identify() error {
	start, err := f.start()
	switch {
	case err != nil:
		return err
	case !zipSignature.Match(start):
		return checkText(start)
	case f.tail != nil:
		return &Error{Problem: "the workbook is too large to read from a pipe", Mend: "save it to a file"}
	}
	f.book, err = openWorkbook(f.head)
	return err
}

// start returns the first few kilobytes.
func (f *File) start() ([]byte, error) {
	start := make([]byte, 4096)
	n, err := f.head.ReadAt(start, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return start[:n], err
}

func checkText(start []byte) error {
	for _, format := range foreignFormats {
		if bytes.HasPrefix(start, []byte(format.signature)) {
			return &Error{Problem: format.problem, Mend: format.mend}
		}
	}
	if wide := detectUTF16(start); wide != nil {
		start, _ = wide.NewDecoder().Bytes(start) // it replaces bad input, and never fails
	}
	switch {
	case isBinary(start):
		return &Error{Problem: "this is not a CSV, TSV or XLSX file", Mend: saveAsTable}
	case markup.Match(start):
		return &Error{Problem: "this is HTML or XML, not a table", Mend: saveAsTable}
	case jsonText.Match(start):
		return &Error{Problem: "this is JSON, not a table", Mend: "convert it to CSV"}
	}
	return nil
}

// isBinary forgives a stray control character or two.
func isBinary(start []byte) bool {
	controls := 0
	for _, c := range start {
		if c < '\t' || '\r' < c && c < ' ' {
			controls++
		}
	}
	return controls > 2+len(start)/32
}

package table

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// A workbook is an XLSX file: what its sheets share, and where they are.
type workbook struct {
	parts    archive
	sheets   []sheetEntry // the visible ones
	hidden   []string
	strings  []string
	formats  []cellFormat // by style index
	date1904 bool
}

type sheetEntry struct{ name, part string }

func openWorkbook(content *io.SectionReader) (*workbook, error) {
	parts, err := openArchive(content)
	if err != nil {
		return nil, err
	}
	index, err := findIndex(parts)
	if err != nil {
		return nil, err
	}
	links, err := parts.links(index)
	if err != nil {
		return nil, err
	}
	w := &workbook{parts: parts}
	if err := w.loadIndex(index, links); err != nil {
		return nil, err
	}
	if w.formats, err = readFormats(parts, target(links, "styles")); err != nil {
		return nil, err
	}
	if w.strings, err = readSharedStrings(parts, target(links, "sharedStrings")); err != nil {
		return nil, err
	}
	return w, nil
}

// findIndex returns the part that lists the sheets.
func findIndex(parts archive) (string, error) {
	switch {
	case parts["mimetype"] != nil:
		return "", &Error{Problem: "this is an OpenDocument file, such as .ods", Mend: saveAsTable}
	case parts["xl/workbook.bin"] != nil:
		return "", &Error{Problem: "this is a binary .xlsb workbook", Mend: saveAsTable}
	case parts["_rels/.rels"] == nil:
		return "", &Error{Problem: "this is a zip archive, not a workbook", Mend: "unpack it, or " + saveAsTable}
	}
	links, err := parts.links("")
	return target(links, "officeDocument"), err
}

func (w *workbook) loadIndex(part string, links []link) error {
	var index struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			Link  string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := w.parts.unmarshal(part, &index); err != nil {
		return err
	}
	w.date1904 = index.Properties.Date1904

	worksheets := make(map[string]string) // as against sheets that are charts
	for _, l := range links {
		if l.Kind == "worksheet" {
			worksheets[l.ID] = l.Target
		}
	}
	for _, sheet := range index.Sheets {
		if part := worksheets[sheet.Link]; part != "" && (sheet.State == "" || sheet.State == "visible") {
			w.sheets = append(w.sheets, sheetEntry{sheet.Name, part})
		} else if part != "" {
			w.hidden = append(w.hidden, sheet.Name)
		}
	}
	if len(w.sheets) == 0 {
		return &Error{Problem: "this document has no visible sheet", Mend: saveAsTable}
	}
	return nil
}

func (w *workbook) sheetNames() []string {
	names := make([]string, len(w.sheets))
	for i, sheet := range w.sheets {
		names[i] = sheet.name
	}
	return names
}

func (w *workbook) read(opts Options) (*Reader, error) {
	part, err := w.findSheet(trim(opts.Sheet))
	if err != nil {
		return nil, err
	}
	merges, err := readMerges(w.parts, part)
	if err != nil {
		return nil, err
	}
	// A title merged across the table would pass for a header if it were
	// repeated in each column, so the sample is only filled downwards.
	rows, err := w.openSheet(part)
	if err != nil {
		return nil, err
	}
	l, err := takeSample(&merger{src: rows, pending: merges, from: opts.HeaderLine}, opts).layout(opts)
	if err != nil {
		return nil, err
	}
	if rows, err = w.openSheet(part); err != nil {
		return nil, err
	}
	return newReader(&merger{src: rows, pending: merges, from: l.headerLine, across: true}, l)
}

func (w *workbook) findSheet(name string) (part string, err error) {
	if name == "" {
		return w.firstFilledSheet()
	}
	for _, sheet := range w.sheets {
		if strings.EqualFold(trim(sheet.name), name) {
			return sheet.part, nil
		}
	}
	return "", &Error{
		Problem: "there is no visible sheet " + quote(name),
		Mend:    fmt.Sprintf("choose among %q", w.sheetNames()),
	}
}

func (w *workbook) firstFilledSheet() (part string, err error) {
	for _, sheet := range w.sheets {
		rows, err := w.openSheet(sheet.part)
		if err != nil {
			return "", err
		}
		if err := nextFilled(rows, new(row)); !errors.Is(err, io.EOF) {
			return sheet.part, err
		}
	}
	return "", ErrEmpty
}

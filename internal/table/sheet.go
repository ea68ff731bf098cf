package table

import (
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
)

const (
	maxSheetColumns = 1 << 14 // A to XFD
	maxSheetRows    = 1 << 24 // LibreOffice can write more than Excel
	sheetDataDepth  = 2       // the rows are in <worksheet><sheetData>
)

// A sheet is the source of a worksheet's rows.
type sheet struct {
	book *workbook
	xml  *xmlStream
	line int
}

// A storedCell is a cell as the sheet's XML has it.
type storedCell struct {
	kind, style, value   string
	hasValue, hasFormula bool
}

func (w *workbook) openSheet(part string) (*sheet, error) {
	r, err := w.parts.open(part, maxSheetBytes)
	if err != nil {
		return nil, err
	}
	x := newXMLStream(r)
	x.child(0)
	for child := range x.children {
		if child.Name.Local == "sheetData" {
			break
		}
	}
	return &sheet{book: w, xml: x}, nil
}

func (s *sheet) next(r *row) error {
	*r = row{cells: r.cells[:0], typed: r.typed[:0]}
	start, ok := s.xml.child(sheetDataDepth)
	if ok {
		s.readRow(start, r)
	}
	switch {
	case s.xml.err != nil:
		err := damaged(s.xml.err)
		err.Line = s.line
		return err
	case !ok:
		return io.EOF
	}
	return nil
}

func (s *sheet) readRow(start xml.StartElement, r *row) {
	line := atoi(attribute(start, "r"))
	if line > maxSheetRows {
		s.xml.err = fmt.Errorf("a row is numbered %d", line)
		return
	}
	s.line = max(s.line+1, line)
	r.line = s.line
	column, size := -1, 0
	for child := range s.xml.children {
		if child.Name.Local != "c" {
			continue
		}
		column++
		if name := attribute(child, "r"); name != "" {
			column, _ = parseCellName(name)
		}
		if column < 0 || column >= maxSheetColumns {
			s.xml.err = fmt.Errorf("a cell is outside columns A to %s", columnName(maxSheetColumns-1))
			return
		}
		text, typed := s.show(s.readCell(child), column, r)
		if size += len(text); size > maxRowBytes {
			s.xml.err = errLongText
		}
		if text != "" {
			r.set(column, text, typed)
		}
	}
}

func (s *sheet) readCell(start xml.StartElement) storedCell {
	c := storedCell{kind: attribute(start, "t"), style: attribute(start, "s")}
	for child := range s.xml.children {
		switch child.Name.Local {
		case "f":
			c.hasFormula = true
		case "v":
			c.value, c.hasValue = cleanText(s.xml.plainText()), true
		case "is":
			c.value, c.hasValue = s.xml.richText(), true
		}
	}
	return c
}

// show returns the text of a cell in r.
func (s *sheet) show(c storedCell, column int, r *row) (text string, typed bool) {
	isText := c.kind == "str" || c.kind == "inlineStr"
	switch {
	case c.hasFormula && c.value == "" && (!c.hasValue || !isText):
		if r.fault == nil {
			r.fault = unsavedFormula(column, r.line)
		}
		return "=", false // so that the row is not skipped as empty
	case c.value == "":
		return "", false
	case c.kind == "s":
		return s.sharedString(c.value), false
	case c.kind == "b":
		return strconv.FormatBool(c.value == "1" || c.value == "true"), false
	case c.kind == "" || c.kind == "n":
		return s.book.format(c.style).show(c.value, s.book.date1904)
	}
	return c.value, false
}

func unsavedFormula(column, line int) error {
	return &Error{
		Line:    line,
		Problem: fmt.Sprintf("the formula in %s%d has no saved value", columnName(column), line),
		Mend:    "open the workbook in a spreadsheet and save it again",
	}
}

func (s *sheet) sharedString(index string) string {
	i, err := strconv.Atoi(index)
	if err != nil || i < 0 || i >= len(s.book.strings) {
		s.xml.err = fmt.Errorf("string %s is missing", quote(index))
		return ""
	}
	return s.book.strings[i]
}

// set fills a cell of a sheet's row, which grows as needed.
func (r *row) set(column int, text string, typed bool) {
	for len(r.cells) <= column {
		r.cells, r.typed = append(r.cells, ""), append(r.typed, false)
	}
	r.cells[column], r.typed[column] = text, typed
}

// parseCellName reads "B7" as column 1 of line 7. The column is -1 if there is none.
func parseCellName(name string) (column, line int) {
	letters := 0
	for ; letters < len(name) && isASCIILetter(name[letters]); letters++ {
		const lowerCase = 'a' - 'A'
		column = min(26*column+int((name[letters]|lowerCase)-'a')+1, maxSheetColumns+1)
	}
	return column - 1, atoi(name[letters:])
}

func columnName(column int) string {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if column < len(letters) {
		return letters[column : column+1]
	}
	return columnName(column/len(letters)-1) + columnName(column%len(letters))
}

package table

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

var errLongText = errors.New("a cell is longer than any spreadsheet allows")

// An xmlStream walks a large part of a workbook. Its first error sticks, and
// ends every loop over it.
type xmlStream struct {
	decoder *xml.Decoder
	budget  *io.LimitedReader // bounds what the decoder gathers for one token
	depth   int
	text    []byte
	err     error
}

func newXMLStream(r io.Reader) *xmlStream {
	budget := &io.LimitedReader{R: r}
	return &xmlStream{decoder: xml.NewDecoder(budget), budget: budget}
}

// token returns nil after an error.
func (x *xmlStream) token() xml.Token {
	if x.err != nil {
		return nil
	}
	x.budget.N = maxRowBytes
	token, err := x.decoder.RawToken()
	switch token.(type) {
	case xml.StartElement:
		x.depth++
	case xml.EndElement:
		x.depth--
	}
	switch {
	case x.budget.N == 0:
		x.err = errLongText
	case errors.Is(err, io.EOF):
		x.err = io.ErrUnexpectedEOF // no caller reads past the root's end
	default:
		x.err = err
	}
	return token
}

// child moves to the next child of the element that was entered at depth, and
// reports false at that element's end.
func (x *xmlStream) child(depth int) (xml.StartElement, bool) {
	for x.err == nil && x.depth >= depth {
		if start, ok := x.token().(xml.StartElement); ok && x.depth == depth+1 {
			return start, true
		}
	}
	return xml.StartElement{}, false
}

// children ranges over the children of the element just entered.
func (x *xmlStream) children(yield func(xml.StartElement) bool) {
	for depth := x.depth; ; {
		if start, ok := x.child(depth); !ok || !yield(start) {
			return
		}
	}
}

// gather adds the text of the element just entered to x.text.
func (x *xmlStream) gather() {
	for depth := x.depth; x.err == nil && x.depth >= depth; {
		if data, ok := x.token().(xml.CharData); ok {
			x.text = append(x.text, data...)
		}
		if len(x.text) > maxRowBytes {
			x.err = errLongText
		}
	}
}

func (x *xmlStream) plainText() string {
	x.text = x.text[:0]
	x.gather()
	return string(x.text)
}

// richText joins the runs of a string, and leaves out its phonetic guide.
func (x *xmlStream) richText() string {
	x.text = x.text[:0]
	for child := range x.children {
		switch child.Name.Local {
		case "t":
			x.gather()
		case "r":
			for part := range x.children {
				if part.Name.Local == "t" {
					x.gather()
				}
			}
		}
	}
	return cleanText(string(x.text))
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

var escapedUnits = regexp.MustCompile(`(_x[[:xdigit:]]{4}_)+`)

// cleanText undoes the _x000D_ escapes of a workbook's string, and trims it.
// Line breaks become LF, as in a text file.
func cleanText(s string) string {
	if strings.Contains(s, "_x") {
		s = escapedUnits.ReplaceAllStringFunc(s, unescapeUnits)
	}
	return trim(strings.ReplaceAll(s, "\r\n", "\n"))
}

func unescapeUnits(escapes string) string {
	var units []uint16
	for ; escapes != ""; escapes = escapes[len("_x0000_"):] {
		unit, _ := strconv.ParseUint(escapes[2:6], 16, 16) // the pattern has checked it
		units = append(units, uint16(unit))
	}
	return string(utf16.Decode(units))
}

func readSharedStrings(parts archive, part string) ([]string, error) {
	if parts[partKey(part)] == nil {
		return nil, nil // a cell that needs one will say so
	}
	r, err := parts.open(part, maxStringsBytes)
	if err != nil {
		return nil, err
	}
	var shared []string
	x := newXMLStream(r)
	x.child(0)
	for item := range x.children {
		if item.Name.Local == "si" {
			shared = append(shared, x.richText())
		}
	}
	if x.err != nil {
		return nil, damaged(x.err)
	}
	return shared, nil
}

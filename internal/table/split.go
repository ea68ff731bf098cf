package table

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// A splitter is the source of a text file's rows. It forgives the quotes that
// people type as long as the row has one reading. encoding/csv cannot: it
// either refuses `12" box` or, with LazyQuotes, lets an unclosed quote swallow
// the rest of the file.
type splitter struct {
	lines     *lineReader
	separator byte
	from      int // lines before this one are skipped unread
	width     int // of the first row

	line    int    // on which the row starts
	size    int    // of the row so far, in bytes
	rowLike bool   // each line of the row so far could be a row by itself
	text    string // the last line read
	cell    []byte // scratch for a quoted cell
}

func (s *splitter) next(r *row) error {
	for s.lines.line+1 < s.from {
		if err := s.lines.skip(); err != nil {
			return err
		}
	}
	text, err := s.lines.next()
	if err != nil {
		return err
	}
	s.line, s.size, s.text, s.rowLike = s.lines.line, len(text), text, true
	if len(text) >= maxColumns && strings.Count(text, string(s.separator)) >= maxColumns {
		return s.tooWide()
	}

	r.line = s.line
	if strings.IndexByte(text, '"') < 0 {
		r.cells = splitPlain(r.cells[:0], text, s.separator)
	} else {
		r.cells, err = s.splitQuoted(r.cells[:0], text)
	}
	if s.width == 0 {
		s.width = len(r.cells)
	}
	return err
}

// splitPlain splits a line that has no quotes. Cells are mostly too short for
// IndexByte to pay.
func splitPlain(cells []string, text string, separator byte) []string {
	start := 0
	for i := range len(text) {
		if text[i] != separator {
			continue
		}
		cell := text[start:i]
		if !isTrimmed(cell) {
			cell = trim(cell)
		}
		cells = append(cells, cell)
		start = i + 1
	}
	return append(cells, trim(text[start:]))
}

func (s *splitter) splitQuoted(cells []string, text string) ([]string, error) {
	for len(cells) < maxColumns {
		cell, rest, err := s.cutCell(text)
		if err != nil {
			return nil, err
		}
		cells = append(cells, trim(cell))
		if rest == "" {
			return cells, s.checkSwallowed()
		}
		text = rest[1:]
	}
	return nil, s.tooWide()
}

// cutCell cuts off the first cell. The rest is empty or starts with the separator.
func (s *splitter) cutCell(text string) (cell, rest string, err error) {
	text = s.skipSpaces(text)
	// ="007" is how exports keep Excel from dropping the zeros.
	if !strings.HasPrefix(text, `"`) && !strings.HasPrefix(text, `="`) {
		cell, rest = s.cutBare(text)
		return cell, rest, nil
	}
	opened := s.lines.line
	cell, rest, err = s.cutQuoted(text[strings.IndexByte(text, '"')+1:])
	if err != nil {
		return "", "", err
	}
	if rest = s.skipSpaces(rest); rest == "" || rest[0] == s.separator {
		return unwrapFormula(cell), rest, nil
	}
	if s.lines.line > opened {
		return "", "", unclosedQuote(opened)
	}
	return s.cutMisquoted(text)
}

func (s *splitter) cutBare(text string) (cell, rest string) {
	if i := strings.IndexByte(text, s.separator); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}

// cutQuoted reads from after an opening quote to after the closing one, over
// as many lines as that takes.
func (s *splitter) cutQuoted(text string) (cell, rest string, err error) {
	opened := s.lines.line
	s.cell = s.cell[:0]
	for {
		part, after, found := strings.Cut(text, `"`)
		switch {
		case !found:
			s.cell = append(append(s.cell, part...), '\n')
			if text, err = s.continueRow(opened); err != nil {
				return "", "", err
			}
		case strings.HasPrefix(after, `"`):
			s.cell = append(append(s.cell, part...), '"')
			text = after[1:]
		case len(s.cell) == 0:
			return part, after, nil
		default:
			s.cell = append(s.cell, part...)
			return string(s.cell), after, nil
		}
	}
}

func (s *splitter) continueRow(opened int) (string, error) {
	text, err := s.lines.next()
	if s.size += len(text) + 1; errors.Is(err, io.EOF) || s.size > maxRowBytes {
		return "", unclosedQuote(opened)
	}
	s.rowLike = s.rowLike && s.couldBeRow(s.text)
	s.text = text
	return text, err
}

// cutMisquoted reads a cell in which text follows what seemed the closing quote.
func (s *splitter) cutMisquoted(text string) (cell, rest string, err error) {
	cell, rest = s.cutBare(text)
	if strings.Count(cell, `"`)%2 == 0 { // "Daisy" Ltd
		return cell, rest, nil
	}
	inner, closed := strings.CutSuffix(trim(cell)[1:], `"`)
	if inch := strings.IndexByte(inner, '"'); closed && inch > 0 && isDigit(inner[inch-1]) { // "12" box"
		return inner, rest, nil
	}
	return "", "", &Error{
		Line:    s.lines.line,
		Problem: fmt.Sprintf("the quotes in %s do not pair up", quote(text)),
		Mend:    "close the quote, and double any quote inside it",
	}
}

// checkSwallowed catches an unclosed quote that a stray one happens to close
// some rows later. That is valid CSV, but each of its lines is a whole row.
func (s *splitter) checkSwallowed() error {
	swallowedSeparators := (s.lines.line - s.line) * (s.width - 1)
	if swallowedSeparators >= 2 && s.rowLike && s.couldBeRow(s.text) {
		return unclosedQuote(s.line)
	}
	return nil
}

// couldBeRow takes a separator with a space after it for punctuation.
func (s *splitter) couldBeRow(text string) bool {
	separator := string(s.separator)
	separators := strings.Count(text, separator) - strings.Count(text, separator+" ")
	return separators == s.width-1 && strings.Count(text, `"`) <= 1
}

func (s *splitter) skipSpaces(text string) string {
	if text == "" || isGraphicASCII(text[0]) {
		return text
	}
	return strings.TrimLeftFunc(text, func(r rune) bool { return r != rune(s.separator) && isBlank(r) })
}

// unwrapFormula reads ="007" after a CSV writer has quoted it once more.
func unwrapFormula(cell string) string {
	if inner, ok := strings.CutPrefix(cell, `="`); ok && inner != "" && strings.IndexByte(inner, '"') == len(inner)-1 {
		return inner[:len(inner)-1]
	}
	return cell
}

func (s *splitter) tooWide() error {
	return &Error{Line: s.line, Problem: fmt.Sprintf("the row has more than %d columns", maxColumns), Mend: "split the table"}
}

func unclosedQuote(line int) error {
	return &Error{Line: line, Problem: "a quote opens and is not closed", Mend: `end the cell with ", or remove the quote`}
}

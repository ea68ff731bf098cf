package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// formulaStart opens ="007", with which exports keep Excel from dropping zeros.
const formulaStart = `="`

// splitQuoted splits a line that has quotes, and the lines that they run on to.
func (s *splitter) splitQuoted(line []byte) error {
	s.text, s.ends, s.rowLike = s.text[:0], s.ends[:0], true
	for len(s.ends) < maxColumns {
		cell, rest, ok := cutSimplyQuoted(line, s.separator)
		s.text = append(s.text, cell...)
		if !ok {
			var err error
			if rest, err = s.takeCell(line); err != nil {
				return err
			}
		}
		s.ends = append(s.ends, int32(len(s.text)))
		if len(rest) == 0 {
			return s.checkSwallowed()
		}
		line = rest[1:]
	}
	return s.tooWide()
}

// cutSimplyQuoted is a short cut past takeCell, for exports that quote every cell.
func cutSimplyQuoted(line []byte, separator byte) (cell, rest []byte, ok bool) {
	if len(line) == 0 || line[0] != '"' {
		return nil, nil, false
	}
	end := 1
	for end < len(line) && line[end] != '"' {
		end++
	}
	if end+1 >= len(line) || line[end+1] != separator {
		return nil, nil, false
	}
	return line[1:end], line[end+1:], true
}

// takeCell moves a cell to s.text. The rest is empty or starts with the separator.
func (s *splitter) takeCell(line []byte) (rest []byte, err error) {
	line = s.skipSpaces(line)
	quoted := bytes.TrimPrefix(line, []byte("="))
	if len(quoted) == 0 || quoted[0] != '"' {
		cell, rest := s.cutBare(line)
		s.text = append(s.text, cell...)
		return rest, nil
	}

	start, opened := len(s.text), s.lines.line
	if rest, err = s.takeQuoted(quoted[1:]); err != nil {
		return nil, err
	}
	switch rest = s.skipSpaces(rest); {
	case len(rest) == 0 || rest[0] == s.separator:
		s.unwrapFormula(start)
		return rest, nil
	case s.lines.line > opened:
		return nil, unclosedQuote(opened)
	}
	s.text = s.text[:start]
	return s.takeMisquoted(line)
}

// takeQuoted reads from after an opening quote to after the closing one.
func (s *splitter) takeQuoted(line []byte) (rest []byte, err error) {
	opened := s.lines.line
	for {
		switch i := bytes.IndexByte(line, '"'); {
		case i < 0:
			s.text = append(append(s.text, line...), '\n')
			if line, err = s.continueRow(opened); err != nil {
				return nil, err
			}
		case i+1 < len(line) && line[i+1] == '"':
			s.text, line = append(s.text, line[:i+1]...), line[i+2:]
		default:
			s.text = append(s.text, line[:i]...)
			return line[i+1:], nil
		}
	}
}

func (s *splitter) continueRow(opened int) ([]byte, error) {
	s.rowLike = s.rowLike && s.couldBeRow(s.lines.last())
	line, err := s.lines.next()
	if errors.Is(err, io.EOF) || len(s.text)+len(line) > maxRowBytes {
		return nil, unclosedQuote(opened)
	}
	return line, err
}

// takeMisquoted reads a cell in which text follows what seemed the closing quote.
func (s *splitter) takeMisquoted(line []byte) (rest []byte, err error) {
	cell, rest := s.cutBare(line)
	inner, closed := bytes.CutSuffix(bytes.TrimSpace(cell)[1:], []byte(`"`))
	switch inch := bytes.IndexByte(inner, '"'); {
	case bytes.Count(cell, []byte(`"`))%2 == 0: // "Daisy" Ltd
		s.text = append(s.text, cell...)
	case closed && inch > 0 && isDigit(inner[inch-1]): // "12" box"
		s.text = append(s.text, inner...)
	default:
		return nil, &Error{
			Line:    s.lines.line,
			Problem: fmt.Sprintf("the quotes in %s do not pair up", quote(string(line))),
			Mend:    "close the quote, and double any quote inside it",
		}
	}
	return rest, nil
}

// unwrapFormula reads the cell at start if it is ="007", quoted once more by a CSV writer.
func (s *splitter) unwrapFormula(start int) {
	inner, ok := bytes.CutPrefix(s.text[start:], []byte(formulaStart))
	if ok && len(inner) > 0 && bytes.IndexByte(inner, '"') == len(inner)-1 {
		s.text = append(s.text[:start], inner[:len(inner)-1]...)
	}
}

// checkSwallowed catches an unclosed quote that a stray one happens to close
// some rows later. That is valid CSV, but each of its lines is a whole row.
func (s *splitter) checkSwallowed() error {
	swallowedSeparators := (s.lines.line - s.line) * (s.width - 1)
	if swallowedSeparators >= 2 && s.rowLike && s.couldBeRow(s.lines.last()) {
		return unclosedQuote(s.line)
	}
	return nil
}

// couldBeRow takes a separator with a space after it for punctuation.
func (s *splitter) couldBeRow(line []byte) bool {
	separators := bytes.Count(line, []byte{s.separator}) - bytes.Count(line, []byte{s.separator, ' '})
	return separators == s.width-1 && bytes.Count(line, []byte(`"`)) <= 1
}

func (s *splitter) cutBare(line []byte) (cell, rest []byte) {
	if i := bytes.IndexByte(line, s.separator); i >= 0 {
		return line[:i], line[i:]
	}
	return line, nil
}

func (s *splitter) skipSpaces(line []byte) []byte {
	if len(line) == 0 || isGraphicASCII(line[0]) {
		return line
	}
	return bytes.TrimLeftFunc(line, func(r rune) bool { return r != rune(s.separator) && isBlank(r) })
}

func unclosedQuote(line int) error {
	return &Error{Line: line, Problem: "a quote opens and is not closed", Mend: `end the cell with ", or remove the quote`}
}

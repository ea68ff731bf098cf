package table

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A cellFormat is the part of a display format that changes what a number means.
type cellFormat struct {
	kind   formatKind
	digits int // to pad a whole number to
}

type formatKind uint8

const (
	numberFormat formatKind = iota
	percentFormat
	dateFormat
	clockFormat   // a time of day
	elapsedFormat // hours that may pass 24
)

// readFormats returns the format of each cell style.
func readFormats(parts archive, part string) ([]cellFormat, error) {
	if parts[partKey(part)] == nil {
		return nil, nil
	}
	var styles struct {
		Custom []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Cells []struct {
			ID int `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	if err := parts.unmarshal(part, &styles); err != nil {
		return nil, err
	}
	custom := make(map[int]cellFormat)
	for _, c := range styles.Custom {
		custom[c.ID] = parseFormat(c.Code)
	}
	formats := make([]cellFormat, len(styles.Cells))
	for i, c := range styles.Cells {
		format, ok := custom[c.ID]
		if !ok {
			format.kind = builtinKind(c.ID)
		}
		formats[i] = format
	}
	return formats, nil
}

func (w *workbook) format(style string) cellFormat {
	if i := atoi(style); i >= 0 && i < len(w.formats) {
		return w.formats[i]
	}
	return cellFormat{}
}

// builtinKind follows ECMA-376 part 1, section 18.8.30.
func builtinKind(id int) formatKind {
	within := func(low, high int) bool { return low <= id && id <= high }
	switch {
	case within(9, 10), within(67, 68):
		return percentFormat
	case id == 46:
		return elapsedFormat
	case within(18, 21), within(32, 33), within(45, 47):
		return clockFormat
	case within(14, 22), within(27, 36), within(50, 58), within(71, 81):
		return dateFormat
	}
	return numberFormat
}

var (
	// Quoted and escaped text, padding, colours, conditions and locales.
	formatLiteral = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|e[+-]`)
	formatElapsed = regexp.MustCompile(`\[(h+|m+|s+)\]`)
)

func parseFormat(code string) cellFormat {
	const maxPadding = 64
	code = strings.ToLower(code)
	symbols, _, _ := strings.Cut(formatLiteral.ReplaceAllString(code, ""), ";")
	switch {
	case formatElapsed.MatchString(code):
		return cellFormat{kind: elapsedFormat}
	case strings.ContainsAny(symbols, "hs") && !strings.ContainsAny(symbols, "yd"):
		return cellFormat{kind: clockFormat}
	case strings.ContainsAny(symbols, "ymd") && !strings.Contains(symbols, "#"):
		return cellFormat{kind: dateFormat}
	case strings.Contains(symbols, "%"):
		return cellFormat{kind: percentFormat}
	case strings.Trim(symbols, "0- ") == "":
		return cellFormat{digits: min(strings.Count(symbols, "0"), maxPadding)}
	}
	return cellFormat{}
}

// show returns the text of a stored number, and whether that is still a number.
func (f cellFormat) show(stored string, date1904 bool) (text string, typed bool) {
	const serialsEnd = 2958466 // the year 10000
	v, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil || math.IsNaN(v) || math.IsInf(100*v, 0):
		return stored, false
	case f.kind == percentFormat:
		return showNumber(100*v) + "%", true
	case f.kind != numberFormat && v >= 0 && v < serialsEnd:
		return f.showTime(v, date1904), false
	case allDigits(stored):
		text = stored // an id may have more digits than a float64
	default:
		text = showNumber(v)
	}
	if len(text) < f.digits && allDigits(text) {
		text = strings.Repeat("0", f.digits-len(text)) + text
	}
	return text, true
}

// showNumber rounds a fraction to the 15 digits that a spreadsheet keeps.
func showNumber(v float64) string {
	if v == 0 {
		return "0" // never "-0"
	}
	if v != math.Trunc(v) {
		v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', 14, 64), 64)
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}

func (f cellFormat) showTime(serial float64, date1904 bool) string {
	days, sinceMidnight := splitSerial(serial, time.Millisecond)
	t := epoch1900.Add(sinceMidnight)
	switch {
	case f.kind == elapsedFormat, f.kind == clockFormat && days == 0:
		return fmt.Sprintf("%02d:%s", 24*days+t.Hour(), t.Format("04:05.999"))
	case date1904:
		days += 1462
	case days < 60: // spreadsheets count a 29 February 1900
		days++
	}
	if t = t.AddDate(0, 0, days); sinceMidnight == 0 {
		return t.Format(time.DateOnly)
	}
	return t.Format("2006-01-02T15:04:05.999")
}

package table

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// readAffixes reads what surrounds a number's digits: at most one sign and one
// unit. The sign may stand on either side of the unit, as in -€3 and €-3.
func readAffixes(before, after string) (sign, unit string, ok bool) {
	before, opens := cutOuter(before, func(r rune) bool { return r == '(' })
	closes := 0
	if opens > 0 {
		after, closes = cutOuter(after, func(r rune) bool { return r == ')' })
	}
	before, pluses := cutOuter(before, func(r rune) bool { return r == '+' })
	before, leading := cutOuter(before, isMinus)
	after, trailing := cutOuter(after, isMinus)

	minuses := opens + leading + trailing
	if minuses > 0 {
		sign = "-"
	}
	unit = before + after
	return sign, unit, opens == closes && minuses+pluses <= 1 && (before == "" || after == "") && isUnit(unit)
}

// cutOuter drops the matching runes and spaces at both ends of s, and counts
// the former.
func cutOuter(s string, match func(rune) bool) (rest string, n int) {
	return strings.TrimFunc(s, func(r rune) bool {
		if match(r) {
			n++
			return true
		}
		return isBlank(r)
	}), n
}

// isUnit refuses what is left of a second number, as in "2-4" or "30x20".
func isUnit(s string) bool {
	if strings.HasSuffix(s, "m2") || strings.HasSuffix(s, "m3") {
		s = s[:len(s)-1]
	}
	first, _ := utf8.DecodeRuneInString(s)
	return !isMark(first) && !strings.ContainsFunc(s, unicode.IsDigit)
}

func isMinus(r rune) bool { return r == '-' || r == '−' || '‐' <= r && r <= '—' }

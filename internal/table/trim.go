package table

import (
	"strings"
	"unicode"
)

const byteOrderMark = "\uFEFF"

// trim drops outer spaces and the invisible marks that come with pasted text.
func trim(s string) string {
	if isTrimmed(s) {
		return s
	}
	return strings.TrimFunc(s, isBlank)
}

// isTrimmed is the quick test that spares most cells a call. It may say no wrongly.
func isTrimmed(s string) bool {
	return s == "" || isGraphicASCII(s[0]) && isGraphicASCII(s[len(s)-1])
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || isInvisible(r) }

func isInvisible(r rune) bool {
	switch r {
	case '\u00AD', // soft hyphen
		'\u200B', '\u200C', '\u200D', '\u2060', '\uFEFF', // zero-width
		'\u061C', '\u200E', '\u200F', '\u202A', '\u202B', '\u202C', '\u202D', '\u202E', // direction
		'\u2066', '\u2067', '\u2068', '\u2069':
		return true
	}
	return false
}

func isGraphicASCII(c byte) bool { return '!' <= c && c <= '~' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// countDigits counts the digits that s starts with.
func countDigits(s string) int {
	n := 0
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return n
}

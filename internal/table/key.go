package table

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Key folds a column name for matching: "Max Weight (kg)", "max-weight_kg "
// and "MaxWeightKg" all give "max_weight_kg".
func Key(name string) string {
	runes := []rune(norm.NFKC.String(dropInvisible(name)))
	var key strings.Builder
	key.Grow(len(name))
	gap := false
	for i, r := range runes {
		if !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) {
			gap = true
			continue
		}
		if key.Len() > 0 && (gap || startsWord(runes, i)) {
			key.WriteByte('_')
		}
		key.WriteRune(unicode.ToLower(r))
		gap = false
	}
	return norm.NFKC.String(key.String())
}

// startsWord finds the humps of "userID" and "ZIPCode", but none in "IDs".
func startsWord(runes []rune, i int) bool {
	lowerAt := func(i int) bool { return i < len(runes) && unicode.IsLower(runes[i]) }
	isCapital := unicode.ToLower(runes[i]) != runes[i]
	return isCapital && (lowerAt(i-1) || lowerAt(i+1) && (runes[i+1] != 's' || lowerAt(i+2)))
}

func dropInvisible(s string) string {
	return strings.Map(func(r rune) rune {
		if isInvisible(r) {
			return -1
		}
		return r
	}, s)
}

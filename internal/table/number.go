package table

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// maxExponent bounds the zeros that an exponent expands to. It covers float64.
const maxExponent = 324

// Number is a number as typed, respelled for a strict parser.
type Number struct {
	// Plain is an optional "-", digits, and an optional "." with more digits.
	Plain string

	// Grouped is the other reading, when the one mark could also separate
	// thousands: "1,500" gives Plain "1.500" and Grouped "1500". It is empty
	// when there is no doubt.
	Grouped string

	// Mark is the decimal mark seen: '.', ',' or 0.
	Mark byte

	// Unit is the text before or after the digits, such as "kg", "%" or "€".
	Unit string
}

// ParseNumber reads a number in any usual spelling: "1 234,50", "1'234.50",
// "12,34,567", "(3.50)", "3.50-", "-€3.50", ".5" or "1.5E-3".
//
// mark is the decimal mark if the user has declared one, or else 0. Once it is
// declared, the other mark may only group digits.
func ParseNumber(cell string, mark byte) (Number, error) {
	if mark != ',' {
		if n, ok := plainNumber(cell, mark); ok {
			return n, nil
		}
	}
	return spelledNumber(cell, mark)
}

// plainNumber reads, without allocating, a cell that needs no respelling.
func plainNumber(cell string, mark byte) (Number, bool) {
	whole, fraction, hasMark := strings.Cut(strings.TrimPrefix(cell, "-"), ".")
	switch {
	case !allDigits(whole):
		return Number{}, false
	case !hasMark:
		return Number{Plain: cell}, true
	}
	return Number{Plain: cell, Mark: '.'}, allDigits(fraction) && (mark != 0 || !couldGroup(whole, fraction))
}

func spelledNumber(cell string, declared byte) (Number, error) {
	before, digits, after := cutDigits(strings.TrimPrefix(width.Fold.String(trim(cell)), "'"))
	exponent, after := cutExponent(after)
	sign, unit, ok := readAffixes(before, after)
	if digits == "" || !ok {
		return Number{}, badValue(cell, "is not a number", "write one such as 12 or 12.5")
	}

	n := Number{Mark: decimalMark(digits, declared), Unit: unit}
	grouped, fraction := digits, ""
	if n.Mark != 0 {
		grouped, fraction, _ = strings.Cut(digits, string(n.Mark))
	}
	whole, ok := ungroup(grouped)
	if !ok || countDigits(fraction) < len(fraction) {
		return Number{}, misgrouped(cell, declared)
	}

	if exponent != "" {
		places, err := strconv.Atoi(exponent)
		if err != nil || places < -maxExponent || places > maxExponent {
			return Number{}, badValue(cell, "has an exponent out of range", "write the number in full")
		}
		whole, fraction = movePoint(whole, fraction, places)
	} else if declared == 0 && couldGroup(grouped, fraction) {
		n.Grouped = sign + whole + fraction
	}
	n.Plain = sign + joinDecimal(whole, fraction)
	return n, nil
}

func misgrouped(cell string, declared byte) error {
	if declared != 0 {
		return badValue(cell, fmt.Sprintf("is not a number with the decimal mark %q", string(declared)),
			fmt.Sprintf("write one such as 1234%c5", declared))
	}
	return badValue(cell, "has its digits grouped unevenly", "write one number, such as 1234.5")
}

// cutDigits cuts out the first run of digits, with the marks among them.
func cutDigits(s string) (before, digits, after string) {
	start := strings.IndexAny(s, "0123456789")
	if start < 0 {
		return s, "", ""
	}
	end := start
	for {
		end += countDigits(s[end:])
		r, size := utf8.DecodeRuneInString(s[end:])
		if !isMark(r) && !isGrouper(r) || countDigits(s[end+size:]) == 0 {
			break
		}
		end += size
	}
	if start > 0 && isMark(rune(s[start-1])) {
		// The mark is decimal in ".5", but ends an abbreviation in "Rs.5".
		if r, _ := utf8.DecodeLastRuneInString(s[:start-1]); !unicode.IsLetter(r) {
			start--
		}
	}
	if end < len(s) && isMark(rune(s[end])) { // "5." and the price "5,-" are both 5
		return s[:start], s[start : end+1], strings.TrimLeftFunc(s[end+1:], isMinus)
	}
	return s[:start], s[start:end], s[end:]
}

// cutExponent cuts "e-3" off the start of s, and returns the "-3".
func cutExponent(s string) (exponent, rest string) {
	if len(s) < 2 || s[0] != 'e' && s[0] != 'E' {
		return "", s
	}
	start := 1
	if s[1] == '+' || s[1] == '-' {
		start++
	}
	end := start + countDigits(s[start:])
	if end == start {
		return "", s
	}
	return s[1:end], s[end:]
}

// decimalMark returns the mark that starts the fraction, or 0.
func decimalMark(digits string, declared byte) byte {
	last := strings.LastIndexAny(digits, ".,")
	switch {
	case declared != 0 && strings.IndexByte(digits, declared) >= 0:
		return declared
	case declared != 0, last < 0, strings.IndexByte(digits, digits[last]) < last:
		return 0
	}
	return digits[last]
}

// ungroup joins digits that one kind of mark groups by threes or, as in India,
// by twos before the last three.
func ungroup(s string) (string, bool) {
	first := countDigits(s)
	if first == len(s) {
		return s, true
	}
	s = strings.Map(unifyGrouper, s)
	groups := strings.Split(s, s[first:first+1])
	last := len(groups) - 1
	size := len(groups[1])
	ok := first > 0 && first <= size && s[0] != '0' && (size == 2 || size == 3) && len(groups[last]) == 3
	for i, group := range groups[1:] {
		ok = ok && allDigits(group) && (len(group) == size || i+1 == last)
	}
	return strings.Join(groups, ""), ok
}

// couldGroup reports whether the mark between whole and fraction could
// separate thousands.
func couldGroup(whole, fraction string) bool {
	return len(fraction) == 3 && len(whole) <= 3 && whole != "" && whole[0] != '0'
}

// movePoint multiplies a decimal by ten to the power of places.
func movePoint(whole, fraction string, places int) (newWhole, newFraction string) {
	digits, point := whole+fraction, len(whole)+places
	if point < 0 {
		return "", strings.Repeat("0", -point) + digits
	}
	digits += strings.Repeat("0", max(0, point-len(digits)))
	return strings.TrimLeft(digits[:point], "0"), digits[point:]
}

func joinDecimal(whole, fraction string) string {
	if whole == "" {
		whole = "0"
	}
	if fraction == "" {
		return whole
	}
	return whole + "." + fraction
}

func allDigits(s string) bool { return s != "" && countDigits(s) == len(s) }

func isMark(r rune) bool { return r == '.' || r == ',' }

func isGrouper(r rune) bool {
	r = unifyGrouper(r)
	return r == ' ' || r == '\''
}

func unifyGrouper(r rune) rune {
	switch {
	case unicode.Is(unicode.Zs, r):
		return ' '
	case r == '’' || r == 'ʼ':
		return '\''
	}
	return r
}

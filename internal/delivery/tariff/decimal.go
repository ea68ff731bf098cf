package tariff

import (
	"errors"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// The errors of this package's parsers complete a sentence that starts with
// the value. They are constants, so that the text parsed never escapes to the
// heap.
var (
	errNotNumber = errors.New("is not a number; write it like 12 or 1.5")
	errTooLarge  = errors.New("is too large")
	errNegative  = errors.New("is negative")
)

// A decimal is digits × 10^exponent.
type decimal struct {
	digits   uint64
	exponent int
	negative bool
	cut      bool // more significant digits followed than fit
}

// parseDecimal reads a number as JSON spells it, and also "+1", ".5" and "5.".
func parseDecimal(text string) (decimal, error) {
	var d decimal
	text, d.negative = cutSign(text)
	seen, point := false, false
	for i := range len(text) {
		switch c := text[i]; {
		case '0' <= c && c <= '9':
			d.push(uint64(c-'0'), point)
			seen = true
		case c == '.' && !point:
			point = true
		case (c == 'e' || c == 'E') && seen:
			exponent, err := parseExponent(text[i+1:])
			d.exponent += exponent
			return d, err
		default:
			return d, errNotNumber
		}
	}
	if !seen {
		return d, errNotNumber
	}
	return d, nil
}

func cutSign(text string) (rest string, negative bool) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

func parseExponent(text string) (int, error) {
	text, negative := cutSign(text)
	if text == "" || len(text) > 3 {
		return 0, errNotNumber
	}
	n := 0
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return 0, errNotNumber
		}
		n = n*10 + int(text[i]-'0')
	}
	if negative {
		return -n, nil
	}
	return n, nil
}

func (d *decimal) push(digit uint64, fraction bool) {
	if fraction {
		d.exponent--
	}
	if d.digits < 1e18 {
		d.digits = d.digits*10 + digit
		return
	}
	d.exponent++
	d.cut = d.cut || digit != 0
}

// times returns d × unit, rounded half away from zero, and whether it needed
// no rounding. The result is within ±limit.
func (d decimal) times(unit, limit int64) (n int64, exact bool, err error) {
	w := multiply(d.digits, uint64(unit))
	exact = !d.cut
	for e := d.exponent; e > 0; e-- {
		if w.hi != 0 {
			return 0, false, errTooLarge
		}
		w = w.times(10)
	}
	var dropped uint64 // the last digit dropped is the most significant
	for e := d.exponent; e < 0; e++ {
		w, dropped = w.divide(10)
		exact = exact && dropped == 0
	}
	if dropped >= 5 {
		w = w.plus(wide{lo: 1})
	}
	if n = w.saturate(); n > limit {
		return 0, false, errTooLarge
	}
	if d.negative {
		n = -n
	}
	return n, exact, nil
}

// parseAmount reads a count of unit that is not negative.
func parseAmount(text string, unit, limit int64, tooLarge error) (int64, error) {
	d, err := parseDecimal(text)
	if err != nil {
		return 0, err
	}
	if d.negative && d.digits != 0 {
		return 0, errNegative
	}
	n, _, err := d.times(unit, limit)
	if err != nil {
		return 0, tooLarge
	}
	return n, nil
}

// ParseFloat reads a finite decimal number. Unlike strconv, it refuses NaN,
// infinities, hexadecimal and underscores.
func ParseFloat(text string) (float64, error) {
	d, err := parseDecimal(text)
	if err != nil {
		return 0, err
	}
	if d.digits == 0 {
		return 0, nil // never -0, which would print as such
	}
	if d.digits < 1<<53 && -15 <= d.exponent && d.exponent <= 0 {
		// Both operands are exact, so the quotient is correctly rounded.
		f := float64(d.digits) / math.Pow10(-d.exponent)
		if d.negative {
			f = -f
		}
		return f, nil
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, errTooLarge
	}
	return f, nil
}

// formatFixed writes n / 10^places with exactly that many decimals.
func formatFixed(n int64, places int) string {
	digits, negative := cutSign(strconv.FormatInt(n, 10))
	if places > 0 {
		digits = strings.Repeat("0", max(0, places+1-len(digits))) + digits
		digits = digits[:len(digits)-places] + "." + digits[len(digits)-places:]
	}
	if negative {
		return "-" + digits
	}
	return digits
}

// formatShort writes n / 10^places without trailing zeros.
func formatShort(n int64, places int) string {
	for ; places > 0 && n%10 == 0; places-- {
		n /= 10
	}
	return formatFixed(n, places)
}

// A wide is an unsigned 128-bit integer: room for a volume, or for money
// times a percentage. The limits on what is parsed keep it from overflowing.
type wide struct{ hi, lo uint64 }

func multiply(a, b uint64) wide {
	hi, lo := bits.Mul64(a, b)
	return wide{hi, lo}
}

func (w wide) times(n uint64) wide {
	product := multiply(w.lo, n)
	product.hi += w.hi * n
	return product
}

func (w wide) plus(v wide) wide {
	lo, carry := bits.Add64(w.lo, v.lo, 0)
	return wide{w.hi + v.hi + carry, lo}
}

func (w wide) divide(n uint64) (quotient wide, remainder uint64) {
	if w.hi == 0 {
		return wide{lo: w.lo / n}, w.lo % n
	}
	lo, remainder := bits.Div64(w.hi%n, w.lo, n)
	return wide{w.hi / n, lo}, remainder
}

// saturate returns w, or the greatest int64 if w is greater.
func (w wide) saturate() int64 {
	if w.hi != 0 || w.lo > math.MaxInt64 {
		return math.MaxInt64
	}
	return int64(w.lo)
}

package record

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A scalar of any kind is passed about as its bits on the wire, with zeros above.

func (k Kind) mask() uint64 { return math.MaxUint64 >> (64 - 8*kinds[k].size) }

// maxBits returns the largest value of an integer kind.
func (k Kind) maxBits() uint64 {
	if k.isSigned() {
		return k.mask() >> 1
	}
	return k.mask()
}

func (k Kind) signed(bits uint64) int64 {
	shift := 64 - 8*kinds[k].size
	return int64(bits<<shift) >> shift
}

func (k Kind) float(bits uint64) float64 {
	if k == KindFloat32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func compareScalars(k Kind, a, b uint64) int {
	switch {
	case k.isFloat():
		return cmp.Compare(k.float(a), k.float(b))
	case k.isSigned():
		return cmp.Compare(k.signed(a), k.signed(b))
	}
	return cmp.Compare(a, b)
}

func boxScalar(k Kind, bits uint64) any {
	switch k {
	case KindBool:
		return bits != 0
	case KindInt8:
		return int8(bits)
	case KindInt16:
		return int16(bits)
	case KindInt32:
		return int32(bits)
	case KindInt64:
		return int64(bits)
	case KindUint8:
		return uint8(bits)
	case KindUint16:
		return uint16(bits)
	case KindUint32:
		return uint32(bits)
	case KindFloat32:
		return math.Float32frombits(uint32(bits))
	case KindFloat64:
		return math.Float64frombits(bits)
	}
	return bits
}

// parse reads a scalar as a schema or JSON spells it.
func (t *typ) parse(text string) (uint64, error) {
	switch {
	case t.kind == KindBool:
		return parseBool(text)
	case t.kind.isFloat():
		return parseFloat(t.kind, text)
	case t.enum != nil && (text == "" || !strings.ContainsAny(text[:1], "+-0123456789")):
		return t.enum.parse(text)
	}
	return parseInteger(t.kind, text)
}

func parseBool(text string) (uint64, error) {
	switch text {
	case "false", "0":
		return 0, nil
	case "true", "1":
		return 1, nil
	}
	return 0, fmt.Errorf("want true or false, found %s", excerpt(text))
}

func parseInteger(k Kind, text string) (uint64, error) {
	digits, negative := strings.CutPrefix(text, "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	base := 10
	if len(digits) > 2 && digits[0] == '0' && digits[1]|0x20 == 'x' {
		digits, base = digits[2:], 16
	}
	n, err := strconv.ParseUint(digits, base, 64)
	lowest := k.mask() - k.maxBits() // without its sign
	switch {
	case err == nil && !negative && n <= k.maxBits():
		return n, nil
	case err == nil && negative && n <= lowest:
		return -n & k.mask(), nil
	case errors.Is(err, strconv.ErrSyntax):
		return 0, fmt.Errorf("want a whole number, found %s", excerpt(text))
	}
	return 0, fmt.Errorf("%s overflows %s, which holds %d to %d", excerpt(text), k, k.signed(lowest), k.maxBits())
}

func parseFloat(k Kind, text string) (uint64, error) {
	if text == "-nan" || text == "+nan" {
		text = "nan"
	}
	f, err := strconv.ParseFloat(text, 8*kinds[k].size)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%s overflows %s", excerpt(text), k)
	case err != nil || strings.Contains(text, "_"):
		return 0, fmt.Errorf("want a number, found %s", excerpt(text))
	case math.IsNaN(f):
		f = math.Float64frombits(0x7ff8 << 48) // the NaN that C writes
	}
	if k == KindFloat32 {
		return uint64(math.Float32bits(float32(f))), nil
	}
	return math.Float64bits(f), nil
}

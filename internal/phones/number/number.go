// Package number reads phone numbers as people type them, and writes them as
// exchanges and people read them. No error of its own repeats a number.
package number

import (
	"encoding/binary"
	"fmt"
	"log/slog"
	"math/bits"
	"strconv"
	"strings"

	"github.com/nyaruka/phonenumbers"
)

// A Number is the digits of an E.164 number, which never start with 0. The zero
// Number is none.
type Number uint64

const (
	minDigits = 7
	maxDigits = 15
)

// FromE164 reads a number as machines send it: a plus and digits. Unlike
// [Region.Parse], it does not ask whether such a number is in use.
func FromE164(text string) (Number, bool) {
	digits, ok := strings.CutPrefix(text, "+")
	n, err := strconv.ParseUint(digits, 10, 64)
	if !ok || err != nil || digits[0] == '0' || len(digits) < minDigits || len(digits) > maxDigits {
		return 0, false
	}
	return Number(n), true
}

// Append appends the number in E.164.
func (n Number) Append(dst []byte) []byte {
	const half = 100_000_000
	high, low := eightDigits(uint64(n)/half%half), eightDigits(uint64(n)%half)
	if high == 0 || n >= half*half {
		return strconv.AppendUint(append(dst, '+'), uint64(n), 10)
	}
	const ascii = 0x3030303030303030
	zeros := bits.TrailingZeros64(high) / 8
	dst = binary.LittleEndian.AppendUint64(append(dst, '+'), (high|ascii)>>(8*zeros))
	return binary.LittleEndian.AppendUint64(dst[:len(dst)-zeros], low|ascii)
}

// eightDigits puts each digit of n in a byte, the first lowest. It halves all the
// parts at once, by 10,000, 100 and 10, where strconv would loop.
func eightDigits(n uint64) uint64 {
	fours := n/10_000 | n%10_000<<32
	hundreds := fours * 10486 >> 20 & 0x7f_0000_007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0xf_000f_000f_000f
	return tens | (twos-10*tens)<<8
}

// E164 returns the number, such as +12025550143.
func (n Number) E164() string { return string(n.Append(nil)) }

// String hides all but the last two digits, in case a number reaches a message.
func (n Number) String() string { return fmt.Sprintf("+…%02d", uint64(n%100)) }

// LogValue is String.
func (n Number) LogValue() slog.Value { return slog.StringValue(n.String()) }

// split returns nil if no country's code starts the number.
func (n Number) split() *phonenumbers.PhoneNumber {
	digits := n.E164()[1:]
	for i := 1; i <= 3 && i < len(digits); i++ {
		code, _ := strconv.Atoi(digits[:i])
		if phonenumbers.GetRegionCodeForCountryCode(code) == phonenumbers.UNKNOWN_REGION {
			continue
		}
		national, _ := strconv.ParseUint(digits[i:], 10, 64)
		zeros := int32(len(digits[i:]) - len(strconv.FormatUint(national, 10)))
		return &phonenumbers.PhoneNumber{
			CountryCode: new(int32(code)), NationalNumber: &national,
			ItalianLeadingZero: new(zeros > 0), NumberOfLeadingZeros: &zeros,
		}
	}
	return nil
}

// A Display is a number as people read it, in ASCII that needs no escaping.
// It holds no pointer, so that it can be cached.
type Display struct {
	length uint8
	text   [23]byte
}

// Append appends the text.
func (d *Display) Append(dst []byte) []byte { return append(dst, d.text[:d.length]...) }

func (d Display) String() string { return string(d.Append(nil)) }

// Display spells a number as it is dialled from the region. That takes some
// microseconds, so keep the result.
func (r Region) Display(n Number) (d Display) {
	text := r.format(n.split())
	if text == "" || len(text) > len(d.text) || strings.Trim(text, "0123456789 ()+-./") != "" {
		text = n.E164()
	}
	d.length = uint8(copy(d.text[:], text))
	return d
}

func (r Region) format(parts *phonenumbers.PhoneNumber) string {
	if parts == nil {
		return ""
	}
	if int(parts.GetCountryCode()) == phonenumbers.GetCountryCodeForRegion(string(r)) {
		// The library garbles national forms that reorder digits, as Argentina's do.
		national := phonenumbers.Format(parts, phonenumbers.NATIONAL)
		if strings.HasSuffix(phonenumbers.NormalizeDigitsOnly(national), phonenumbers.GetNationalSignificantNumber(parts)) {
			return national
		}
	}
	return phonenumbers.Format(parts, phonenumbers.INTERNATIONAL)
}

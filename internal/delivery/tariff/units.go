package tariff

import "errors"

// A Weight counts nanograms, in which kilograms, pounds and ounces are all
// whole numbers, so that exactly 1 lb is within "up to 1 lb".
type Weight int64

// Units of weight.
const (
	Gram     Weight = 1e9
	Kilogram        = 1000 * Gram
	Pound    Weight = 453_592_370_000
	Ounce           = Pound / 16
)

// A Length counts micrometres.
type Length int64

// Units of length.
const (
	Millimetre Length = 1000
	Centimetre        = 10 * Millimetre
	Metre             = 100 * Centimetre
	Inch       Length = 25_400
)

// A Volume counts cubic micrometres.
type Volume int64

// Units of volume.
const (
	CubicCentimetre Volume = 1e12
	Litre                  = 1000 * CubicCentimetre
	CubicInch              = Volume(Inch * Inch * Inch)
	CubicFoot              = 1728 * CubicInch
)

// A Percent counts millionths of one per cent.
type Percent int64

const hundredPercent Percent = 100e6

var (
	errHeavy   = errors.New("is over the limit of 1,000,000 kg")
	errLong    = errors.New("is over the limit of 10,000 m")
	errBulky   = errors.New("is over the limit of 9,000 litres")
	errPercent = errors.New("is outside -10,000% to 10,000%")
)

// ParseWeight reads a decimal count of unit.
func ParseWeight(text string, unit Weight) (Weight, error) {
	n, err := parseAmount(text, int64(unit), int64(1e6*Kilogram), errHeavy)
	return Weight(n), err
}

// ParseLength reads a decimal count of unit.
func ParseLength(text string, unit Length) (Length, error) {
	n, err := parseAmount(text, int64(unit), int64(10_000*Metre), errLong)
	return Length(n), err
}

// ParseVolume reads a decimal count of unit.
func ParseVolume(text string, unit Volume) (Volume, error) {
	n, err := parseAmount(text, int64(unit), int64(9000*Litre), errBulky)
	return Volume(n), err
}

// ParsePercent reads a decimal percentage, which may be negative.
func ParsePercent(text string) (Percent, error) {
	d, err := parseDecimal(text)
	if err != nil {
		return 0, err
	}
	n, _, err := d.times(int64(hundredPercent/100), int64(100*hundredPercent))
	if err != nil {
		return 0, errPercent
	}
	return Percent(n), nil
}

// String gives the exact number of kilograms.
func (w Weight) String() string { return formatShort(int64(w), 12) }

// String gives the exact number of centimetres.
func (l Length) String() string { return formatShort(int64(l), 4) }

// String gives the exact number of litres.
func (v Volume) String() string { return formatShort(int64(v), 15) }

// String gives the exact percentage, without a sign after it.
func (p Percent) String() string { return formatShort(int64(p), 6) }

// A Divisor turns a volume into a weight: 5,000 cm³ count as 1 kg, or 139 in³
// as 1 lb. The zero Divisor makes every volume weigh nothing.
type Divisor struct {
	Volume Volume
	Per    Weight // Kilogram or Pound
}

// weigh rounds up to a nanogram, which leaves every comparison with a weight
// in the book as it would be with the exact fraction.
func (d Divisor) weigh(volume wide) Weight {
	if d.Volume == 0 {
		return 0
	}
	w, remainder := volume.times(uint64(d.Per)).divide(uint64(d.Volume))
	if remainder != 0 {
		w = w.plus(wide{lo: 1})
	}
	return Weight(w.saturate())
}

// String gives cubic centimetres a kilogram, or cubic inches a pound with
// their unit.
func (d Divisor) String() string {
	if d.Per == Pound {
		thousandths, _ := multiply(uint64(d.Volume), 1000).divide(uint64(CubicInch))
		return formatShort(thousandths.saturate(), 3) + " in³/lb"
	}
	return formatShort(int64(d.Volume), 12)
}

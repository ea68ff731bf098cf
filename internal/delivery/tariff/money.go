package tariff

import (
	"errors"
	"math"
	"slices"
	"strings"
)

// Money counts the minor unit of the book's currency: cents, or whole yen.
type Money int64

// maxMoney is below 2^53, so that JavaScript reads every price exactly.
const maxMoney Money = 1e15

// A Currency is an ISO 4217 currency.
type Currency struct {
	Code     string
	Decimals int // of its minor unit
}

// currencyCodes lists ISO 4217 codes by the decimals of their minor unit,
// with those withdrawn in recent years. The tables of x/text follow CLDR,
// which rounds several currencies as shops do, not as payments do.
var currencyCodes = map[int]string{
	0: `BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF`,
	2: `AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BRL
		BSD BTN BWP BYN BZD CAD CDF CHF CNY COP CRC CUC CUP CVE CZK DKK DOP DZD
		EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GTQ GYD HKD HNL HRK HTG HUF
		IDR ILS INR IRR JMD KES KGS KHR KPW KYD KZT LAK LBP LKR LRD LSL MAD MDL
		MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD
		PAB PEN PGK PHP PKR PLN QAR RON RSD RUB SAR SBD SCR SDG SEK SGD SHP SLE
		SLL SOS SRD SSP STN SVC SYP SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD
		UYU UZS VED VES WST XCD XCG YER ZAR ZMW ZWG ZWL`,
	3: `BHD IQD JOD KWD LYD OMR TND`,
	4: `CLF UYW`,
}

var (
	errCurrency = errors.New("is not an ISO 4217 code; write it like EUR or USD")
	errFraction = errors.New("has more decimals than the currency has; round it")
)

// ParseCurrency looks up a code, in any letter case.
func ParseCurrency(code string) (Currency, error) {
	code = strings.ToUpper(code)
	for decimals, list := range currencyCodes {
		codes := strings.Fields(list)
		if i := slices.Index(codes, code); i >= 0 {
			return Currency{codes[i], decimals}, nil
		}
	}
	return Currency{}, errCurrency
}

// Parse reads an amount in major units, such as "49.90". It may be negative.
func (c Currency) Parse(text string) (Money, error) {
	d, err := parseDecimal(text)
	if err != nil {
		return 0, err
	}
	n, exact, err := d.times(int64(math.Pow10(c.Decimals)), int64(maxMoney))
	if err == nil && !exact {
		return 0, errFraction
	}
	return Money(n), err
}

// Format writes an amount in major units, such as "49.90".
func (c Currency) Format(m Money) string { return formatFixed(int64(m), c.Decimals) }

// plusPercent returns m + p of base, rounded once, half away from zero.
func (m Money) plusPercent(p Percent, base Money) Money {
	const one = int64(hundredPercent)
	w, remainder := multiply(magnitude(int64(p)), magnitude(int64(base))).divide(uint64(one))
	whole, fraction := w.saturate(), int64(remainder)
	if (p < 0) != (base < 0) {
		whole, fraction = -whole-1, one-fraction
	}
	// The sum is now floor + fraction/one, with a fraction from 0 to one.
	floor := m + Money(whole)
	if 2*fraction > one || 2*fraction == one && floor >= 0 {
		return floor + 1
	}
	return floor
}

func magnitude(n int64) uint64 { return uint64(max(n, -n)) }

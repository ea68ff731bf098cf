package tariff

import (
	"errors"
	"math/big"
	"strconv"
	"strings"
	"testing"
)

func TestParseWeight(t *testing.T) {
	for _, c := range []struct {
		text string
		unit Weight
		want Weight
		err  error
	}{
		{"1", Pound, Pound, nil},
		{"16", Ounce, Pound, nil},
		{"0.45359237", Kilogram, Pound, nil},
		{"0.30000000000000004", Kilogram, 300 * Gram, nil},
		{"1e-3", Kilogram, Gram, nil},
		{"+.5", Kilogram, 500 * Gram, nil},
		{"-0", Kilogram, 0, nil},
		{"1000000", Kilogram, 1e6 * Kilogram, nil},
		{"1000000.001", Kilogram, 0, errHeavy},
		{"1e999", Kilogram, 0, errHeavy},
		{"-1", Kilogram, 0, errNegative},
		{"NaN", Kilogram, 0, errNotNumber},
		{"Inf", Kilogram, 0, errNotNumber},
		{"0x10", Kilogram, 0, errNotNumber},
		{"1_000", Kilogram, 0, errNotNumber},
		{"1,5", Kilogram, 0, errNotNumber},
		{".", Kilogram, 0, errNotNumber},
		{"1e", Kilogram, 0, errNotNumber},
	} {
		if got, err := ParseWeight(c.text, c.unit); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("ParseWeight(%q) = %v, %v; want %v, %v", c.text, got, err, c.want, c.err)
		}
	}
}

func TestCurrency(t *testing.T) {
	for _, c := range []struct {
		code, text string
		want       Money
		formatted  string
		err        error
	}{
		{"eur", "49.9", 4990, "49.90", nil},
		{"EUR", "-0.05", -5, "-0.05", nil},
		{"EUR", "1.1500", 115, "1.15", nil},
		{"EUR", "1.155", 0, "0.00", errFraction},
		{"EUR", "1e14", 0, "0.00", errTooLarge},
		{"JPY", "500.0", 500, "500", nil},
		{"JPY", "500.5", 0, "0", errFraction},
		{"KWD", "1.255", 1255, "1.255", nil},
		{"HUF", "990", 99000, "990.00", nil},
	} {
		currency, err := ParseCurrency(c.code)
		if err != nil {
			t.Fatal(c.code, err)
		}
		if got, err := currency.Parse(c.text); got != c.want || !errors.Is(err, c.err) || currency.Format(got) != c.formatted {
			t.Errorf("%s %s = %s, %v; want %s, %v", c.text, c.code, currency.Format(got), err, c.formatted, c.err)
		}
	}
	for _, code := range []string{"", "€", "EURO", "XYZ", "EU"} {
		if _, err := ParseCurrency(code); err == nil {
			t.Errorf("%q passed for a currency", code)
		}
	}
}

func TestFeesRoundOnceAndAwayFromZero(t *testing.T) {
	for _, c := range []struct {
		amount  Money
		percent Percent
		of      Money
		want    Money
	}{
		{0, 5e6, 250, 13},     // 12.5
		{0, -5e6, 250, -13},   // -12.5
		{0, 5e6, -250, -13},   // -12.5
		{100, -5e6, 250, 88},  // 87.5, where 100 - 13 would be 87
		{-100, 5e6, 250, -88}, // -87.5
		{-13, 5e6, 250, -1},   // -0.5
		{0, 5e6, 249, 12},
		{7, -10e6, 100, -3},
		{0, 100 * hundredPercent, maxMoney, 100 * maxMoney},
	} {
		if got := c.amount.plusPercent(c.percent, c.of); got != c.want {
			t.Errorf("%d + %v%% of %d = %d, want %d", c.amount, c.percent, c.of, got, c.want)
		}
	}
}

func FuzzDecimal(f *testing.F) {
	for _, seed := range []string{"1.5", "-0.000", "59.436962", "1e-7", "123456789012345678901234.5e-20", "0.0000000000005"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := ParseFloat(text)
		if err != nil {
			return
		}
		if want, err := strconv.ParseFloat(text, 64); err != nil || got != want {
			t.Fatalf("ParseFloat(%q) = %v; strconv gives %v, %v", text, got, want, err)
		}
		exact, ok := new(big.Rat).SetString(text)
		w, err := ParseWeight(text, Pound)
		if ok && err == nil && len(strings.TrimLeft(text, "+0.")) < 19 {
			if want := roundAway(product(exact, ratio(Pound))); int64(w) != int64(want) {
				t.Fatalf("%s lb = %d ng, want %d", text, w, want)
			}
		}
	})
}

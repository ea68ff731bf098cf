package table

import (
	"math/big"
	"regexp"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

var numberCases = []struct {
	cell string
	mark byte
	want Number
}{
	{"12", 0, Number{Plain: "12"}},
	{"-12.5", 0, Number{Plain: "-12.5", Mark: '.'}},
	{"007", 0, Number{Plain: "007"}},
	{" +3 ", 0, Number{Plain: "3"}},
	{"'42", 0, Number{Plain: "42"}},
	{".5", 0, Number{Plain: "0.5", Mark: '.'}},
	{"-,5", 0, Number{Plain: "-0.5", Mark: ','}},
	{"１２．５円", 0, Number{Plain: "12.5", Mark: '.', Unit: "円"}},
	{"5.", 0, Number{Plain: "5", Mark: '.'}},
	{"1.500,- €", 0, Number{Plain: "1500", Mark: ',', Unit: "€"}},

	{"1,500", 0, Number{Plain: "1.500", Grouped: "1500", Mark: ','}},
	{"-1.500", 0, Number{Plain: "-1.500", Grouped: "-1500", Mark: '.'}},
	{"0,500", 0, Number{Plain: "0.500", Mark: ','}},
	{"1,5", 0, Number{Plain: "1.5", Mark: ','}},
	{"1234,567", 0, Number{Plain: "1234.567", Mark: ','}},
	{"1 234,567", 0, Number{Plain: "1234.567", Mark: ','}},
	{"1,500", ',', Number{Plain: "1.500", Mark: ','}},
	{"1,500", '.', Number{Plain: "1500"}},
	{"1.500", ',', Number{Plain: "1500"}},
	{"1.500", '.', Number{Plain: "1.500", Mark: '.'}},

	{"1\u202F234\u00A0567,50", 0, Number{Plain: "1234567.50", Mark: ','}},
	{"1'234’567.50", 0, Number{Plain: "1234567.50", Mark: '.'}},
	{"1.234,50", 0, Number{Plain: "1234.50", Mark: ','}},
	{"1,234.500", 0, Number{Plain: "1234.500", Mark: '.'}},
	{"1,234,567", 0, Number{Plain: "1234567"}},
	{"1,23,45,678.9", 0, Number{Plain: "12345678.9", Mark: '.'}},

	{"−3", 0, Number{Plain: "-3"}},
	{"(3.50)", 0, Number{Plain: "-3.50", Mark: '.'}},
	{"3.50-", 0, Number{Plain: "-3.50", Mark: '.'}},
	{"-€3.50", 0, Number{Plain: "-3.50", Mark: '.', Unit: "€"}},
	{"EUR -3", 0, Number{Plain: "-3", Unit: "EUR"}},
	{"($3)", 0, Number{Plain: "-3", Unit: "$"}},
	{"$ (3)", 0, Number{Plain: "-3", Unit: "$"}},
	{"(3) €", 0, Number{Plain: "-3", Unit: "€"}},

	{"2,5\u00A0kg", 0, Number{Plain: "2.5", Mark: ',', Unit: "kg"}},
	{"15%", 0, Number{Plain: "15", Unit: "%"}},
	{"59.43°N", 0, Number{Plain: "59.43", Mark: '.', Unit: "°N"}},
	{"3EUR", 0, Number{Plain: "3", Unit: "EUR"}},
	{"Rs.5", 0, Number{Plain: "5", Unit: "Rs."}},
	{"100 руб.", 0, Number{Plain: "100", Unit: "руб."}},
	{"5000 cm3", 0, Number{Plain: "5000", Unit: "cm3"}},

	{"1.5E-3", 0, Number{Plain: "0.0015", Mark: '.'}},
	{"1,500e+2", 0, Number{Plain: "150.0", Mark: ','}},
	{"0.05e1", 0, Number{Plain: "0.5", Mark: '.'}},
	{"-2e3 kg", 0, Number{Plain: "-2000", Unit: "kg"}},
}

func TestParseNumber(t *testing.T) {
	for _, tt := range numberCases {
		if got, err := ParseNumber(tt.cell, tt.mark); got != tt.want || err != nil {
			t.Errorf("ParseNumber(%q, %q) = %+v, %v; want %+v", tt.cell, tt.mark, got, err, tt.want)
		}
	}
}

func TestParseNumberRefuses(t *testing.T) {
	for _, tt := range []struct {
		mark  byte
		words string
		cells []string
	}{
		{0, "is not a number", []string{"", "-", ".", "NaN", "#N/A", "2-4", "30x20", "1/2", "--5", "+-5", "(-5)", "(5", "5..", "..5", "$5 kg", "0x1F", "1_000"}},
		{0, "grouped unevenly", []string{"1 2", "1,2,3", "1.5,-", "12,34.5", "1.234.56", "1,234 567.5", "0,123,456", "1234,567.8", "1.5 000", "31.01.2027", "123,45,678"}},
		{0, "exponent", []string{"1e999", "1e-99999999999999999999"}},
		{'.', `decimal mark "."`, []string{"1,5", "1.234,50", "1.234.567"}},
		{',', `decimal mark ","`, []string{"1.5", "0.500", ".500"}},
	} {
		for _, cell := range tt.cells {
			_, err := ParseNumber(cell, tt.mark)
			wantRefusal(t, cell, err, tt.words)
		}
	}
}

func TestPlainNumberAllocatesNothing(t *testing.T) {
	if allocs := testing.AllocsPerRun(100, func() { _, _ = ParseNumber("12.5", 0) }); allocs != 0 {
		t.Errorf("got %v allocations", allocs)
	}
}

// However a locale spells a number, one of the readings is right, and the only
// one is right once the mark is declared.
func TestNumberRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole := strconv.FormatUint(rapid.Uint64().Draw(t, "whole"), 10)
		fraction := rapid.StringMatching(`[0-9]{0,4}`).Draw(t, "fraction")
		locale := rapid.SampledFrom([]string{".", ",", ".,", ",.", ", ", ",\u202F", ".'"}).Draw(t, "mark and grouper")
		cell, want := whole, "-"+joinDecimal(whole, fraction)
		for i := len(whole) - 3; i > 0; i -= 3 {
			cell = cell[:i] + locale[1:] + cell[i:]
		}
		if fraction != "" {
			cell += locale[:1] + fraction
		}
		affixes := rapid.SampledFrom([][2]string{{"-", ""}, {"−€", ""}, {"(", ")"}, {"", "- kg"}}).Draw(t, "affixes")
		cell = affixes[0] + cell + affixes[1]

		if got, err := ParseNumber(cell, 0); err != nil || got.Plain != want && got.Grouped != want {
			t.Fatalf("%q: got %+v, %v; want %s", cell, got, err, want)
		}
		if got, err := ParseNumber(cell, locale[0]); err != nil || got.Plain != want || got.Grouped != "" {
			t.Fatalf("%q with its mark: got %+v, %v; want %s", cell, got, err, want)
		}
	})
}

func FuzzParseNumber(f *testing.F) {
	for _, tt := range numberCases {
		f.Add(tt.cell, tt.mark)
	}
	strict := regexp.MustCompile(`^-?\d+(\.\d+)?$`)
	scientific := regexp.MustCompile(`^[+-]?\d*\.?\d+([eE][+-]?\d+)?$`)
	f.Fuzz(func(t *testing.T, cell string, choice byte) {
		mark := "\x00.,"[choice%3]
		got, err := ParseNumber(cell, mark)
		if slow, _ := spelledNumber(cell, mark); got != slow {
			t.Fatalf("%q: got %+v, but %+v the long way", cell, got, slow)
		}
		if err != nil {
			return
		}
		if !strict.MatchString(got.Plain) || got.Grouped != "" && (mark != 0 || !strict.MatchString(got.Grouped)) {
			t.Fatalf("%q: got %+v", cell, got)
		}
		if mark != ',' && scientific.MatchString(cell) {
			want, _ := new(big.Rat).SetString(cell)
			if value, _ := new(big.Rat).SetString(got.Plain); value.Cmp(want) != 0 {
				t.Fatalf("%q: got %s", cell, got.Plain)
			}
		}
	})
}

package report

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func TestNumber(t *testing.T) {
	for v, want := range map[float64]string{0: "0", 0.012345: "0.0123", 99.96: "100", 999.6: "1,000", -123456.7: "-123,457", math.Inf(1): "–"} {
		if got := Number(v); got != want {
			t.Errorf("%g: got %s, want %s", v, got, want)
		}
	}
}

func TestAxes(t *testing.T) {
	for _, tt := range []struct {
		axis   Axis
		values []float64
		want   []tick
	}{
		{Axis{}, []float64{3, 120}, []tick{{"0", 0}, {"50", 33.33}, {"100", 66.67}, {"150", 100}}},
		{Axis{Max: 12.5}, []float64{99}, []tick{{"0", 0}, {"5", 40}, {"10", 80}}},
		{Axis{Wide: true}, []float64{0, 2, 900}, []tick{{"1", 0}, {"10", 33.33}, {"100", 66.67}, {"1,000", 100}}},
		{Axis{Wide: true}, []float64{2, 30}, []tick{{"0", 0}, {"10", 33.33}, {"20", 66.67}, {"30", 100}}},
		{Axis{Ticks: []float64{1}}, []float64{0, math.NaN()}, []tick{{"1", 100}}},
	} {
		if got := tt.axis.fit(tt.values).ticks(); !slices.Equal(got, tt.want) {
			t.Errorf("%v: got %v, want %v", tt.values, got, tt.want)
		}
	}
}

func TestLinesHaveGapsAndEnds(t *testing.T) {
	line := Line{Name: "a", Dashed: true, Points: []Point{{0, 0}, {1, 10}, {2, math.NaN()}, {3, 5}, {9, 5}}}
	d := draw(Chart{X: Axis{Max: 4}, Lines: []Line{line}})
	if want := (path{"a", "c0 dashed", "M0 100L25 0M75 50", "M75 50h0"}); d.Lines[0] != want {
		t.Errorf("got %q, want %q", d.Lines[0], want)
	}
	if want := []span{{"0\na: 0", 0, 12.5}, {"1\na: 10", 12.5, 37.5}, {"3\na: 5", 50, 50}}; !slices.Equal(d.Readout, want) {
		t.Errorf("got %v, want %v", d.Readout, want)
	}
}

func TestTextStaysText(t *testing.T) {
	const odd = "\"></title><script>\x1b[2J"
	flame := Flame{Title: odd, Format: Number}
	flame.Add([]Call{{Name: odd}}, 1)
	section := Section{
		Title: odd, Text: odd, Figures: []Figure{{odd, odd}}, Notes: []Note{{odd, odd, odd, []Detail{{odd, []string{odd}, true}}}},
		Flames: []Flame{flame},
		Charts: []Chart{{Title: odd, Lines: []Line{{Name: odd, Points: []Point{{1, 1}}}}, Bands: []Band{{odd, 0, 1}}}, {}},
		Tables: []Table{{Numbers("name", "n"), [][]string{{odd, "1"}}}},
	}
	var page, text strings.Builder
	if err := (&Page{odd, odd, []Section{section}}).Write(&page); err != nil {
		t.Fatal(err)
	}
	if html := page.String(); strings.Contains(html, "<script") || strings.Contains(html, "ZgotmplZ") || !strings.Contains(html, "&lt;script&gt;") {
		t.Errorf("got %s", html)
	}
	section.Tables[0].WriteText(&text)
	section.Notes[0].WriteText(&text)
	if strings.Contains(text.String(), "\x1b") || strings.Count(text.String(), "<script>") != 3 {
		t.Errorf("got %q", text.String())
	}
}

func TestSize(t *testing.T) {
	for bytes, want := range map[float64]string{0: "0 B", 999: "999 B", 999.7: "0.976 KiB", 3 << 19: "1.5 MiB", 1 << 41: "2 TiB"} {
		if got := Size(bytes); got != want {
			t.Errorf("%g bytes are spelt %q, want %q", bytes, got, want)
		}
	}
}

func TestEmptyColumnsAreLeftOut(t *testing.T) {
	var text strings.Builder
	Table{Columns: Numbers("point", "name", "days"), Rows: [][]string{{"a", "", "2"}, {"b"}}}.WithoutEmptyColumns().WriteText(&text)
	if want := "point  days\na         2\nb\n"; text.String() != want {
		t.Errorf("got %q, want %q", &text, want)
	}
}

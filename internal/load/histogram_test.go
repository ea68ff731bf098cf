package load

import (
	"testing"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
	"pgregory.net/rapid"
)

func TestEncodingIsTheLibrarys(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var h Histogram
		digits := rapid.SampledFrom([]precision{coarse, fine}).Draw(t, "digits")
		for _, micros := range rapid.SliceOfN(rapid.Int64Range(0, 2*longestMicros), 1, 30).Draw(t, "durations") {
			h.record(time.Duration(micros)*time.Microsecond, rapid.Int64Range(1, 1<<40).Draw(t, "n"), digits)
		}
		text, err := h.MarshalText()
		if err != nil {
			t.Fatal(err)
		}
		read, err := hdr.DecodePacked(text)
		if err != nil {
			t.Fatal(err)
		}
		got, _ := read.Encode()
		if want, _ := h.counts.Encode(); string(got) != string(want) {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

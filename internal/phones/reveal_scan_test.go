package phones

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

var plainReveals = []string{
	revealBody("v", "7/42/cars", "8/43/Bikes/work"),
	" {\"items\" : [ { \"category\" : \"CARS\" ,\r\n\t\"user\" : 42 , \"item\" : 7 } ] , \"viewer\" : 1 } ",
}

func (sc *scratch) String() string {
	text := string(sc.viewer)
	for _, item := range sc.Items {
		text += fmt.Sprintf("|%s|%s|%s|%t", item.ID, item.User, item.Label, item.MayBeAnonymous)
	}
	return text
}

// scansAsItReads holds the scanner to its plain twin.
func scansAsItReads(body []byte) (scanned bool, _ error) {
	var fast, plain scratch
	anonymous := newCategories([]string{"cars"})
	scanned, err := fast.scan(body, anonymous), plain.read(body, anonymous)
	if scanned && (err != nil || fast.String() != plain.String()) {
		return true, fmt.Errorf("%q scans as %v, but reads as %v, %w", body, &fast, &plain, err)
	}
	return scanned, nil
}

func TestScanningAgreesWithReading(t *testing.T) {
	for _, body := range plainReveals {
		if scanned, err := scansAsItReads([]byte(body)); !scanned || err != nil {
			t.Errorf("%s was not scanned: %v", body, err)
		}
	}
	pieces := rapid.SampledFrom([]string{
		"", " ", ",", ":", "{", "}", "[", "]", `"`, `\`, "0", ".", "é", "\x7f", "null", `""`, `"item"`, `"items"`, `"viewer":"w",`, `"user":"9",`, `"items":[],`,
	})
	rapid.Check(t, func(t *rapid.T) {
		body := rapid.SampledFrom(plainReveals).Draw(t, "body")
		piece := pieces.Draw(t, "piece")
		cut := rapid.IntRange(0, 8).Draw(t, "cut")
		for at := range len(body) + 1 {
			if _, err := scansAsItReads([]byte(body[:at] + piece + body[min(at+cut, len(body)):])); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestCutPlainStopsAtEachByteThatIsNot(t *testing.T) {
	for b := range 256 {
		for at := range 20 {
			text := []byte(" !#[]~ !#[]~ !#[]~ !")
			text[at] = byte(b)
			want := map[bool]int{true: at, false: len(text)}[b < ' ' || b > '~' || b == '"' || b == '\\']
			if plain, _ := cutPlain(text); len(plain) != want {
				t.Fatalf("%q is cut at %d", text, len(plain))
			}
		}
	}
}

func FuzzReveal(f *testing.F) {
	for _, body := range plainReveals {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		if _, err := scansAsItReads(body); err != nil {
			t.Error(err)
		}
	})
}

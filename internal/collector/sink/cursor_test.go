package sink

import (
	"errors"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/durable"
)

func TestCursorVersion1StaysReadable(t *testing.T) {
	want := Cursor{Place{"00112233445566778899aabbccddeeff", 41}, Place{"ffeeddccbbaa99887766554433221100", 7}}
	if got, err := LoadCursor(durable.OS, "testdata/cursor-v1"); got != want || err != nil {
		t.Fatalf("got %v, %v", got, err)
	}
	for bit := range 8 * len(want.String()) {
		line := []byte(want.String())
		line[bit/8] ^= 1 << (bit % 8)
		if got, err := parseCursor(string(line)); !errors.Is(err, ErrBadCursor) {
			t.Errorf("%q: got %v, %v", line, got, err)
		}
	}
}

func FuzzCursor(f *testing.F) {
	f.Add(Cursor{Place{"a", 1}, Place{"b", 2}}.String())
	f.Fuzz(func(t *testing.T, line string) {
		if c, err := parseCursor(line); err == nil && c.String() != line || err != nil && c != (Cursor{}) {
			t.Errorf("%q: got %v, %v", line, c, err)
		}
	})
}

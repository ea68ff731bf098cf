package fastutf8

import (
	"bytes"
	"testing"
	"unicode/utf8"
)

func check(t *testing.T, b []byte) {
	dst := bytes.Repeat([]byte{'#'}, len(b)+2)
	if got := Copy(dst[1:], b); got != utf8.Valid(b) || string(dst) != "#"+string(b)+"#" {
		t.Fatalf("Copy(%q) = %t, and wrote %q", b, got, dst)
	}
}

func TestEveryPairWithEveryKindOfEnding(t *testing.T) {
	b := make([]byte, 50)
	for pair := range 1 << 16 {
		for _, ending := range []string{"", "\x80", "\xbf\x80", "\x80\x80\x80", "a\x80", "\x80\xc3\xa9"} {
			clear(b)
			b[32], b[33] = byte(pair>>8), byte(pair)
			copy(b[34:], ending)
			check(t, b)
		}
	}
}

func TestEveryPlaceInEveryLength(t *testing.T) {
	for length := range 110 {
		for at := range length {
			for _, piece := range []string{"é", "語", "🚲", "\x80", "\xc3", "\xe8\xaa", "\xf0\x9f\x9a"} {
				// The bytes around b would be faults, were they read.
				b := bytes.Repeat([]byte{0xff}, length+8)[4 : 4+length]
				clear(b)
				copy(b[at:], piece)
				check(t, b)
			}
		}
	}
}

func FuzzCopy(f *testing.F) {
	f.Add([]byte("oak table, vélo, 自転車 and 🚲, in good order"))
	f.Fuzz(check)
}

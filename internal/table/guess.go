package table

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// enoughRuns is the evidence after which the rest of a file is not examined.
const enoughRuns = 20_000

// evidence is what a file's runs of non-ASCII bytes say about its encoding.
type evidence struct {
	valid, invalid int // runs, as UTF-8
	cyrillic       int // above zero for Windows-1251, else for Windows-1252
}

// guessCharset tells UTF-8, Windows-1251 and Windows-1252 apart. It reads as
// far as it must, since the first byte that tells may be the file's last.
func guessCharset(r io.Reader) (charset, error) {
	const windowBytes = 64 << 10
	var e evidence
	in := bufio.NewReaderSize(r, windowBytes)
	for e.valid+e.invalid < enoughRuns {
		window, err := in.Peek(windowBytes)
		if errors.Is(err, io.EOF) {
			e.weigh(window)
			break
		}
		if err != nil {
			return charset{}, err
		}
		window = wholeWords(window)
		e.weigh(window)
		_, _ = in.Discard(len(window)) // cannot fail within what was peeked
	}
	return e.verdict(), nil
}

// wholeWords leaves the last word, which may be cut short, to the next window.
func wholeWords(window []byte) []byte {
	for end := len(window); end > len(window)/2; end-- {
		if c := window[end-1]; c < utf8.RuneSelf && !isASCIILetter(c) {
			return window[:end]
		}
	}
	return window
}

func (e *evidence) verdict() charset {
	switch {
	case e.invalid <= 4*e.valid: // Windows text is seldom valid UTF-8 by chance
		return utf8Charset
	case e.cyrillic > 0:
		return charset{"Windows-1251", charmap.Windows1251}
	default:
		return charset{"Windows-1252", charmap.Windows1252}
	}
}

func (e *evidence) weigh(text []byte) {
	for start := countASCII(text); start < len(text); {
		end := start
		for end < len(text) && text[end] >= utf8.RuneSelf {
			end++
		}
		switch run := text[start:end]; {
		case len(run) == 3 && string(run[1:]) == "\xA0\xBB": // French "é »" is valid by chance
		case utf8.Valid(run):
			e.valid++
		default:
			e.invalid++
			inWord := start > 0 && isASCIILetter(text[start-1]) || end < len(text) && isASCIILetter(text[end])
			e.cyrillic += cyrillicScore(run, inWord)
		}
		start = end + countASCII(text[end:])
	}
}

// cyrillicScore rests on Cyrillic words being wholly outside ASCII, while
// Western accents sit, one or two together, in a word of ASCII letters.
func cyrillicScore(run []byte, inWord bool) int {
	const (
		// Single characters that are words or signs in Windows-1252.
		westernAlone = "\xE0\xE8\xE9\xD7\xF7\xD8" // à è é × ÷ Ø
		westernSigns = "\x80\xA3\xBC\xBD\xBE"     // € £ ¼ ½ ¾
		russianSigns = "\x88\xB9"                 // € № in Windows-1251
	)
	letters, signs := 0, 0
	var letter byte
	for _, c := range run {
		switch {
		case c >= 0xC0 || c == 0xA8 || c == 0xB8 || c == 0xB3: // А to я, Ё, ё, і
			letters, letter = letters+1, c
		case strings.IndexByte(russianSigns, c) >= 0:
			signs++
		case strings.IndexByte(westernSigns, c) >= 0:
			signs--
		}
	}
	switch {
	case letters == 0:
		return 2 * signs
	case letters > 3, letters > 1 && !inWord:
		return 2 * letters
	case inWord:
		return -3
	case strings.IndexByte(westernAlone, letter) >= 0:
		return -1
	default:
		return 2
	}
}

// countASCII counts the ASCII bytes that text starts with, eight at a time.
func countASCII(text []byte) int {
	rest := text
	for len(rest) >= 8 && binary.LittleEndian.Uint64(rest)&0x8080808080808080 == 0 {
		rest = rest[8:]
	}
	for len(rest) > 0 && rest[0] < utf8.RuneSelf {
		rest = rest[1:]
	}
	return len(text) - len(rest)
}

func isASCIILetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

package table

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// A charset is the encoding of a text file.
type charset struct {
	name     string
	encoding encoding.Encoding // nil for UTF-8, which is checked and not decoded
}

var utf8Charset = charset{name: "UTF-8"}

func (c charset) decode(r io.Reader) io.Reader {
	if c.encoding == nil {
		return r
	}
	return c.encoding.NewDecoder().Reader(r)
}

// decoded reports whether all the bytes behind text belonged to the charset.
// A decoder writes U+FFFD for one that does not, but UTF-16 can also spell that.
func (c charset) decoded(text []byte) bool {
	if c.encoding == nil {
		return utf8.Valid(text)
	}
	return !bytes.Contains(text, []byte("\uFFFD")) || strings.HasPrefix(c.name, "utf-16")
}

// charset settles the encoding: by byte order mark, by label or by content.
func (f *File) charset(label string) (charset, error) {
	labelled, err := charsetByLabel(label)
	if err != nil {
		return charset{}, err
	}
	start, err := f.start()
	if err != nil {
		return charset{}, err
	}
	switch wide := detectUTF16(start); {
	case wide != nil:
		return charset{"utf-16", wide}, nil
	case bytes.HasPrefix(start, []byte(byteOrderMark)):
		return utf8Charset, nil
	case label != "":
		return labelled, nil
	}
	return guessCharset(f.rewind())
}

func charsetByLabel(label string) (charset, error) {
	enc, err := htmlindex.Get(label)
	switch {
	case label == "" || enc == unicode.UTF8:
		return utf8Charset, nil
	case err != nil || enc == encoding.Replacement:
		return charset{}, &Error{
			Problem: fmt.Sprintf("the encoding %s is unknown", quote(label)),
			Mend:    "use a name such as utf-8, windows-1250 or koi8-r",
		}
	}
	name, err := htmlindex.Name(enc)
	return charset{name, enc}, err
}

// detectUTF16 returns nil for any other text. With no byte order mark, UTF-16
// shows by its ASCII characters, whose zero bytes all fall on one side.
func detectUTF16(start []byte) encoding.Encoding {
	var zeros [2]int
	for i, c := range start {
		if c == 0 {
			zeros[i%2]++
		}
	}
	shows := func(side int, newline string) bool {
		return zeros[side] > len(start)/64 && zeros[side] > 4*zeros[1-side] &&
			(bytes.Contains(start, []byte(newline)) || !bytes.Contains(start, []byte("\n")))
	}
	littleEndian := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	switch {
	case bytes.HasPrefix(start, []byte("\xFF\xFE")), bytes.HasPrefix(start, []byte("\xFE\xFF")):
		return littleEndian // the mark overrides the order
	case shows(1, "\n\x00"):
		return littleEndian
	case shows(0, "\x00\n"):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

package phones

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
)

// categories are those whose listings may be anonymous. They ignore letter case
// and outer spaces, since to miss "Cars" would be to show a real number.
type categories map[string]bool

func newCategories(names []string) categories {
	c := categories{}
	for _, name := range names {
		c[string(appendFolded(nil, []byte(name)))] = true
	}
	return c
}

func (c categories) has(name []byte) bool {
	for _, b := range name {
		if b <= ' ' || b >= utf8.RuneSelf || 'A' <= b && b <= 'Z' {
			return c[string(appendFolded(make([]byte, 0, 2*lookup.MaxID), name))]
		}
	}
	return c[string(name)]
}

func appendFolded(dst, name []byte) []byte {
	for name = bytes.TrimSpace(name); len(name) > 0; {
		r, size := utf8.DecodeRune(name)
		dst, name = utf8.AppendRune(dst, unicode.ToLower(r)), name[size:]
	}
	return dst
}

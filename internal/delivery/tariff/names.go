package tariff

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Any stands for every area in a route, and for every tariff in a fee.
const Any = "*"

// fold returns the key under which all spellings of a name meet: in any letter
// case, with accents composed or not, and with no-break spaces or wide letters.
func fold(name string) string {
	name = strings.TrimSpace(name)
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf {
			return norm.NFKC.String(cases.Fold().String(norm.NFKC.String(name)))
		}
	}
	return strings.ToLower(name)
}

// A name is one that ignores letter case.
type name struct {
	key  string // folded
	text string // as replies spell it
}

// spell notes one more spelling. The greatest wins, so that the choice does
// not depend on the order of the rows.
func (n *name) spell(text string) {
	if text = strings.TrimSpace(text); text > n.text {
		n.text = strings.Clone(text)
	}
}

func newName(text string) name {
	n := name{key: strings.Clone(fold(text))}
	n.spell(text)
	return n
}

// A Filter is a list of names, separated by commas. An empty one allows all.
// It is bytes so that a request can fill it without allocating.
type Filter []byte

func (f Filter) allows(name string) bool {
	for rest := []byte(f); len(rest) > 0; {
		var item []byte
		item, rest, _ = bytes.Cut(rest, []byte{','})
		if name != "" && bytes.EqualFold(bytes.TrimSpace(item), []byte(name)) {
			return true
		}
	}
	return len(f) == 0
}

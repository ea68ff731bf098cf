package record

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// An enum names integers. The tags of a union are one too.
type enum struct {
	name    string
	kind    Kind
	members []member // in order of bits
	byName  map[string]*member
	flags   bool
	allBits uint64
}

type member struct {
	name string
	bits uint64
	typ  *typ // in a union, but for NONE
}

// member returns the one with this value, or nil.
func (e *enum) member(bits uint64) *member {
	if bits < uint64(len(e.members)) && e.members[bits].bits == bits {
		return &e.members[bits]
	}
	i, found := slices.BinarySearchFunc(e.members, bits, func(m member, bits uint64) int { return cmp.Compare(m.bits, bits) })
	if !found {
		return nil
	}
	return &e.members[i]
}

// typeOf returns what a union holds under this tag: nil for NONE, and for a tag
// of a later schema.
func (e *enum) typeOf(tag uint8) *typ {
	if m := e.member(uint64(tag)); m != nil {
		return m.typ
	}
	return nil
}

// parse reads a name, or for flags any number of them with spaces between.
func (e *enum) parse(text string) (bits uint64, err error) {
	if m := e.named(text); m != nil {
		return m.bits, nil
	}
	if !e.flags {
		return 0, e.unknown(text)
	}
	for name := range strings.FieldsSeq(text) {
		m := e.named(name)
		if m == nil {
			return 0, e.unknown(name)
		}
		bits |= m.bits
	}
	return bits, nil
}

// named takes Used, Condition.Used and shop.Condition.Used alike.
func (e *enum) named(name string) *member {
	dot := strings.LastIndexByte(name, '.')
	if dot >= 0 {
		rest, ours := strings.CutSuffix(e.name, name[:dot])
		if !ours || rest != "" && !strings.HasSuffix(rest, ".") {
			return nil
		}
	}
	return e.byName[name[dot+1:]]
}

func (e *enum) unknown(name string) error {
	const most = 12
	var names []string
	for _, m := range e.members[:min(most, len(e.members))] {
		names = append(names, m.name)
	}
	if len(e.members) > most {
		names = append(names, "and more")
	}
	return fmt.Errorf("%s is not in %s, which has %s", excerpt(name), e.name, strings.Join(names, ", "))
}

// longestText returns the most that a value's names take in JSON.
func (e *enum) longestText() (n int) {
	for _, m := range e.members {
		if e.flags {
			n += len(m.name) + 1
		}
		n = max(n, len(m.name))
	}
	return n
}

// nameOf returns "" for a value that has no name.
func (e *enum) nameOf(bits uint64) string {
	if m := e.member(bits); m != nil {
		return m.name
	}
	return ""
}

// memberFor returns the first member of a union that holds t, or NONE if t is nil.
func (e *enum) memberFor(t *Table) *member {
	for i, m := range e.members {
		if t == nil || m.typ != nil && m.typ.table == t {
			return &e.members[i]
		}
	}
	return nil
}

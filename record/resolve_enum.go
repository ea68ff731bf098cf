package record

import (
	"cmp"
	"slices"

	"github.com/evenkeel-go/evenkeel/record/internal/syntax"
)

func (resolver) defineEnum(d *definition) error {
	if d.Base == nil || !kindNamed(d.Base.Name).isInteger() {
		return d.Errorf("enum %s needs an integer type after its name, such as \": ubyte\"", d.Name)
	}
	e := d.enum
	e.kind, e.flags = kindNamed(d.Base.Name), d.Attributes.Has("bit_flags")
	if len(d.Entries) == 0 {
		d.Entries = []syntax.Entry{{Pos: d.Pos, Name: "NONE"}}
	}
	if err := e.number(d.Entries); err != nil {
		return err
	}
	d.typ = e.scalarType()
	return nil
}

func (r resolver) defineUnion(d *definition) error {
	if d.Base != nil && kindNamed(d.Base.Name) != KindUint8 {
		return d.Base.Errorf("an underlying type for a union is not supported: its tag is a ubyte")
	}
	e := d.enum
	e.kind = KindUint8
	if err := e.number(append([]syntax.Entry{{Pos: d.Pos, Name: "NONE"}}, d.Entries...)); err != nil {
		return err
	}
	for _, entry := range d.Entries {
		t, err := r.typeOf(entry.Type, d)
		if err != nil {
			return err
		}
		if t.table == nil && t.kind != KindString {
			return entry.Errorf("a union holds only tables, structs and strings")
		}
		e.byName[entry.Name].typ = &t
	}
	d.typ = plainType(KindUnion)
	d.enum = e
	return nil
}

func (e *enum) scalarType() typ {
	t := plainType(e.kind)
	t.enum, t.weight = e, max(t.weight, textWeight(e.longestText()))
	return t
}

// number gives each entry its value, and makes them the members.
func (e *enum) number(entries []syntax.Entry) error {
	names, values := map[string]bool{}, map[uint64]string{}
	var n uint64
	for i, entry := range entries {
		switch {
		case entry.Value != nil:
			var err error
			if n, err = parseInteger(e.kind, entry.Value.Text); err != nil {
				return entry.Value.Errorf("%s: %w", entry.Name, err)
			}
		case i > 0 && n == e.kind.maxBits():
			return entry.Errorf("%s overflows %s", entry.Name, e.kind)
		case i > 0:
			n = (n + 1) & e.kind.mask()
		}
		bits := n
		if e.flags {
			if bits = 1 << n; bits == 0 || bits > e.kind.maxBits() {
				return entry.Errorf("%s is bit %d, which %s lacks: with bit_flags, a value is the number of a bit", entry.Name, n, e.kind)
			}
		}
		if names[entry.Name] {
			return entry.Errorf("%s has %s twice", e.name, entry.Name)
		}
		if other, taken := values[bits]; taken {
			return entry.Errorf("%s has the same value as %s", entry.Name, other)
		}
		names[entry.Name], values[bits] = true, entry.Name
		e.members = append(e.members, member{name: entry.Name, bits: bits})
	}
	e.index()
	return nil
}

func (e *enum) index() {
	slices.SortFunc(e.members, func(a, b member) int { return cmp.Compare(a.bits, b.bits) })
	for i, m := range e.members {
		e.byName[m.name] = &e.members[i]
		e.allBits |= m.bits
	}
}

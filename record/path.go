package record

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A path leads from a table to a value in it, such as seller.name, photos[0].url
// or payment.Card.last4.
type path struct {
	text  string
	table *Table
	steps []step
	leaf  *typ
	owner *Table // of the last step's field
}

// A step takes a field, then perhaps an element, then perhaps a union's member.
type step struct {
	field  *field
	index  int // -1 for none
	member *member
}

func (s step) isWholeField() bool { return s.index < 0 && s.member == nil }

func (p *path) last() step { return p.steps[len(p.steps)-1] }

// parsePath leaves in the last step a member of a vector of unions that has no
// index, as in parts.Note. The leaf is then the vector.
func parsePath(t *Table, text string) (*path, error) {
	if t == nil {
		return nil, errNoTable
	}
	p := &path{text: text, table: t, leaf: &typ{kind: KindTable, table: t}}
	for part := range strings.SplitSeq(text, ".") {
		if err := p.extend(part); err != nil {
			return nil, p.wrap(err)
		}
	}
	return p, nil
}

// wrap says which path a fault is in.
func (p *path) wrap(err error) error {
	return fmt.Errorf("field %s of %s: %w", excerpt(p.text), p.table.name, err)
}

func (p *path) extend(part string) error {
	if p.leaf.element().kind == KindUnion && p.last().member == nil {
		return p.choose(part)
	}
	if p.leaf.kind.isSequence() {
		return fmt.Errorf("%[1]s has many elements; pick one, as in %[1]s[0]", p.last().field.name)
	}
	if p.leaf.table == nil {
		return fmt.Errorf("%s is %s, which has no fields", p.last().field.name, p.leaf)
	}
	name, index, indexed := strings.Cut(part, "[")
	f := p.leaf.table.byName[name]
	switch {
	case f == nil:
		return p.leaf.table.noField(name)
	case f.deprecated:
		return fmt.Errorf("%s is deprecated", name)
	}
	s := step{field: f, index: -1}
	p.owner = p.leaf.table
	if p.leaf = &f.typ; indexed {
		digits, closed := strings.CutSuffix(index, "]")
		i, err := strconv.ParseUint(digits, 10, 31)
		switch {
		case !f.kind.isSequence():
			return fmt.Errorf("%s is %s, which has no elements", name, p.leaf)
		case err != nil || !closed:
			return errors.New("an index is a whole number in brackets")
		case f.kind == KindArray && int(i) >= f.length:
			return fmt.Errorf("%s has only %d elements", name, f.length)
		}
		s.index, p.leaf = int(i), f.elem
	}
	p.steps = append(p.steps, s)
	return nil
}

func (p *path) choose(name string) error {
	union := p.leaf.element().enum
	m := union.byName[name]
	switch {
	case m == nil:
		return union.unknown(name)
	case m.typ == nil:
		return errors.New("NONE holds nothing")
	case p.leaf.kind == KindUnion:
		p.leaf = m.typ
	}
	p.steps[len(p.steps)-1].member = m
	return nil
}

func (t *Table) noField(name string) error {
	loose := func(s string) string { return strings.ToLower(strings.ReplaceAll(s, "_", "")) }
	for _, f := range t.fields {
		if len(name) < 2*len(f.name) && loose(f.name) == loose(name) {
			return fmt.Errorf("%s is %w; %s has %q", excerpt(name), ErrUnknown, t.name, f.name)
		}
	}
	return fmt.Errorf("%s is %w: %s has no such field", excerpt(name), ErrUnknown, t.name)
}

// find returns the path's value, which is not stored if r is another table's.
func (p *path) find(r Record) (v value) {
	if p == nil || r.table != p.table {
		return value{}
	}
	for i, s := range p.steps {
		if i > 0 {
			r = v.record()
		}
		if v = r.field(s.field); s.index >= 0 {
			v = v.index(s.index)
		}
		if s.member != nil && (s.index >= 0 || s.field.kind == KindUnion) {
			v = v.only(s.member)
		}
		if v.typ == nil {
			break
		}
	}
	return v
}

// only returns what a union holds if that is the member m, or if m is nil. Each
// member has a typ of its own, even where two hold the same table.
func (v value) only(m *member) value {
	if m != nil && v.typ != m.typ {
		return value{}
	}
	return v
}

// Get returns a field by its path, for code that is not hot. It resolves the path
// at each call, and allocates.
//
// A scalar or an enum comes as the Go type of its kind, a table or a struct as a
// Record, and a union as its member. A vector or an array is a []any, but a vector
// of ubyte is a []byte. What is not stored is its default, or nil if it has none.
func (r Record) Get(path string) (any, error) {
	if r.table == nil {
		return nil, errors.New("the zero Record has no fields")
	}
	p, err := parsePath(r.table, path)
	if err != nil {
		return nil, err
	}
	v := p.find(r)
	if v.typ == nil && p.last().isWholeField() {
		return p.last().field.defaultValue(), nil
	}
	return v.box(p.last().member), nil
}

func (v value) box(only *member) any {
	switch {
	case v.typ == nil:
		return nil
	case v.typ.kind.isScalar():
		return boxScalar(v.typ.kind, v.bits())
	case v.typ.kind == KindString:
		return v.text()
	case v.typ.table != nil:
		return v.record()
	case v.typ.kind == KindVector && v.typ.elem.kind == KindUint8:
		return borrowBytes(v.text())
	}
	elements := make([]any, v.len())
	for i := range elements {
		elements[i] = v.index(i).only(only).box(nil)
	}
	return elements
}

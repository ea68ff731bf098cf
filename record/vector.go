package record

import (
	"errors"
	"fmt"
	"iter"
)

// A VectorHandle reads and writes the elements of a vector, or of a struct's array,
// each as a T. What is said of [Handle] holds for it too.
type VectorHandle[T Value] struct {
	path   *path
	member *member // of a vector of unions, if the path names one
	form   form
}

// Vector returns a handle for the vector or array that path names.
//
// A vector of unions gives each element as a Record. With a member's name after
// it, as in "parts.Note", elements of other members read as the zero value, and
// those that are written are of that member.
func Vector[T Value](t *Table, path string) (VectorHandle[T], error) {
	p, err := parsePath(t, path)
	if err != nil {
		return VectorHandle[T]{}, err
	}
	if !p.leaf.kind.isSequence() {
		return VectorHandle[T]{}, p.wrap(fmt.Errorf("it is %s, so use record.Field", p.leaf))
	}
	h, elem := VectorHandle[T]{path: p, member: p.last().member}, p.leaf.elem
	if h.member != nil {
		elem = h.member.typ
	}
	if h.form, err = formOf[T](elem); err != nil {
		return VectorHandle[T]{}, p.wrap(fmt.Errorf("an element: %w", err))
	}
	return h, nil
}

// Has tells an empty vector from one that is not stored.
func (h VectorHandle[T]) Has(r Record) bool { return h.path.find(r).typ != nil }

// Len returns the number of elements.
func (h VectorHandle[T]) Len(r Record) int { return h.path.find(r).len() }

// At returns element i, or the zero value if there is none.
func (h VectorHandle[T]) At(r Record, i int) T { return h.at(h.path.find(r), i) }

// All yields each index and element.
func (h VectorHandle[T]) All(r Record) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		vector := h.path.find(r)
		for i := range vector.len() {
			if !yield(i, h.at(vector, i)) {
				return
			}
		}
	}
}

func (h VectorHandle[T]) at(vector value, i int) (zero T) {
	v := vector.index(i).only(h.member)
	if v.typ == nil {
		return zero
	}
	return read[T](h.form, v)
}

// Set replaces the elements with copies of values. An array takes exactly as many
// as its length.
func (h VectorHandle[T]) Set(b *Builder, values []T) {
	to, ok := b.reach(h.path)
	switch {
	case !ok:
		return
	case to.typ.kind == KindVector:
		b.note(h.path, b.renew(to, len(values)))
	case len(values) != to.typ.length:
		b.note(h.path, errArrayLength(to.typ, len(values)))
	}
	for i := 0; i < len(values) && b.err == nil; i++ {
		if err := write(h.form, b.draft, h.inMember(b, b.element(to, i)), values[i]); err != nil {
			b.note(h.path, inElement(i, err))
		}
	}
}

// Append adds a copy of v to a vector.
func (h VectorHandle[T]) Append(b *Builder, v T) {
	if to, i, ok := h.push(b); ok {
		if err := write(h.form, b.draft, to, v); err != nil {
			b.note(h.path, inElement(i, err))
		}
	}
}

// Add appends a table or a struct, whose fields fill sets with handles of that table
// or struct. The builder that fill is given serves only until it returns.
func (h VectorHandle[T]) Add(b *Builder, fill func(*Builder)) {
	to, i, ok := h.push(b)
	if !ok {
		return
	}
	if to.typ.table == nil {
		b.note(h.path, fmt.Errorf("an element is %s, and Add takes a table, a struct, or such a member of a union", to.typ))
		return
	}
	if err := b.fill(to, fill); err != nil {
		b.note(h.path, inElement(i, err))
	}
	if to.typ.kind != KindStruct || h.member != nil {
		return
	}
	// A struct lies in its vector, which has moved if fill made that grow.
	if vector, ok := b.reach(h.path); ok && i < b.len(vector) {
		copy(b.bytes[b.element(vector, i).at:], b.bytes[to.at:][:to.typ.size])
	} else if ok {
		b.note(h.path, inElement(i, errors.New("it was removed while Add was filling it")))
	}
}

// Clear leaves a table's vector out of the record.
func (h VectorHandle[T]) Clear(b *Builder) { b.clear(h.path) }

func (h VectorHandle[T]) push(b *Builder) (to place, index int, ok bool) {
	vector, ok := b.reach(h.path)
	if !ok {
		return to, 0, false
	}
	index, err := b.len(vector), errFixedLength
	if vector.typ.kind == KindVector {
		to, err = b.push(vector)
	}
	if b.note(h.path, err); err != nil {
		return to, 0, false
	}
	return h.inMember(b, to), index, true
}

func (h VectorHandle[T]) inMember(b *Builder, elem place) place {
	if h.member != nil {
		return b.choose(elem, h.member)
	}
	return elem
}

var errFixedLength = errors.New("an array has a fixed length, so use Set")

func errArrayLength(array *typ, found int) error {
	return fmt.Errorf("want %d elements, found %d", array.length, found)
}

// fill lends f a builder for the table or struct at a place, in the same draft.
func (b *Builder) fill(to place, f func(*Builder)) error {
	last := b
	for last.inner != nil && last.inner.table != nil { // f may call Add on an outer builder
		last = last.inner
	}
	if last.inner == nil {
		last.inner = &Builder{draft: b.draft}
	}
	inner := last.inner
	inner.table, inner.node, inner.err = to.typ.table, b.open(to), nil
	b.filling++
	defer func() { inner.table, b.filling = nil, b.filling-1 }()
	f(inner)
	return inner.err
}

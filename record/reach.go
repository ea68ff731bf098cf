package record

import (
	"errors"
	"fmt"
)

var (
	errZeroHandle = errors.New("a zero handle was used: record.Field or record.Vector failed, or was never called")
	errTag        = errors.New("a union's type follows from its value, so set that")
)

// admits reports whether a path can be written, and else keeps the fault.
func (b *Builder) admits(p *path) bool {
	switch {
	case b.err != nil:
	case p == nil:
		b.err = errZeroHandle
	case b.table == nil:
		b.err = errors.New("the builder is not from NewBuilder, or its call of Add has returned")
	case p.table != b.table:
		b.note(p, fmt.Errorf("the handle is of another table: %w", errOtherTable(p.table, b.table)))
	case p.last().field.isTag:
		b.note(p, errTag)
	case !b.fits(0):
		b.note(p, errTooLarge)
	}
	return b.err == nil
}

// note keeps the first fault.
func (b *Builder) note(p *path, err error) {
	if err != nil && b.err == nil {
		b.err = inField(p.text, err)
	}
}

// reach returns the place of a path's value, and makes all that leads to it.
func (b *Builder) reach(p *path) (to place, ok bool) {
	if !b.admits(p) {
		return to, false
	}
	table, node := b.table, b.node
	for i, s := range p.steps {
		if i > 0 {
			table, node = to.typ.table, b.open(to)
		}
		if to = b.enter(table, node, s.field); s.index >= 0 {
			if n := b.len(to); s.index >= n {
				b.note(p, fmt.Errorf("%s has only %d elements", s.field.name, n))
				return to, false
			}
			to = b.element(to, s.index)
		}
		if s.member != nil && to.typ.kind == KindUnion {
			to = b.choose(to, s.member)
		}
	}
	return to, true
}

// clear unsets a path's field, and makes nothing on the way.
func (b *Builder) clear(p *path) {
	if !b.admits(p) {
		return
	}
	last := p.last()
	if last.index >= 0 || p.owner.isStruct {
		b.note(p, errors.New("an element or a struct's field is always stored, and cannot be cleared"))
		return
	}
	node := b.node
	for i, s := range p.steps {
		to, found := b.peek(node, s)
		switch {
		case !found:
			return
		case i < len(p.steps)-1:
			node = b.open(to)
		}
	}
	if b.unset(node, last.field); last.field.tag != nil {
		b.unset(node, last.field.tag)
	}
}

// peek takes a step from a table's node, if what it leads to is set.
func (d *draft) peek(node int, s step) (place, bool) {
	if !d.isSet(node, s.field) {
		return place{}, false
	}
	to := place{typ: &s.field.typ, at: node + s.field.slot}
	if s.field.tag != nil {
		to.tag = node + s.field.tag.slot
	}
	if s.index >= 0 {
		if s.index >= d.len(to) {
			return to, false
		}
		to = d.element(to, s.index)
	}
	if s.member == nil || to.typ.kind != KindUnion {
		return to, true
	}
	if uint64(d.bytes[to.tag]) != s.member.bits {
		return to, false
	}
	return d.choose(to, s.member), true
}

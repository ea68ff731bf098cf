package record

import "fmt"

// putRecord replaces the table, struct or union at a place with a copy of r.
func (d *draft) putRecord(p place, r Record) error {
	if p.typ.kind == KindUnion {
		m := p.typ.enum.memberFor(r.table)
		if m == nil {
			return fmt.Errorf("%s is not a member of this schema's %s", r.table.name, p.typ)
		}
		if d.bytes[p.tag] = uint8(m.bits); m.typ == nil {
			return nil
		}
		p = d.box(p, m.typ)
	}
	switch r.table {
	case nil:
		clear(d.bytes[p.at:][:p.typ.slotSize])
		d.open(p)
		return nil
	case p.typ.table:
		return d.copyValue(p, value{data: r.data, typ: p.typ, pos: r.pos})
	}
	return errOtherTable(r.table, p.typ.table)
}

// copyValue replaces what is at a place, but for the tags of a union.
func (d *draft) copyValue(p place, v value) error {
	if p.typ.kind == KindUnion {
		p = d.box(p, v.typ)
	}
	switch v.typ.kind {
	case KindString:
		return d.putText(p.at, v.text())
	case KindTable:
		node := d.newNode(v.typ.table)
		d.setRef(p.at, ref{start: node})
		return d.copyTable(node, v.record())
	case KindVector:
		return d.copyVector(place{typ: p.typ, at: p.at}, v)
	}
	copy(d.bytes[p.at:], v.inline())
	return nil
}

func (d *draft) copyTable(node int, r Record) error {
	if !d.fits(0) {
		return errTooLarge
	}
	if r.hasUnknownFields() {
		d.bytes[node] = 1
	}
	fields := r.span()
	for i := range fields {
		f := &fields[i]
		if v := r.field(f); v.typ != nil {
			if err := d.copyValue(d.enter(r.table, node, f), v); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *draft) copyVector(p place, v value) error {
	n, elem := v.len(), v.typ.elem
	if err := d.renew(p, n); err != nil {
		return err
	}
	if elem.kind.isInline() {
		copy(d.bytes[d.ref(p.at).start:], v.data[v.pos+offsetSize:][:n*elem.size])
		return nil
	}
	for i := range n {
		if e := v.index(i); e.typ != nil {
			if err := d.copyValue(d.element(p, i), e); err != nil {
				return err
			}
		}
	}
	return nil
}

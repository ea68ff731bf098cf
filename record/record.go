package record

// A Record is a table or a struct in a buffer that [Table.Open] has accepted. It
// borrows that buffer, and is cheap to copy. The zero Record has no fields.
type Record struct {
	data        view
	table       *Table
	pos, vtable uint32
}

// Table returns the record's table or struct, which tells the members of a union
// apart. It is nil for the zero Record.
func (r Record) Table() *Table { return r.table }

// locate returns where a table keeps the field with this vtable entry, or 0.
func (r Record) locate(entry int) int {
	if vtable := int(r.vtable); entry < r.data.u16(vtable) {
		if offset := r.data.u16(vtable + entry); offset != 0 {
			return int(r.pos) + offset
		}
	}
	return 0
}

// field returns one of the record's own fields.
func (r Record) field(f *field) value {
	if r.table.isStruct {
		return value{data: r.data, typ: &f.typ, pos: r.pos + uint32(f.offset)}
	}
	at := r.locate(f.offset)
	switch {
	case at == 0:
		return value{}
	case f.tag == nil:
		return valueAt(r.data, &f.typ, at)
	}
	tag := r.locate(f.tag.offset)
	switch {
	case tag == 0:
		return value{}
	case f.kind == KindUnion:
		return memberAt(r.data, f.enum, tag, at)
	}
	v := valueAt(r.data, &f.typ, at)
	v.tags = uint32(r.data.follow(tag) + offsetSize)
	return v
}

// span returns the fields up to the last that can be stored, or that is the key. So
// a nearly empty record of a wide table is quick to walk.
func (r Record) span() []field {
	t := r.table
	if t.isStruct {
		return t.fields
	}
	n := (r.data.u16(int(r.vtable)) - vtableHeader) / 2
	if t.key != nil {
		n = max(n, t.key.id+1)
	}
	return t.fields[:min(n, len(t.fields))]
}

// hasUnknownFields reports whether a table stores a field past its schema's last.
func (r Record) hasUnknownFields() bool {
	for entry := vtableHeader + 2*len(r.table.fields); entry < r.data.u16(int(r.vtable)); entry += 2 {
		if r.locate(entry) != 0 {
			return true
		}
	}
	return false
}

// A value is anything in a verified buffer, with offsets followed and unions
// resolved to their members. One that is not stored has a nil typ.
type value struct {
	data view
	typ  *typ
	pos  uint32
	tags uint32 // of a vector of unions
}

// valueAt returns what a table or a vector holds at a place.
func valueAt(data view, t *typ, at int) value {
	if !t.kind.isInline() {
		at = data.follow(at)
	}
	return value{data: data, typ: t, pos: uint32(at)}
}

// memberAt follows an offset even to a struct.
func memberAt(data view, union *enum, tag, at int) value {
	t := union.typeOf(data[tag])
	if t == nil {
		return value{}
	}
	return value{data: data, typ: t, pos: uint32(data.follow(at))}
}

func (v value) bits() uint64 {
	bits := v.data.bits(int(v.pos), v.typ.size)
	if v.typ.kind == KindBool {
		return min(bits, 1)
	}
	return bits
}

func (v value) text() string { return v.data.text(int(v.pos)) }

// inline returns the bytes of a scalar, a struct or an array.
func (v value) inline() string { return string(v.data[v.pos:][:v.typ.size]) }

// record returns the zero Record for anything but a table or a struct.
func (v value) record() Record {
	if v.typ == nil || v.typ.table == nil {
		return Record{}
	}
	if v.typ.kind == KindStruct {
		return Record{data: v.data, table: v.typ.table, pos: v.pos}
	}
	return tableAt(v.data, v.typ.table, v.pos)
}

func tableAt(data view, t *Table, pos uint32) Record {
	return Record{data: data, table: t, pos: pos, vtable: pos - data.u32(int(pos))}
}

// len returns the number of a vector's or an array's elements.
func (v value) len() int {
	switch {
	case v.typ == nil:
		return 0
	case v.typ.kind == KindArray:
		return v.typ.length
	}
	return int(v.data.u32(int(v.pos)))
}

// index returns an element, which is not stored if i is out of range.
func (v value) index(i int) value {
	if uint(i) >= uint(v.len()) {
		return value{}
	}
	elem := v.typ.elem
	at := int(v.pos) + i*elem.size
	if v.typ.kind == KindVector {
		at += offsetSize
	}
	if elem.kind == KindUnion {
		return memberAt(v.data, elem.enum, int(v.tags)+i, at)
	}
	return valueAt(v.data, elem, at)
}

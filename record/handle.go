package record

// A Handle reads and writes one field as a T. It is safe for concurrent use, and
// allocates nothing.
//
// It belongs to the [Table] that it was made from. On a record of any other, even
// from a second parse of the same file, it reads the zero value, and with another
// table's builder it makes Finish fail. The zero Handle does so always.
type Handle[T Value] struct{ a *accessor[T] }

type accessor[T Value] struct {
	shortcut
	form     form
	fallback T // for a value that is not stored
	*path
}

// A shortcut stands in for a path to a scalar or a string that lies in the table
// itself, or in one of its structs.
type shortcut struct {
	direct *Table // for any other path, a table that no record has
	entry  int    // in the vtable
	offset int    // in the struct
	mark   int    // in a draft's node, of the byte that says the field is set
	slot   int
	isBool bool
}

var nobody = new(Table)

// Field returns a handle for the field that path names, such as "price",
// "seller.name" or "photos[0].url". After a union comes the name of a member, as in
// "payment.Card.last4", and "payment_type" tells which member it holds.
//
// [Value] says which T suits which field.
func Field[T Value](t *Table, path string) (Handle[T], error) {
	p, err := parsePath(t, path)
	if err != nil {
		return Handle[T]{}, err
	}
	f, err := formOf[T](p.leaf)
	if err != nil {
		return Handle[T]{}, p.wrap(err)
	}
	a := &accessor[T]{shortcut: shortcutFor(p, f), form: f, path: p}
	if p.last().isWholeField() {
		a.fallback = defaultOf[T](f, p.last().field)
	}
	return Handle[T]{a}, nil
}

func shortcutFor(p *path, f form) shortcut {
	first := p.steps[0].field
	if p.table.isStruct || first.isTag || f != asScalar && f != asString || !first.kind.isInline() && first.kind != KindString {
		return shortcut{direct: nobody}
	}
	offset := -first.offset
	for _, s := range p.steps {
		offset += s.field.offset + max(s.index, 0)*s.field.element().size
	}
	return shortcut{
		direct: p.table, entry: first.offset, offset: offset,
		mark: first.mark, slot: first.slot + offset, isBool: p.leaf.kind == KindBool,
	}
}

// Get returns the field's value, or its default if it is not stored. A string, a
// []byte or a Record borrows the record's buffer.
func (h Handle[T]) Get(r Record) T {
	a := h.a
	if a == nil || a.direct != r.table {
		return a.getByPath(r)
	}
	at := r.locate(a.entry)
	if at == 0 {
		return a.fallback
	}
	if sizeOf[T]() == sizeOf[string]() && a.form == asString {
		return cast[T](r.data.text(r.data.follow(at)))
	}
	switch at += a.offset; {
	case sizeOf[T]() == 8:
		return cast[T](r.data.u64(at))
	case sizeOf[T]() == 4:
		return cast[T](r.data.u32(at))
	case sizeOf[T]() == 2:
		return cast[T](uint16(r.data.u16(at)))
	case a.isBool:
		return cast[T](r.data[at] != 0)
	}
	return cast[T](r.data[at])
}

func (a *accessor[T]) getByPath(r Record) (zero T) {
	if a == nil || a.table != r.table {
		return zero
	}
	v := a.find(r)
	if v.typ == nil {
		return a.fallback
	}
	return read[T](a.form, v)
}

// route returns nil for the zero handle.
func (a *accessor[T]) route() *path {
	if a == nil {
		return nil
	}
	return a.path
}

// Has reports whether the field is stored. That tells an optional scalar's zero
// from its null; other scalars are, as a rule, not stored when they are the default.
func (h Handle[T]) Has(r Record) bool { return h.a.route().find(r).typ != nil }

// Set gives the field a copy of v, and makes any table, struct or member of a union
// on the way to it. A string must be UTF-8. The zero Record makes an empty table
// or struct, and a union NONE.
func (h Handle[T]) Set(b *Builder, v T) {
	a := h.a
	if a == nil || a.direct != b.table {
		a.setByPath(b, v)
		return
	}
	d := b.draft
	node := unchecked(d.bytes).from(b.node)
	switch node.put8(a.mark, 1); {
	case sizeOf[T]() == sizeOf[string]() && (sizeOf[T]() > 8 || a.form == asString):
		// This is putText, for a draft that has room.
		text := cast[string](v)
		start, end := len(d.bytes), len(d.bytes)+textRoom(len(text))
		if uint(end) > uint(cap(d.bytes)) || end > maxDraft {
			a.setByPath(b, v)
			return
		}
		d.bytes = d.bytes[:end]
		node.put64(a.slot, uint64(start+offsetSize)|uint64(len(text))<<32)
		unchecked(d.bytes).putText(start, end, text)
	case sizeOf[T]() == 8:
		node.put64(a.slot, cast[uint64](v))
	case sizeOf[T]() == 4:
		node.put32(a.slot, cast[uint32](v))
	case sizeOf[T]() == 2:
		node.put16(a.slot, cast[uint16](v))
	default:
		node.put8(a.slot, cast[uint8](v))
	}
}

func (a *accessor[T]) setByPath(b *Builder, v T) {
	if to, ok := b.reach(a.route()); ok {
		b.note(a.path, write(a.form, b.draft, to, v))
	}
}

// Clear leaves a table's field out of the record.
func (h Handle[T]) Clear(b *Builder) { b.clear(h.a.route()) }

package record

import (
	"errors"
	"fmt"
)

var (
	errOutside = errors.New("it lies outside the buffer, which is cut short or damaged")
	errVTable  = errors.New("the table's vtable is damaged")
	errString  = errors.New("the string has no NUL after it")
	errTags    = errors.New("the vector of unions and the vector of their types differ in length")
	errWeight  = fmt.Errorf("the buffer shares so much that it stands for over %d MiB plus %d times its size", freeWeight>>20, weightPerByte)
)

// Open verifies that buf holds a record of this table, and copies nothing. Once it
// has, no read of the record can panic or leave buf, so long as buf is left
// unchanged. The buffer needs no alignment in memory, and has no size prefix.
//
// It takes time in proportion to the number of fields, strings and tables; the
// bytes of strings and the scalars of vectors are not read.
func (t *Table) Open(buf []byte) (Record, error) {
	if err := t.checkRoot(); err != nil {
		return Record{}, err
	}
	v := verifier{data: view(borrowString(buf)), budget: freeWeight + weightPerByte*int64(len(buf))}
	if err := v.root(t); err != nil {
		return Record{}, fmt.Errorf("not a valid %s: %w", t.name, err)
	}
	return tableAt(v.data, t, v.data.u32(0)), nil
}

// A verifier takes places as int64, so that no sum of them overflows.
type verifier struct {
	data   view
	budget int64 // the weight that is still allowed
	depth  int
}

func (v *verifier) root(t *Table) error {
	switch size := int64(len(v.data)); {
	case size > maxBuffer:
		return errors.New("the buffer is over 2 GiB")
	case size < offsetSize+identifierSize:
		return fmt.Errorf("the buffer has only %d bytes", size)
	}
	if found := string(v.data[offsetSize:][:len(t.identifier)]); found != t.identifier {
		return fmt.Errorf("the file_identifier is %s, where the schema has %q", excerpt(found), t.identifier)
	}
	pos, ok := v.follow(0, offsetSize)
	if !ok {
		return errOutside
	}
	return v.table(t, pos)
}

func (v *verifier) holds(pos, size int64) bool { return pos+size <= int64(len(v.data)) }

// follow returns the target of an offset, and whether size bytes are there.
func (v *verifier) follow(at, size int64) (int64, bool) {
	target := at + int64(v.data.u32(int(at)))
	return target, target != at && v.holds(target, size)
}

func (v *verifier) spend(weight int64) error {
	if v.budget -= weight; v.budget < 0 {
		return errWeight
	}
	return nil
}

func vtableWeight(size int) int64 { return int64(size / 8) }

func (v *verifier) table(t *Table, pos int64) error {
	vtable := pos - int64(int32(v.data.u32(int(pos))))
	if vtable < 0 || !v.holds(vtable, vtableHeader) {
		return errOutside
	}
	size := v.data.u16(int(vtable))
	switch {
	case size < vtableHeader || size%2 != 0:
		return errVTable
	case !v.holds(vtable, int64(size)):
		return errOutside
	case v.depth == maxDepth:
		return errDepth
	}
	r := Record{data: v.data, table: t, pos: uint32(pos), vtable: uint32(vtable)}
	entries, weight := v.data[vtable+vtableHeader:vtable+int64(size)], t.weight+vtableWeight(size)
	v.depth++
	for i := 0; i < len(t.fields) && 2*i+1 < len(entries); i++ {
		offset := int64(entries[2*i]) | int64(entries[2*i+1])<<8
		if offset == 0 {
			continue
		}
		f := &t.fields[i]
		if weight += f.weight; !v.holds(pos+offset, int64(f.size)) {
			return inField(f.name, errOutside)
		}
		if f.kind.isInline() {
			continue
		}
		var err error
		if f.kind == KindString {
			err = v.string(pos + offset)
		} else {
			err = v.field(r, f, pos+offset)
		}
		if err != nil {
			return inField(f.name, err)
		}
	}
	v.depth--
	if err := checkPresence(r); err != nil {
		return err
	}
	return v.spend(weight)
}

// checkPresence finds a field that must be stored, and is not.
func checkPresence(r Record) error {
	for _, f := range r.table.required {
		if r.locate(f.offset) == 0 || f.kind == KindUnion && tagIn(r, f) == 0 {
			return inField(f.name, errRequired)
		}
	}
	for _, f := range r.table.unions {
		if f.kind == KindVector && r.locate(f.offset) == 0 && r.locate(f.tag.offset) != 0 {
			return inField(f.name, errTags)
		}
	}
	return nil
}

func tagIn(r Record, union *field) uint8 {
	if at := r.locate(union.tag.offset); at != 0 {
		return r.data[at]
	}
	return 0
}

// field verifies what an offset points to. A union's tag has been verified, since
// it comes first.
func (v *verifier) field(r Record, f *field, at int64) error {
	switch {
	case f.tag == nil:
		return v.target(&f.typ, at)
	case f.kind == KindUnion:
		return v.member(f.enum, tagIn(r, f), at)
	}
	tags := r.field(f.tag)
	pos, ok := v.follow(at, offsetSize)
	if !ok {
		return errOutside
	}
	if tags.typ == nil || v.data.u32(int(pos)) != uint32(tags.len()) {
		return errTags
	}
	return v.vector(f.elem, pos, tags.text())
}

func (v *verifier) member(union *enum, tag uint8, at int64) error {
	t := union.typeOf(tag)
	switch {
	case t == nil:
		return nil // it will read as not stored
	case t.kind != KindStruct:
		return v.target(t, at)
	}
	if _, ok := v.follow(at, int64(t.size)); !ok {
		return errOutside
	}
	return v.spend(t.weight)
}

// target verifies the string, table or vector that an offset points to.
func (v *verifier) target(t *typ, at int64) error {
	if t.kind == KindString {
		return v.string(at)
	}
	pos, ok := v.follow(at, offsetSize)
	switch {
	case !ok:
		return errOutside
	case t.kind == KindTable:
		return v.table(t.table, pos)
	}
	return v.vector(t.elem, pos, "")
}

func (v *verifier) string(at int64) error {
	pos, ok := v.follow(at, offsetSize)
	if !ok {
		return errOutside
	}
	length := int64(v.data.u32(int(pos)))
	end := pos + offsetSize + length
	switch {
	case !v.holds(end, 1):
		return errOutside
	case v.data[end] != 0:
		return errString
	}
	return v.spend(length)
}

func (v *verifier) vector(elem *typ, pos int64, tags string) error {
	n := int64(v.data.u32(int(pos)))
	if !v.holds(pos+offsetSize, n*int64(elem.size)) {
		return errOutside
	}
	if err := v.spend(n * elem.weight); err != nil || elem.kind.isInline() {
		return err
	}
	for i := range n {
		var err error
		if at := pos + offsetSize + i*offsetSize; elem.kind == KindUnion {
			err = v.member(elem.enum, tags[i], at)
		} else {
			err = v.target(elem, at)
		}
		if err != nil {
			return inElement(int(i), err)
		}
	}
	return nil
}

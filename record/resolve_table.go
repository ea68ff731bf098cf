package record

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/evenkeel-go/evenkeel/record/internal/syntax"
)

func (r resolver) defineTable(d *definition) error {
	entries, err := inOrderOfID(d.Entries)
	if err != nil {
		return err
	}
	t := d.table
	var origins []syntax.Entry // of each field
	for _, entry := range entries {
		f, err := r.tableField(entry, d)
		if err != nil {
			return err
		}
		if f.element().kind == KindUnion {
			t.fields, origins = append(t.fields, tagOf(f)), append(origins, syntax.Entry{Pos: entry.Pos})
		}
		if id, given := idOf(entry); given && id != len(t.fields) {
			return entry.Errorf("field %s has id %d where %d is next: ids run from 0 with no gap, and a union takes the id before its own as well",
				f.name, id, len(t.fields))
		}
		t.fields, origins = append(t.fields, f), append(origins, entry)
	}
	if len(t.fields) > maxFields {
		return d.Errorf("table %s has over %d fields", d.Name, maxFields)
	}
	if err := t.index(origins); err != nil {
		return err
	}
	if t.layOut(); t.size > maxInline {
		return d.Errorf("the fields of table %s can take over %d bytes", d.Name, maxInline)
	}
	return nil
}

// idOf returns -1 for an id that is not a number.
func idOf(entry syntax.Entry) (id int, given bool) {
	attribute := entry.Attributes["id"]
	if attribute == nil {
		return 0, false
	}
	n, err := parseInteger(KindUint16, attribute.Text)
	if err != nil {
		return -1, true
	}
	return int(n), true
}

func inOrderOfID(entries []syntax.Entry) ([]syntax.Entry, error) {
	for _, entry := range entries {
		id, given := idOf(entry)
		if given != entries[0].Attributes.Has("id") {
			return nil, entry.Errorf("either every field of a table has an id, or none has")
		}
		if id < 0 {
			return nil, entry.Attributes["id"].Errorf("an id is a whole number, from 0")
		}
	}
	return slices.SortedStableFunc(slices.Values(entries), func(a, b syntax.Entry) int {
		x, _ := idOf(a)
		y, _ := idOf(b)
		return cmp.Compare(x, y)
	}), nil
}

func newField(entry syntax.Entry, t typ) field {
	t.weight += textWeight(len(entry.Name))
	return field{
		typ: t, name: entry.Name, label: `"` + entry.Name + `":`,
		deprecated: entry.Attributes.Has("deprecated"), hashed: entry.Attributes.Has("hash"),
	}
}

func (r resolver) tableField(entry syntax.Entry, d *definition) (field, error) {
	t, err := r.typeOf(entry.Type, d)
	if err != nil {
		return field{}, err
	}
	f := newField(entry, t)
	if err := f.setDefault(entry.Value); err != nil {
		return f, entry.Errorf("the default of %s: %w", f.name, err)
	}
	f.required = !f.deprecated && (entry.Attributes.Has("required") || t.kind == KindString && entry.Attributes.Has("key"))
	switch {
	case t.kind == KindArray:
		return f, entry.Type.Errorf("an array of fixed length belongs in a struct; a table takes a vector, [%s]", t.elem)
	case t.kind.isScalar() && entry.Attributes.Has("required"):
		return f, entry.Errorf("%s is a scalar, which cannot be required", f.name)
	case t.kind == KindVector:
		f.vectorAlign, err = forcedAlign(entry.Attributes, 1)
		f.vectorAlign = max(f.vectorAlign, t.elem.align, offsetSize)
	}
	return f, err
}

// tagOf returns the field that says which member a union holds.
func tagOf(union field) field {
	t := union.element().enum.scalarType()
	if union.kind == KindVector {
		t = vectorOf(t)
	}
	tag := newField(syntax.Entry{Name: union.name + "_type"}, t)
	tag.isTag, tag.deprecated, tag.vectorAlign = true, union.deprecated, offsetSize
	return tag
}

func (f *field) setDefault(value *syntax.Value) (err error) {
	switch {
	case value == nil:
	case !value.Quoted && value.Text == "null":
		f.optional = f.kind.isScalar()
	case f.kind.isScalar():
		f.defaultBits, err = f.parse(value.Text)
	case f.kind == KindString && value.Quoted:
		f.defaultText, f.hasDefault = value.Text, true
	case f.kind == KindString:
		err = errors.New("want a string in quotes")
	case f.kind != KindVector || value.Quoted || value.Text != "[]":
		err = errors.New("only a scalar or a string can have one, and a vector can have []")
	default:
		f.hasDefault = true
	}
	if err == nil && f.kind.isScalar() && f.enum != nil && !f.enum.flags && !f.optional && f.enum.member(f.defaultBits) == nil {
		err = fmt.Errorf("%s has no value %v; give one of its names after \"=\"", f.enum.name, boxScalar(f.kind, f.defaultBits))
	}
	return err
}

// index finds the fields' names and the key. Each field has its entry in origins.
func (t *Table) index(origins []syntax.Entry) error {
	t.byName = make(map[string]*field, len(t.fields))
	for i, entry := range origins {
		f := &t.fields[i]
		if t.byName[f.name] != nil {
			return entry.Errorf("%s has two fields called %s", t.name, f.name)
		}
		t.byName[f.name] = f
		switch key := entry.Attributes["key"]; {
		case key == nil:
		case t.key != nil:
			return key.Errorf("%s has two keys, %s and %s", t.name, t.key.name, f.name)
		case f.optional || !f.kind.isInline() && f.kind != KindString:
			return key.Errorf("a key is a string, a struct, an array, or a scalar that is not optional")
		default:
			t.key = f
		}
	}
	return nil
}

// layOut places a table's fields in its vtable and in a draft's node.
func (t *Table) layOut() {
	var widestFirst []*field
	t.size, t.align, t.nodeSize = offsetSize, offsetSize, nodeHeader+len(t.fields)
	for i := range t.fields {
		f := &t.fields[i]
		if f.id, f.offset, f.mark = i, vtableHeader+2*i, nodeHeader+i; f.needsMark() {
			f.mark, t.nodeSize, t.marked = t.nodeSize, t.nodeSize+minNodeSlot, append(t.marked, f)
		}
		f.slot = t.nodeSize
		t.size, t.align, t.nodeSize = t.size+f.size, max(t.align, f.align), t.nodeSize+max(f.slotSize, minNodeSlot)
		widestFirst = append(widestFirst, f)
		if f.defaultBits != 0 {
			t.defaulted = append(t.defaulted, f)
		}
		if !f.kind.isInline() {
			t.offsets = append(t.offsets, f)
		}
		if f.required {
			t.required = append(t.required, f)
		}
		if f.element().kind == KindUnion {
			f.tag, t.unions = &t.fields[i-1], append(t.unions, f)
		}
	}
	slices.SortStableFunc(widestFirst, func(a, b *field) int { return cmp.Compare(b.align, a.align) })
	for _, f := range widestFirst {
		t.cells = append(t.cells, cellOf(f))
	}
	t.cells = append(t.cells, cell{})
	findRuns(t.offsets)
	t.weight = tableWeight + int64(len(t.fields)/4)
	if t.key != nil {
		t.weight += t.key.weight // JSON has it, stored or not
	}
}

// findRuns gives each string the cells of those that can be written along with it.
func findRuns(offsets []*field) {
	cells, end := make([]cell, len(offsets)), len(offsets)
	for i, f := range slices.Backward(offsets) {
		if f.kind == KindString {
			cells[i], f.run = cellOf(f), cells[i:end]
		} else {
			end = i
		}
	}
}

// heaviestPart returns the most that the table, or one of its fields, can weigh.
func (t *Table) heaviestPart() int64 {
	heaviest := t.weight + vtableWeight(vtableHeader+2*len(t.fields))
	for i := range t.fields {
		f := &t.fields[i]
		heaviest = max(heaviest, f.weight, f.element().weight)
	}
	return heaviest
}

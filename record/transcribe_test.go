package record_test

import (
	"math/rand/v2"
	"strconv"

	"github.com/evenkeel-go/evenkeel/record"
)

// A transcriber copies a record to a builder through handles alone, a leaf at a
// time and in a random order, as code that knows only the schema would.
type transcriber struct {
	*rand.Rand
	from record.Record
	to   *record.Builder
}

func (c transcriber) fields(prefix string, t *record.Table) {
	fields := t.Fields()
	for _, i := range c.Perm(len(fields)) {
		if !fields[i].Deprecated {
			c.value(prefix+fields[i].Name, fields[i].Type)
		}
	}
}

var leaves = map[record.Kind]func(transcriber, string, record.Kind){
	record.KindBool: leaf[bool], record.KindString: leaf[string],
	record.KindInt8: leaf[int8], record.KindInt16: leaf[int16], record.KindInt32: leaf[int32], record.KindInt64: leaf[int64],
	record.KindUint8: leaf[uint8], record.KindUint16: leaf[uint16], record.KindUint32: leaf[uint32], record.KindUint64: leaf[uint64],
	record.KindFloat32: leaf[float32], record.KindFloat64: leaf[float64],
}

func (c transcriber) value(path string, t record.Type) {
	switch {
	case leaves[t.Kind] != nil:
		leaves[t.Kind](c, path, t.Kind)
	case t.Kind == record.KindUnion:
		for _, m := range t.Members {
			c.value(path+"."+m.Name, *m.Type)
		}
	case t.Table != nil:
		if h := field[record.Record](c.from.Table(), path); h.Has(c.from) {
			h.Set(c.to, record.Record{})
			c.fields(path+".", t.Table)
		}
	case leaves[t.Elem.Kind] != nil:
		leaves[t.Elem.Kind](c, path, t.Kind)
	default:
		c.records(path, t)
	}
}

// records copies a vector or an array of tables, structs or unions.
func (c transcriber) records(path string, t record.Type) {
	h := vector[record.Record](c.from.Table(), path)
	if t.Kind == record.KindVector && h.Has(c.from) {
		h.Set(c.to, nil)
	}
	for i, element := range h.All(c.from) {
		switch {
		case t.Kind == record.KindArray:
		case t.Elem.Kind == record.KindUnion:
			h.Append(c.to, record.Record{})
		default:
			h.Add(c.to, func(b *record.Builder) { transcriber{c.Rand, element, b}.fields("", t.Elem.Table) })
			continue
		}
		c.value(path+"["+strconv.Itoa(i)+"]", *t.Elem)
	}
}

func leaf[T record.Value](c transcriber, path string, kind record.Kind) {
	if kind != record.KindVector && kind != record.KindArray {
		if h := field[T](c.from.Table(), path); h.Has(c.from) {
			h.Set(c.to, h.Get(c.from))
		}
		return
	}
	h := vector[T](c.from.Table(), path)
	if !h.Has(c.from) {
		return
	}
	values := make([]T, h.Len(c.from))
	for i := range values {
		values[i] = h.At(c.from, i)
	}
	atOnce := len(values)
	if kind == record.KindVector {
		atOnce = c.IntN(atOnce + 1)
	}
	h.Set(c.to, values[:atOnce])
	for _, v := range values[atOnce:] {
		h.Append(c.to, v)
	}
}

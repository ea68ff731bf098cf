package row

import (
	"fmt"
	"slices"

	"github.com/evenkeel-go/evenkeel/record"
)

// A Column is a field, as a table of rows shows it. Its Kind is one of:
//
//	a scalar's    the value is of that Go type
//	KindString    a string, which may be an enum's name, or JSON
//	KindTable     a record.Record, for Columns to read
//	KindVector    a []any, each of which Element describes
type Column struct {
	Name    string
	Kind    record.Kind
	Columns []*Column
	Element *Column
	IsJSON  bool // a union, or a table that no fixed set of columns could hold
	IsTime  bool // microseconds since 1970

	isText bool // it was declared a string
	read   func(record.Record) any
}

// Value returns the field of a record, or nil for null. A scalar that was not sent has its default.
func (c *Column) Value(r record.Record) any { return c.read(r) }

// maxColumns stops a schema whose tables each hold several of the next.
const maxColumns = 10_000

type planner struct {
	within []*record.Table
	count  int
}

func (p *planner) columns(t *record.Table) (columns []*Column, _ error) {
	p.within = append(p.within, t)
	defer func() { p.within = p.within[:len(p.within)-1] }()
	for _, f := range t.Fields() {
		if f.Deprecated {
			continue
		}
		if p.count++; p.count > maxColumns {
			return nil, fmt.Errorf("a row would have over %d columns", maxColumns)
		}
		c, err := p.column(t, f)
		if err != nil {
			return nil, err
		}
		columns = append(columns, c)
	}
	return columns, nil
}

func (p *planner) column(t *record.Table, f record.FieldInfo) (c *Column, err error) {
	of := f.Type
	if f.Type.Elem != nil {
		of = *f.Type.Elem
	}
	c = &Column{Name: f.Name, Kind: of.Kind, isText: of.Kind == record.KindString}
	switch isUnion := of.Kind == record.KindUnion; {
	case isUnion || of.Table != nil && (slices.Contains(p.within, of.Table) || len(of.Table.Fields()) == 0):
		c.Kind, c.IsJSON = record.KindString, true
		c.read, err = reader(t, f, func(r record.Record) any { return asJSON(r, isUnion) })
	case of.Table != nil:
		c.Kind = record.KindTable
		if c.read, err = reader(t, f, boxed[record.Record]); err == nil {
			c.Columns, err = p.columns(of.Table)
		}
	case len(of.Members) > 0:
		c.Kind = record.KindString
		c.read, err = plainReader[string](t, f)
	default:
		c.read, err = plainReaders[of.Kind](t, f)
	}
	if f.Type.Elem != nil {
		c = &Column{Name: f.Name, Kind: record.KindVector, Element: c, read: c.read}
	}
	return c, err
}

// asJSON puts a union's member under the name of its table.
func asJSON(r record.Record, named bool) any {
	switch {
	case r.Table() == nil:
		return nil
	case named:
		return fmt.Sprintf("{%q:%s}", r.Table().Name(), r.AppendJSON(nil))
	}
	return string(r.AppendJSON(nil))
}

var plainReaders = map[record.Kind]func(*record.Table, record.FieldInfo) (func(record.Record) any, error){
	record.KindBool: plainReader[bool], record.KindString: plainReader[string],
	record.KindInt8: plainReader[int8], record.KindUint8: plainReader[uint8],
	record.KindInt16: plainReader[int16], record.KindUint16: plainReader[uint16],
	record.KindInt32: plainReader[int32], record.KindUint32: plainReader[uint32],
	record.KindInt64: plainReader[int64], record.KindUint64: plainReader[uint64],
	record.KindFloat32: plainReader[float32], record.KindFloat64: plainReader[float64],
}

func boxed[T any](v T) any { return v }

func plainReader[T record.Value](t *record.Table, f record.FieldInfo) (func(record.Record) any, error) {
	return reader(t, f, boxed[T])
}

func reader[T record.Value](t *record.Table, f record.FieldInfo, convert func(T) any) (func(record.Record) any, error) {
	if f.Type.Elem == nil {
		h, err := record.Field[T](t, f.Name)
		hasDefault := f.Type.Kind <= record.KindFloat64 && !f.Optional
		return func(r record.Record) any {
			if !hasDefault && !h.Has(r) {
				return nil
			}
			return convert(h.Get(r))
		}, err
	}
	h, err := record.Vector[T](t, f.Name)
	return func(r record.Record) any {
		if !h.Has(r) {
			return nil
		}
		items := make([]any, h.Len(r))
		for i, item := range h.All(r) {
			items[i] = convert(item)
		}
		return items
	}, err
}

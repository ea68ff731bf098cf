package files

import (
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/collector/row"
	"github.com/evenkeel-go/evenkeel/record"
)

// rowGroupBytes is how much is held in memory, before compression.
const rowGroupBytes = 32 << 20

// columnar is Parquet. Every column is optional, at every depth.
type columnar struct {
	schema *row.Schema // or nil
	layout *parquet.Schema
	writer *parquet.GenericWriter[any]
	held   int

	rows [1]parquet.Row
	text []byte
}

func newParquet(schema *row.Schema) *columnar {
	columns := eventColumns()
	if schema != nil {
		columns = schema.Columns
	}
	return &columnar{schema: schema, layout: parquet.NewSchema("event", groupOf(columns))}
}

func eventColumns() (columns []*row.Column) {
	for f := range event.Field(event.Fields) {
		columns = append(columns, &row.Column{
			Name: f.String(), Kind: record.KindString, IsJSON: f == event.FieldData, IsTime: f == event.FieldReceivedAt,
		})
	}
	return columns
}

func (c *columnar) begin(w io.Writer) {
	// The least and greatest of a page's JSON are of no use, and may be megabytes.
	c.writer, c.held = parquet.NewGenericWriter[any](w, c.layout, parquet.Compression(&parquet.Zstd), parquet.SkipPageBounds("data")), 0
}

func (c *columnar) add(e *event.Event) (refusal, err error) {
	if c.rows[0] = c.rows[0][:0]; c.schema == nil {
		c.addEvent(e)
	} else if refusal = c.addTyped(e); refusal != nil {
		return refusal, nil
	}
	if _, err := c.writer.WriteRows(c.rows[:]); err != nil {
		return nil, err
	}
	if c.held += len(e.Data) + len(e.UserAgent) + len(e.Referer) + 100; c.held < rowGroupBytes {
		return nil, nil
	}
	c.held = 0
	return nil, c.writer.Flush()
}

func (c *columnar) end() error {
	defer func() { c.writer = nil }()
	return c.writer.Close()
}

func (c *columnar) addEvent(e *event.Event) {
	c.text = c.text[:0]
	for f := range event.Field(event.Fields) {
		start := len(c.text)
		if f == event.FieldReceivedAt {
			c.put(parquet.Int64Value(e.Time.UnixMicro()), levels{defined: 1}, int(f))
		} else if c.text = e.AppendText(c.text, f); len(c.text) > start {
			c.put(parquet.ByteArrayValue(c.text[start:]), levels{defined: 1}, int(f))
		} else {
			c.put(parquet.NullValue(), levels{}, int(f))
		}
	}
}

func (c *columnar) addTyped(e *event.Event) error {
	r, err := c.schema.Read(e)
	if err != nil {
		return err
	}
	leaf := 0
	for _, column := range c.schema.Columns {
		leaf = c.shred(column, column.Value(r), levels{}, leaf)
	}
	// A list of tables gives its values item by item, and a row takes them column by column.
	slices.SortStableFunc(c.rows[0], func(a, b parquet.Value) int { return a.Column() - b.Column() })
	return nil
}

// levels are Parquet's way to flatten nesting: at what depth of lists a value starts
// a new item, and how many of the optional or repeated fields above it are there.
type levels struct{ repeats, defined, lists int }

func (c *columnar) put(v parquet.Value, at levels, leaf int) {
	c.rows[0] = append(c.rows[0], v.Level(at.repeats, at.defined, leaf))
}

// shred adds a value to the leaves from leaf on, and returns the leaf after them.
func (c *columnar) shred(column *row.Column, value any, at levels, leaf int) int {
	if value == nil {
		return c.shredNothing(column, at, leaf)
	}
	at.defined++
	switch v := value.(type) {
	case record.Record:
		for _, inner := range column.Columns {
			leaf = c.shred(inner, inner.Value(v), at, leaf)
		}
		return leaf
	case []any:
		if len(v) == 0 {
			return c.shredNothing(column, at, leaf)
		}
		at.defined++
		at.lists++
		next := leaf
		for _, item := range v {
			next, at.repeats = c.shred(column.Element, item, at, leaf), at.lists
		}
		return next
	}
	c.put(parquet.ValueOf(value), at, leaf)
	return leaf + 1
}

func (c *columnar) shredNothing(column *row.Column, at levels, leaf int) int {
	switch column.Kind {
	case record.KindVector:
		return c.shredNothing(column.Element, at, leaf)
	case record.KindTable:
		for _, inner := range column.Columns {
			leaf = c.shredNothing(inner, at, leaf)
		}
		return leaf
	}
	c.put(parquet.NullValue(), at, leaf)
	return leaf + 1
}

var leaves = map[record.Kind]parquet.Node{
	record.KindBool: parquet.Leaf(parquet.BooleanType), record.KindString: parquet.String(),
	record.KindInt8: parquet.Int(8), record.KindUint8: parquet.Uint(8),
	record.KindInt16: parquet.Int(16), record.KindUint16: parquet.Uint(16),
	record.KindInt32: parquet.Int(32), record.KindUint32: parquet.Uint(32),
	record.KindInt64: parquet.Int(64), record.KindUint64: parquet.Uint(64),
	record.KindFloat32: parquet.Leaf(parquet.FloatType), record.KindFloat64: parquet.Leaf(parquet.DoubleType),
}

func nodeOf(c *row.Column) parquet.Node {
	node := leaves[c.Kind]
	switch {
	case c.IsJSON:
		node = parquet.JSON()
	case c.IsTime:
		node = parquet.Timestamp(parquet.Microsecond)
	case c.Kind == record.KindVector:
		node = parquet.List(nodeOf(c.Element))
	case c.Kind == record.KindTable:
		node = groupOf(c.Columns)
	}
	return parquet.Optional(node)
}

// An orderedGroup keeps its fields as they were declared, where a Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func groupOf(columns []*row.Column) parquet.Node {
	g := orderedGroup{Group: parquet.Group{}}
	for _, c := range columns {
		g.Group[c.Name] = nodeOf(c)
	}
	sorted := g.Group.Fields()
	for _, c := range columns {
		i, _ := slices.BinarySearchFunc(sorted, c.Name, func(f parquet.Field, name string) int { return strings.Compare(f.Name(), name) })
		g.fields = append(g.fields, sorted[i])
	}
	return g
}

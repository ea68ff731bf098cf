package record_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing/fstest"
)

// A shape is a type of a random schema. It shares nothing with the package.
type shape struct {
	spelling string
	value    func(depth int) any // as JSON holds it
	zero     any                 // of a scalar or an enum
	members  []choice            // of a union
	isStruct bool
}

type choice struct {
	name string
	*shape
}

// A column is a field of a random table.
type column struct {
	*shape
	name, suffix       string
	byDefault          any
	isVector, required bool
	deprecated         bool
}

// Fields whose names start with this are in the newer schema alone.
const added = "new_"

// A world is a random schema in two versions, which draws values of the newer.
type world struct {
	*rand.Rand
	older, newer [2]strings.Builder // an included file, and the main one
	file         int

	inline, tables, unions []*shape
	root                   *shape

	// flatc prints floats to a few places only.
	roundFloats bool
}

var namespaces = [2]string{"base", "shop.ads"}

func newWorld(seed int) *world {
	w := &world{Rand: rand.New(rand.NewPCG(uint64(seed), 6))}
	w.addScalars()
	for w.file = range namespaces {
		if w.file == 1 {
			w.declare(`include "base.fbs";`)
		}
		w.declare("namespace " + namespaces[w.file] + ";")
		for i := range 2 {
			w.addEnum(fmt.Sprint("E", 2*w.file+i))
			w.addStruct(fmt.Sprint("S", 2*w.file+i))
			w.addTable(fmt.Sprint("T", 2*w.file+i), w.IntN(7))
			w.addUnion(fmt.Sprint("U", 2*w.file+i))
		}
	}
	w.addTable("Root", 5+w.IntN(25))
	w.root = w.tables[len(w.tables)-1]
	if w.declare("root_type Root;"); w.oneIn(2) {
		w.declare(`file_identifier "RAND";`)
	}
	return w
}

func schemaFiles(version *[2]strings.Builder) fstest.MapFS {
	return files("base.fbs", version[0].String(), "a.fbs", version[1].String())
}

func (w *world) declare(text string) {
	fmt.Fprintln(&w.older[w.file], text)
	fmt.Fprintln(&w.newer[w.file], text)
}

func (w *world) oneIn(n int) bool             { return w.IntN(n) == 0 }
func (w *world) qualified(name string) string { return namespaces[w.file] + "." + name }
func pick[T any](w *world, from ...T) T       { return from[w.IntN(len(from))] }

func integer[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64](w *world, lowest, highest T, names ...string) *shape {
	return &shape{spelling: pick(w, names...), zero: T(0), value: func(int) any {
		return pick(w, lowest, highest, T(w.IntN(3)), T(w.Uint64()), T(w.Uint64()))
	}}
}

func (w *world) addScalars() {
	float := func(wild float64) float64 {
		if w.roundFloats || wild == 0 || math.IsNaN(wild) || math.IsInf(wild, 0) {
			return float64(w.IntN(16000)-8000) / 8
		}
		return wild
	}
	w.inline = []*shape{
		{spelling: "bool", zero: false, value: func(int) any { return w.oneIn(2) }},
		integer[int8](w, math.MinInt8, math.MaxInt8, "byte", "int8"),
		integer[int16](w, math.MinInt16, math.MaxInt16, "short", "int16"),
		integer[int32](w, math.MinInt32, math.MaxInt32, "int", "int32"),
		integer[int64](w, math.MinInt64, math.MaxInt64, "long", "int64"),
		integer[uint8](w, 0, math.MaxUint8, "ubyte", "uint8"),
		integer[uint16](w, 0, math.MaxUint16, "ushort", "uint16"),
		integer[uint32](w, 0, math.MaxUint32, "uint", "uint32"),
		integer[uint64](w, 0, math.MaxUint64, "ulong", "uint64"),
		{spelling: "float", zero: float32(0), value: func(int) any { return float32(float(float64(math.Float32frombits(w.Uint32())))) }},
		{spelling: "double", zero: 0.0, value: func(int) any { return float(math.Float64frombits(w.Uint64())) }},
	}
}

func (w *world) text() *shape {
	return &shape{spelling: "string", value: func(int) any {
		var text strings.Builder
		for range pick(w, 0, 1, 3, 9, 60) {
			text.WriteString(pick(w, "a", "oak ", "table", "é", "Ж", "語", "🚲", `"`, `\`, "/", "\n", "\x00", "\x1b", "\u2028"))
		}
		return text.String()
	}}
}

func (w *world) addEnum(name string) {
	base := w.inline[1+w.IntN(8)].spelling
	if base[0] == 'u' && w.oneIn(2) {
		w.declare(fmt.Sprintf("enum %s : %s (bit_flags) { A, B = 3, C = 7 }", name, base))
		w.inline = append(w.inline, &shape{spelling: w.qualified(name), zero: 0, value: func(int) any {
			return pick[any](w, 0, "A", "C", "A B", "A B C")
		}})
		return
	}
	first := "A = 0, B = 9"
	if base[0] != 'u' {
		first = "B = -9, A = 0"
	}
	w.declare(fmt.Sprintf("enum %s : %s { %s, C = 100, D }", name, base, first))
	w.inline = append(w.inline, &shape{spelling: w.qualified(name), zero: "A", value: func(int) any { return pick(w, "A", "B", "C", "D") }})
}

func (w *world) addStruct(name string) {
	var body string
	parts, lengths := make([]*shape, 1+w.IntN(4)), map[int]int{}
	for i := range parts {
		parts[i] = pick(w, w.inline...)
		spelling := parts[i].spelling
		if w.oneIn(4) {
			lengths[i] = 1 + w.IntN(3)
			spelling = fmt.Sprintf("[%s:%d]", spelling, lengths[i])
		}
		body += fmt.Sprintf(" p%d: %s;", i, spelling)
	}
	w.declare(fmt.Sprintf("struct %s %s {%s }", name, pick(w, "", "", "", "(force_align: 16)"), body))
	w.inline = append(w.inline, &shape{spelling: w.qualified(name), isStruct: true, value: func(int) any {
		object := map[string]any{}
		for i, part := range parts {
			if object[fmt.Sprint("p", i)] = part.value(0); lengths[i] > 0 {
				object[fmt.Sprint("p", i)] = repeat(part, lengths[i], 0)
			}
		}
		return object
	}})
}

func repeat(s *shape, n, depth int) []any {
	values := make([]any, n)
	for i := range values {
		values[i] = s.value(depth)
	}
	return values
}

func (w *world) addUnion(name string) {
	table, other := pick(w, w.tables...), pick(w, w.tables...)
	members := []choice{{strings.ReplaceAll(table.spelling, ".", "_"), table}}
	body := table.spelling
	for _, m := range []choice{{"Other", other}, {"Text", w.text()}, {"Fixed", w.inline[len(w.inline)-1]}} {
		if w.oneIn(2) {
			members, body = append(members, m), body+", "+m.name+": "+m.spelling
		}
	}
	w.declare(fmt.Sprintf("union %s { %s }", name, body))
	w.unions = append(w.unions, &shape{spelling: w.qualified(name), members: members})
}

func (w *world) newColumn(name string, self *shape) column {
	c := column{name: name, isVector: w.oneIn(4), deprecated: w.oneIn(15)}
	switch n := w.IntN(10); {
	case n < 2:
		c.shape = w.text()
	case n < 4:
		c.shape = pick(w, w.tables...)
	case n < 5 && len(w.unions) > 0:
		c.shape = pick(w, w.unions...)
	default:
		c.shape = pick(w, w.inline...)
	}
	switch {
	case c.isVector || c.zero == nil:
		c.required = w.oneIn(6) && c.shape != self && !c.deprecated && !strings.HasPrefix(name, added)
	case w.oneIn(4):
		c.suffix = " = null"
	case w.oneIn(2):
		w.roundFloats = true
		c.byDefault, w.roundFloats = c.value(0), false
		c.suffix = " = " + string(must(json.Marshal(c.byDefault)))
	default:
		c.byDefault = c.zero
	}
	return c
}

func (c column) declaration(id int, showID bool) string {
	spelling, attributes := c.spelling, []string(nil)
	if c.isVector {
		spelling = "[" + spelling + "]"
	}
	for _, a := range []struct {
		text string
		on   bool
	}{{"required", c.required}, {"deprecated", c.deprecated}, {fmt.Sprint("id: ", id), showID}} {
		if a.on {
			attributes = append(attributes, a.text)
		}
	}
	if attributes != nil {
		c.suffix += " (" + strings.Join(attributes, ", ") + ")"
	}
	return fmt.Sprintf("  %s: %s%s;\n", c.name, spelling, c.suffix)
}

func (w *world) addTable(name string, size int) {
	self := &shape{spelling: w.qualified(name)}
	w.tables = append(w.tables, self)
	var columns []column
	var lines []string
	showIDs, id := w.oneIn(3), 0
	for i := range size + w.IntN(3) {
		prefix := "f"
		if i >= size {
			prefix = added
		}
		c := w.newColumn(fmt.Sprint(prefix, i), self)
		// flatc's JSON parser mixes up two fields of one union that come out of order.
		for c.members != nil && slices.ContainsFunc(columns, func(other column) bool { return other.shape == c.shape }) {
			c = w.newColumn(c.name, self)
		}
		if c.members != nil {
			id++
		}
		columns, lines, id = append(columns, c), append(lines, c.declaration(id, showIDs)), id+1
	}
	if showIDs {
		w.Shuffle(size, func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	}
	fmt.Fprintf(&w.older[w.file], "table %s {\n%s}\n", name, strings.Join(lines[:size], ""))
	fmt.Fprintf(&w.newer[w.file], "table %s {\n%s}\n", name, strings.Join(lines, ""))
	self.value = func(depth int) any {
		object := map[string]any{}
		for _, c := range columns {
			if c.required || !c.deprecated && depth < 3 && !w.oneIn(3) {
				w.fill(object, c, depth+1)
			}
		}
		return object
	}
}

func (w *world) fill(object map[string]any, c column, depth int) {
	n := w.IntN(max(1, 5-depth))
	switch {
	case c.members != nil && c.isVector:
		tags, values := make([]any, n), make([]any, n)
		for i := range n {
			m := pick(w, c.members...)
			tags[i], values[i] = m.name, m.value(depth)
		}
		object[c.name+"_type"], object[c.name] = tags, values
	case c.members != nil:
		m := pick(w, c.members...)
		object[c.name+"_type"], object[c.name] = m.name, m.value(depth)
	case c.isVector:
		object[c.name] = repeat(c.shape, n, depth)
	default:
		if v := c.value(depth); c.byDefault == nil || v != c.byDefault {
			object[c.name] = v
		}
	}
}

// withoutAdded returns what the older schema sees of a value.
func withoutAdded(v any) any {
	switch v := v.(type) {
	case map[string]any:
		object := map[string]any{}
		for key, inner := range v {
			if !strings.HasPrefix(key, added) {
				object[key] = withoutAdded(inner)
			}
		}
		return object
	case []any:
		elements := make([]any, len(v))
		for i := range v {
			elements[i] = withoutAdded(v[i])
		}
		return elements
	}
	return v
}

package record

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/evenkeel-go/evenkeel/record/internal/jsontext"
)

// A jsonReader fills a draft from JSON.
type jsonReader struct {
	jsontext.Scanner
	draft
	writer writer

	dropUnknown bool
	depth       int
	unescaped   []byte
	seen        []bool     // a stack: for each open object, the fields that it has had
	deferred    []deferral // a stack: unions that came before their tags
}

type deferral struct {
	field *field
	pos   int
}

var jsonReaders = sync.Pool{New: func() any { return new(jsonReader) }}

const maxPooledDraft = 4 << 20

// AppendFromJSON appends the record that one JSON object describes. On an error,
// which names the field, it returns dst as it was.
//
// It reads what [Record.AppendJSON] and flatc --strict-json write, with keys in any
// order. A null is a field left out, and a number or a bool may be in quotes. An
// unknown key is an error, unless [DropUnknown] is given.
func (t *Table) AppendFromJSON(dst, json []byte, options ...Option) ([]byte, error) {
	if err := t.checkRoot(); err != nil {
		return dst, err
	}
	r := jsonReaders.Get().(*jsonReader)
	err := r.convert(t, borrowString(json), combine(options))
	if err == nil {
		dst = append(dst, r.writer.out...)
	}
	if r.Text = ""; cap(r.bytes)+cap(r.unescaped) <= maxPooledDraft {
		jsonReaders.Put(r)
	}
	return dst, err
}

func (r *jsonReader) convert(t *Table, text string, options Option) error {
	r.Scanner = jsontext.Scanner{Text: strings.TrimPrefix(text, "\ufeff")}
	r.dropUnknown, r.depth, r.seen, r.deferred = options&DropUnknown != 0, 0, r.seen[:0], r.deferred[:0]
	if head := text[:min(4, len(text))]; strings.Contains(head, "\x00") {
		return errors.New("the JSON holds NUL bytes: it is binary, or UTF-16, and must be UTF-8")
	}
	r.reset(t)
	if err := r.object(t, 0); err != nil {
		return err
	}
	if r.Peek(); r.Pos < len(r.Text) {
		return r.Unexpected("nothing after the object")
	}
	_, err := r.writer.record(&r.draft, t, options)
	return err
}

// An object is the table or struct that is being read.
type object struct {
	table *Table
	node  int
	seen  int // where its part of that stack starts
	next  int // the id of the field that is likely to come
}

func (r *jsonReader) object(t *Table, node int) error {
	o, deferred := object{table: t, node: node, seen: len(r.seen)}, len(r.deferred)
	r.seen = append(r.seen, make([]bool, len(t.fields))...)
	if err := r.Each('{', func() error { return r.entry(&o) }); err != nil {
		return err
	}
	end := r.Pos
	for _, union := range r.deferred[deferred:] {
		r.Pos = union.pos
		if err := r.union(&o, union.field); err != nil {
			return inField(union.field.name, err)
		}
	}
	for i := 0; t.isStruct && i < len(t.fields); i++ {
		if !r.seen[o.seen+i] {
			return inField(t.fields[i].name, errors.New("it is missing, and a struct needs every field"))
		}
	}
	r.Pos, r.seen, r.deferred = end, r.seen[:o.seen], r.deferred[:deferred]
	return nil
}

// entry reads a key and its value.
func (r *jsonReader) entry(o *object) error {
	f, err := r.key(o)
	if f == nil {
		return err
	}
	seen := r.seen[o.seen:]
	again := seen[f.id]
	switch seen[f.id] = true; {
	case again:
		err = errors.New("it is given twice")
	case !o.table.isStruct && r.acceptNull():
	case f.tag == nil:
		err = r.value(r.enter(o.table, o.node, f), f)
	case seen[f.tag.id]:
		err = r.union(o, f)
	default:
		r.deferred = append(r.deferred, deferral{f, r.Pos})
		err = r.Skip()
	}
	if o.next = f.id + 1; err != nil {
		return inField(f.name, err)
	}
	return nil
}

// key reads a key. If that is no field's, it skips the value too, and returns nil.
func (r *jsonReader) key(o *object) (*field, error) {
	if fields := o.table.fields; o.next < len(fields) && r.AcceptText(fields[o.next].label) {
		return &fields[o.next], nil
	}
	quoted, err := r.Key()
	if err != nil {
		return nil, err
	}
	name, err := r.unescape(quoted)
	if f := o.table.byName[name]; f != nil && err == nil {
		return f, nil
	}
	if !r.dropUnknown && name != "$schema" {
		return nil, o.table.noField(string(quoted))
	}
	if err := r.Skip(); err != nil {
		return nil, inField(excerpt(string(quoted)), err)
	}
	return nil, nil
}

// union reads the value of a union, or a vector of them, whose tag has been read.
func (r *jsonReader) union(o *object, f *field) error {
	if !r.isSet(o.node, f.tag) {
		return fmt.Errorf("it needs %q beside it, to say which member it holds", f.tag.name)
	}
	to := r.enter(o.table, o.node, f)
	if f.kind == KindUnion {
		return r.member(to, f)
	}
	tags := r.ref(to.tag)
	to.tag = 0 // or they would grow with the values
	return r.elements(to, func(elem place, i int) error {
		if i >= tags.count {
			return errTags
		}
		elem.tag = tags.start + i
		return r.member(elem, f)
	})
}

func (r *jsonReader) member(to place, f *field) error {
	tag := r.bytes[to.tag]
	switch t := to.typ.enum.typeOf(tag); {
	case r.acceptNull():
		return nil
	case t != nil:
		return r.value(r.box(to, t), f)
	case tag == 0:
		return fmt.Errorf("it has a value, but %s says NONE", f.tag.name)
	}
	return r.Skip() // the writer refuses the tag, or drops it
}

func (r *jsonReader) acceptNull() bool { return r.Peek() == 'n' && r.AcceptText("null") }

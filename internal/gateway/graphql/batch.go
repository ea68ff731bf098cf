package graphql

import "slices"

// A batch is calls that differ only in their keys.
type batch struct {
	source  *source
	scope   scope // of the first parent
	answers map[string]*answer
	unsent  []*answer
	// overflow has the keys that are taken here, by another item.
	overflow *batch
}

// usualKeys are those of a page of results.
const usualKeys = 50

var noKeys = &value{text: "[]"}

func (r *run) wantFromBatch(f *field, s scope) *answer {
	key := s.value(&f.source.batch.key)
	b := r.batchOf(f, &s)
	switch {
	case s.fault != nil || s.pointless || key.isNull():
		return &answer{result: result{fault: s.fault}}
	case !key.isList():
		return r.wantKey(b, f, &s, key)
	}
	a := &answer{parts: make([]*answer, 0, len(key.items))}
	for i := 0; i < len(key.items) && r.step(1); i++ {
		a.parts = append(a.parts, r.wantKey(b, f, &s, &key.items[i]))
	}
	return a
}

// batchOf returns nil if the scope has a fault, or is pointless.
func (r *run) batchOf(f *field, s *scope) *batch {
	if b := r.byField[f]; b != nil {
		return b
	}
	s.batch = noKeys
	key := f.source.batch.id + r.keyOf(s.call(f.source))
	if s.fault != nil || s.pointless {
		return nil
	}
	if r.batches[key] == nil {
		r.batches[key] = &batch{source: f.source, scope: *s, answers: make(map[string]*answer, usualKeys), unsent: make([]*answer, 0, usualKeys)}
	}
	if !f.source.usesParent {
		r.byField[f] = r.batches[key]
	}
	return r.batches[key]
}

func (r *run) wantKey(b *batch, f *field, s *scope, key *value) *answer {
	item := key.text
	if shape := f.source.batch.item; shape != nil {
		text, _ := s.appendJSON(nil, shape)
		item = string(text)
		r.step(len(item) / 16)
	}
	if s.fault != nil || key.isNull() {
		return &answer{result: result{fault: s.fault}}
	}
	name := key.String()
	a := b.answers[name]
	for a != nil && f.source.batch.item != nil && a.item != item && r.step(1) {
		if b.overflow == nil {
			b.overflow = &batch{source: b.source, scope: b.scope, answers: map[string]*answer{}}
		}
		b, a = b.overflow, b.overflow.answers[name]
	}
	if a == nil {
		if len(b.unsent) == 0 {
			r.filling = append(r.filling, b)
		}
		a = r.newAnswer()
		a.key, a.item, b.answers[name], b.unsent = name, item, a, append(b.unsent, a)
	}
	return r.await(a, f)
}

// flights takes the keys that have not been sent.
func (b *batch) flights() (flights []*flight) {
	for answers := range slices.Chunk(b.unsent, b.source.batch.max) {
		f, s := &flight{answers: answers, batch: b}, b.scope
		s.batch = &value{items: make([]value, len(answers))}
		text := append(make([]byte, 0, 1024), '[')
		for i, a := range answers {
			a.flight, s.batch.items[i].text, text = f, a.item, append(appendComma(text), a.item...)
		}
		s.batch.text = string(append(text, ']'))
		f.Call = s.call(b.source)
		f.reply.fault, flights = s.fault, append(flights, f)
	}
	b.unsent = nil
	return flights
}

var errNoRows = faultf(codeUnexpected, "the back end's reply to a batch is not of the shape that the schema gives")

// distribute gives each key of a flight its part of the reply, whatever the order.
func (b *batch) distribute(f *flight) {
	rows, match := f.reply.value.at(b.source.pick), b.source.batch.match
	if f.reply.fault == nil && (match == nil && !rows.isObject() || match != nil && !rows.isList()) {
		f.reply.fault = errNoRows
	}
	for _, a := range f.answers {
		if a.done, a.fault = true, f.reply.fault; match != nil && a.fault == nil {
			a.rows.text, a.value = "[", &a.rows
		}
	}
	for i := 0; f.reply.fault == nil && i < len(rows.items); i++ {
		row := &rows.items[i]
		key, hasKey := row.name, true
		if match != nil {
			v := row.at(match)
			key, hasKey = v.String(), v.isScalar()
		}
		switch a := f.answerTo(key, i); {
		case !hasKey || a == nil || a.flight != f:
		case match == nil:
			a.value = row
		case a.rows.items == nil:
			a.rows.items = rows.items[i : i+1 : i+1]
		default:
			a.rows.items = append(a.rows.items, *row)
		}
	}
}

// answerTo first tries the key in the row's own place, since most back ends keep the order.
func (f *flight) answerTo(key string, row int) *answer {
	if row < len(f.answers) && f.answers[row].key == key {
		return f.answers[row]
	}
	return f.batch.answers[key]
}

// joinParts lists the rows of a parent's keys, in their order. It leaves out a key that has none.
func (a *answer) joinParts() result {
	list := &value{text: "["}
	for _, part := range a.parts {
		if part.fault != nil {
			return part.result
		}
		list.items = append(list.items, part.value.each()...)
	}
	return result{value: list}
}

package graphql

import (
	"encoding/json"

	"github.com/vektah/gqlparser/v2/ast"
)

// maxErrors of fields are listed. The fields of any others are null all the same.
const maxErrors = 1000

// A writer is the response so far.
type writer struct {
	out    []byte
	path   []pathStep
	faults faults
}

// A pathStep is a field, or an index within its list.
type pathStep struct {
	field *field
	index int // from 1; 0 for the field itself
}

// fail notes an error at the present path.
func (w *writer) fail(f *fault) {
	if len(w.faults) == maxErrors {
		return
	}
	f = f.at(w.path[len(w.path)-1].field.node.Position)
	for _, step := range w.path {
		if step.index == 0 {
			f.Path = append(f.Path, step.field.node.Alias)
		} else {
			f.Path = append(f.Path, step.index-1)
		}
	}
	w.faults = append(w.faults, f)
}

// writeFields reports false, as all that write do, if a null has come where none
// may be. Whoever next may be null then takes back what it has written.
func (r *run) writeFields(fields []*field, parent *value) bool {
	for _, f := range fields {
		r.out = append(appendComma(r.out), f.key...)
		if f.isCopied && r.copyLeaf(f, parent.at(f.from)) {
			continue
		}
		if !r.write(pathStep{field: f}, f.definition.Type, r.resolve(f, parent)) {
			return false
		}
	}
	return true
}

// copyLeaf is the short way for most fields. If it reports false it has written nothing,
// and the long way says why.
func (r *run) copyLeaf(f *field, v *value) bool {
	if v.isNull() || !r.step(1) {
		return false
	}
	longer, ok := appendLeaf(r.out, v, f.named)
	if ok {
		r.out = longer
	}
	return ok
}

func (r *run) write(at pathStep, t *ast.Type, got result) bool {
	if !r.step(1) {
		return false
	}
	r.path = append(r.path, at)
	start, written := len(r.out), false
	switch {
	case got.fault != nil:
		r.fail(got.fault)
	case !got.value.isNull():
		written = r.writeValue(at.field, t, got.value)
	case t.NonNull:
		r.fail(faultf(codeUnexpected, "the back end has no value for %s, which cannot be null", at.field.node.Name))
	}
	if r.path = r.path[:len(r.path)-1]; !written {
		r.out = append(r.out[:start], "null"...)
	}
	return written || !t.NonNull
}

func (r *run) writeValue(f *field, t *ast.Type, v *value) (ok bool) {
	switch {
	case t.Elem != nil && v.isList():
		r.out = append(r.out, '[')
		for i := range v.items {
			if r.out = appendComma(r.out); !r.write(pathStep{f, i + 1}, t.Elem, result{value: &v.items[i]}) {
				return false
			}
		}
		r.out = append(r.out, ']')
		return true
	case t.Elem != nil:
	case f.named.IsLeafType():
		if r.out, ok = appendLeaf(r.out, v, f.named); ok {
			return true
		}
	case !v.isList():
		if s := f.selectionOf(v); s != nil {
			r.out = append(r.out, '{')
			ok = r.writeFields(s.fields, v)
			r.out = append(r.out, '}')
			return ok
		}
	}
	r.fail(faultf(codeUnexpected, "the back end's value for %s is not of the type %v", f.node.Name, t))
	return false
}

func (r *run) finish(hasData bool) []byte {
	if r.out = append(r.out, '}'); !r.step(0) {
		hasData, r.faults = false, faults{r.stopped}
	}
	if !hasData {
		r.out = append(r.out[:0], `{"data":null`...)
	}
	if len(r.faults) > 0 {
		r.out = r.faults.appendJSON(append(r.out, ','))
	}
	return append(r.out, '}')
}

func (f faults) appendJSON(dst []byte) []byte {
	text, _ := json.Marshal([]*fault(f)) // strings and numbers cannot fail
	return append(append(dst, `"errors":`...), text...)
}

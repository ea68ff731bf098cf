package record

import "fmt"

// needsCheck is inlined, and spares most tables a call.
func (w *writer) needsCheck(t *Table, node int) bool {
	return w.depth == maxDepth || w.bytes[node] != 0 || len(t.unions)+len(t.required) > 0
}

// check says why a table cannot be written, and leaves its unions such that each
// that is set has a known member, and a value.
func (w *writer) check(t *Table, node int) error {
	if w.depth == maxDepth {
		return errDepth
	}
	if w.bytes[node] != 0 && !w.dropUnknown {
		return fmt.Errorf("this %s has fields that are %w, and would be lost", t.name, ErrUnknown)
	}
	for _, f := range t.unions {
		if err := w.checkUnion(node, f); err != nil {
			return inField(f.name, err)
		}
	}
	for _, f := range t.required {
		if !w.isSet(node, f) {
			return inField(f.name, errRequired)
		}
	}
	return nil
}

func (w *writer) checkUnion(node int, f *field) error {
	value, tag := w.ref(node+f.slot), node+f.tag.slot
	if f.kind == KindUnion {
		known, err := w.checkTag(f.enum, tag)
		if err == nil && (!known || value.start == 0) {
			w.unset(node, f)
		}
		return err
	}
	tags := w.ref(tag)
	if tags.count != value.count || w.isSet(node, f.tag) != w.isSet(node, f) {
		return errTags
	}
	for i := range tags.count {
		known, err := w.checkTag(f.elem.enum, tags.start+i)
		if known && w.ref(value.start+i*refSize).start == 0 {
			err = fmt.Errorf("it has no value, so its entry in %s must be NONE", f.tag.name)
		}
		if err != nil {
			return inElement(i, err)
		}
	}
	return nil
}

// checkTag reports whether a tag names a member, and makes one that it may drop NONE.
func (w *writer) checkTag(union *enum, at int) (bool, error) {
	tag := w.bytes[at]
	switch {
	case union.typeOf(tag) != nil:
		return true, nil
	case tag != 0 && !w.dropUnknown:
		return false, fmt.Errorf("member %d of %s is %w, and would be lost", tag, union.name, ErrUnknown)
	}
	w.bytes[at] = 0
	return false, nil
}

package record

import "fmt"

// Misaligned finds a value that C++ could not read where it lies, in a buffer that
// starts some bytes before r's.
func Misaligned(r Record, prefix int) (err error) {
	need := func(what string, pos, align int) {
		if (prefix+pos)%align != 0 {
			err = fmt.Errorf("%s is at %d, which is no multiple of %d", what, prefix+pos, align)
		}
	}
	var walk func(value)
	walk = func(v value) {
		if v.typ == nil {
			return
		}
		need(v.typ.String(), int(v.pos), v.typ.align)
		switch v.typ.kind {
		case KindTable:
			r := v.record()
			need("a vtable", int(r.vtable), 2)
			for i := range r.table.fields {
				f := &r.table.fields[i]
				if at := r.locate(f.offset); at != 0 {
					need(f.name, at, f.align)
					walk(r.field(f))
				}
			}
		case KindVector:
			for i := range v.len() {
				walk(v.index(i))
			}
		}
	}
	walk(value{data: r.data, typ: &typ{kind: KindTable, align: offsetSize, table: r.table}, pos: r.pos})
	return err
}

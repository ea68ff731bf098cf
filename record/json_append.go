package record

import (
	"strconv"

	"github.com/evenkeel-go/evenkeel/record/internal/jsontext"
)

// AppendJSON appends the record as one line of JSON, with no newline. It has the
// stored fields in order of id, shaped as flatc --strict-json shapes them.
//
// It is always valid: a float that is not finite is "nan", "inf" or "-inf", and a
// string's byte that is not UTF-8 is U+FFFD. The zero Record is null.
func (r Record) AppendJSON(dst []byte) []byte {
	if r.table == nil {
		return append(dst, "null"...)
	}
	dst = append(dst, '{')
	fields := r.span()
	for i := range fields {
		f := &fields[i]
		if v := r.field(f); v.typ != nil {
			dst = append(v.appendJSON(append(dst, f.label...)), ',')
		} else if f == r.table.key && f.kind.isScalar() && !f.deprecated {
			dst = append(f.appendScalar(append(dst, f.label...), f.defaultBits), ',')
		}
	}
	return closeJSON(dst, '}')
}

// closeJSON ends an object or an array, in place of any last comma.
func closeJSON(dst []byte, closer byte) []byte {
	if dst[len(dst)-1] == ',' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, closer)
}

func (v value) appendJSON(dst []byte) []byte {
	switch {
	case v.typ == nil:
		return append(dst, "null"...)
	case v.typ.kind.isScalar():
		return v.typ.appendScalar(dst, v.bits())
	case v.typ.kind == KindString:
		return jsontext.AppendString(dst, v.text())
	case v.typ.table != nil:
		return v.record().AppendJSON(dst)
	}
	dst = append(dst, '[')
	for i := range v.len() {
		dst = append(v.index(i).appendJSON(dst), ',')
	}
	return closeJSON(dst, ']')
}

func (t *typ) appendScalar(dst []byte, bits uint64) []byte {
	if t.enum != nil {
		if m := t.enum.member(bits); m != nil {
			return append(append(append(dst, '"'), m.name...), '"')
		}
		if t.enum.flags && bits != 0 && bits&^t.enum.allBits == 0 {
			return t.enum.appendFlags(dst, bits)
		}
	}
	switch {
	case t.kind == KindBool:
		return strconv.AppendBool(dst, bits != 0)
	case t.kind.isFloat():
		return jsontext.AppendFloat(dst, t.kind.float(bits), 8*t.size)
	case t.kind.isSigned():
		return strconv.AppendInt(dst, t.kind.signed(bits), 10)
	}
	return strconv.AppendUint(dst, bits, 10)
}

func (e *enum) appendFlags(dst []byte, bits uint64) []byte {
	before := byte('"')
	for _, m := range e.members {
		if bits&m.bits != 0 {
			dst, before = append(append(dst, before), m.name...), ' '
		}
	}
	return append(dst, '"')
}

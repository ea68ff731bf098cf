package record

import (
	"fmt"
	"reflect"
)

// Value is the Go types that handles read and write.
//
//	bool, int8 … float64   a scalar or an enum of exactly that kind
//	string                 a string, or an enum by the names of its values
//	[]byte                 a vector of ubyte or byte, or a string
//	Record                 a table, a struct, or a union's table or struct
type Value interface {
	~bool | ~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64 |
		~float32 | ~float64 | ~string | ~[]byte | Record
}

// A form is how a Go type stands for a schema's type.
type form uint8

const (
	asScalar form = iota + 1
	asString
	asBytes
	asName
	asRecord
)

func formOf[T Value](t *typ) (form, error) {
	goType := reflect.TypeFor[T]()
	switch k := goType.Kind(); {
	case t.kind.isScalar() && k.String() == t.kind.String():
		return asScalar, nil
	case k == reflect.String && t.kind == KindString:
		return asString, nil
	case k == reflect.String && t.kind.isScalar() && t.enum != nil && !t.enum.flags:
		return asName, nil
	case k == reflect.Slice && (t.kind == KindString || t.kind == KindVector && t.elem.kind.isInteger() && t.elem.size == 1):
		return asBytes, nil
	case k == reflect.Struct && (t.table != nil || t.kind == KindUnion):
		return asRecord, nil
	case t.kind.isSequence():
		return 0, fmt.Errorf("it is %s, so use record.Vector", t)
	}
	want := "record.Record"
	if t.kind.isScalar() || t.kind == KindString {
		want = t.kind.String()
	}
	return 0, fmt.Errorf("its Go type is %s, not %s", want, goType)
}

// read converts a stored value.
func read[T Value](f form, v value) T {
	switch f {
	case asScalar:
		return fromBits[T](v.bits())
	case asString:
		return cast[T](v.text())
	case asBytes:
		return cast[T](borrowBytes(v.text()))
	case asName:
		return cast[T](v.typ.enum.nameOf(v.bits()))
	}
	return cast[T](v.record())
}

// defaultOf converts a field's default.
func defaultOf[T Value](f form, of *field) (zero T) {
	switch {
	case of.optional:
	case f == asScalar:
		return fromBits[T](of.defaultBits)
	case f == asName:
		return cast[T](of.enum.nameOf(of.defaultBits))
	case f == asString:
		return cast[T](of.defaultText)
	case f == asBytes && of.defaultText != "":
		return cast[T](borrowBytes(of.defaultText))
	}
	return zero
}

// write converts a value, and puts it in a draft.
func write[T Value](f form, d *draft, to place, v T) error {
	switch f {
	case asScalar:
		d.putScalar(to, toBits(v))
		return nil
	case asString:
		return d.putText(to.at, cast[string](v))
	case asBytes:
		return d.putText(to.at, borrowString(cast[[]byte](v)))
	case asName:
		bits, err := to.typ.enum.parse(cast[string](v))
		d.putScalar(to, bits)
		return err
	}
	return d.putRecord(to, cast[Record](v))
}

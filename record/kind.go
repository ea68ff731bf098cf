package record

import "strconv"

// A Kind is what a field or an element holds. An enum has the kind of its integers.
type Kind uint8

// The kinds. The zero Kind is none of them.
const (
	KindBool Kind = iota + 1
	KindInt8
	KindInt16
	KindInt32
	KindInt64
	KindUint8
	KindUint16
	KindUint32
	KindUint64
	KindFloat32
	KindFloat64
	KindStruct
	KindArray // of a fixed length, in a struct
	KindString
	KindTable
	KindVector
	KindUnion
)

var kinds = [...]struct {
	name  string // in Go, and in a schema
	alias string // in a schema only
	size  int
}{
	KindBool:    {"bool", "bool", 1},
	KindInt8:    {"int8", "byte", 1},
	KindInt16:   {"int16", "short", 2},
	KindInt32:   {"int32", "int", 4},
	KindInt64:   {"int64", "long", 8},
	KindUint8:   {"uint8", "ubyte", 1},
	KindUint16:  {"uint16", "ushort", 2},
	KindUint32:  {"uint32", "uint", 4},
	KindUint64:  {"uint64", "ulong", 8},
	KindFloat32: {"float32", "float", 4},
	KindFloat64: {"float64", "double", 8},
	KindStruct:  {name: "struct"},
	KindArray:   {name: "array"},
	KindString:  {"string", "string", offsetSize},
	KindTable:   {name: "table", size: offsetSize},
	KindVector:  {name: "vector", size: offsetSize},
	KindUnion:   {name: "union", size: offsetSize},
}

// String returns a name such as "int64" or "table".
func (k Kind) String() string {
	if k == 0 || int(k) >= len(kinds) {
		return "Kind(" + strconv.Itoa(int(k)) + ")"
	}
	return kinds[k].name
}

func (k Kind) isScalar() bool   { return k <= KindFloat64 }
func (k Kind) isInteger() bool  { return KindInt8 <= k && k <= KindUint64 }
func (k Kind) isSigned() bool   { return KindInt8 <= k && k <= KindInt64 }
func (k Kind) isFloat() bool    { return k == KindFloat32 || k == KindFloat64 }
func (k Kind) isSequence() bool { return k == KindVector || k == KindArray }

// isInline tells what lies in its table or vector from what an offset points to.
func (k Kind) isInline() bool { return k <= KindArray }

// kindNamed returns the built-in type that a schema calls name, or 0.
func kindNamed(name string) Kind {
	for k, kind := range kinds {
		if kind.alias != "" && (name == kind.name || name == kind.alias) {
			return Kind(k)
		}
	}
	return 0
}

// Package syntax reads the declarations of a FlatBuffers schema and its
// includes. It resolves no name, and knows nothing of the wire.
package syntax

import "fmt"

// A Pos is a place in a file. Columns count characters, from 1.
type Pos struct {
	File         string
	Line, Column int
}

// Errorf returns an error that starts with the place.
func (p Pos) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s line %d, column %d: %w", p.File, p.Line, p.Column, fmt.Errorf(format, args...))
}

// A Schema is what a file and its includes declare.
type Schema struct {
	Decls      []*Decl // those of an included file come before the includer's
	Root       *Type   // of the first file alone, as is Identifier
	Identifier string
	BeforeRoot int // how many of Decls come before root_type
}

// A Decl is a table, a struct, an enum or a union.
type Decl struct {
	Pos
	Keyword    string
	Name       string // with its namespace
	Base       *Type  // of an enum or a union, if given
	Attributes Attributes
	Entries    []Entry
}

// An Entry is a field, a value of an enum or a member of a union.
type Entry struct {
	Pos
	Name       string
	Type       *Type  // nil in an enum
	Value      *Value // what follows "=", if anything
	Attributes Attributes
}

// A Type is a name, [name] or [name:length].
type Type struct {
	Pos
	Name      string
	Namespace string // where the name is used
	Vector    bool
	Length    *Value
}

// A Value is a constant as written, or the contents of a string.
type Value struct {
	Pos
	Text   string
	Quoted bool
}

// Attributes holds values by name. One with no value has an empty Text.
type Attributes map[string]*Value

// Has reports whether the attribute is given.
func (a Attributes) Has(name string) bool { return a[name] != nil }

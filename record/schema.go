package record

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/evenkeel-go/evenkeel/record/internal/syntax"
)

// A Schema is the tables of a .fbs file and its includes. It never changes.
type Schema struct {
	root   *Table
	tables []*Table // without structs
}

// ParseSchema reads the schema called name. It looks for an included file beside
// the one that includes it, then beside name, then at the root of fsys. An error
// gives the file, the line and the column.
func ParseSchema(fsys fs.FS, name string) (*Schema, error) {
	declared, err := syntax.Load(fsys, name)
	if err != nil {
		return nil, err
	}
	return resolve(declared)
}

// Root returns the table that root_type names, or nil. A nil table gives errors
// that say so, and does not panic.
func (s *Schema) Root() *Table { return s.root }

// Table returns the table called name. The namespace may be left out, if only
// one has such a table.
func (s *Schema) Table(name string) (*Table, error) {
	var found []*Table
	for _, t := range s.tables {
		if t.name == name {
			return t, nil
		}
		if strings.HasSuffix(t.name, "."+name) {
			found = append(found, t)
		}
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("the schema has no table %q", name)
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("table %q could be %s or %s: give its namespace", name, found[0].name, found[1].name)
}

// A Table describes a table of a schema, or a struct. It never changes.
type Table struct {
	name       string
	isStruct   bool
	identifier string  // only the root has one
	fields     []field // by id; a union has its tag in the field before it
	byName     map[string]*field
	key        *field

	// Selections of fields, each for the loop that needs it.
	cells                                        []cell // all, widest first, then one that marks the end
	defaulted, marked, offsets, required, unions []*field

	size, align int   // of a struct; of a table, the most that it can need
	nodeSize    int   // in a draft
	weight      int64 // of a struct; of a table, before its fields
	safeSize    int   // no record this small is too heavy, if it shares nothing
}

var errNoTable = errors.New("there is no table: the schema has no root_type, so ask for a table by name")

// checkRoot says why no buffer can start with t.
func (t *Table) checkRoot() error {
	switch {
	case t == nil || t.name == "":
		return errNoTable
	case t.isStruct:
		return structError{t}
	}
	return nil
}

// A structError is formatted late, so that checkRoot is inlined.
type structError struct{ t *Table }

func (e structError) Error() string {
	return e.t.name + " is a struct, which is stored only inside a table"
}

// A typ is the type of a field, an element or a union's member.
type typ struct {
	kind        Kind
	size, align int // where it lies in its table, struct or vector
	slotSize    int // the same in a draft
	weight      int64
	table       *Table // of a table or a struct
	enum        *enum  // of an enum or a union
	elem        *typ   // of a vector or an array
	length      int    // of an array
}

// String spells the type as a schema would.
func (t *typ) String() string {
	switch {
	case t.kind == KindVector:
		return "[" + t.elem.String() + "]"
	case t.kind == KindArray:
		return fmt.Sprintf("[%s:%d]", t.elem, t.length)
	case t.table != nil:
		return t.table.name
	case t.enum != nil:
		return t.enum.name
	}
	return t.kind.String()
}

// element returns the type of a sequence's elements, and any other type itself.
func (t *typ) element() *typ {
	if t.elem != nil {
		return t.elem
	}
	return t
}

type field struct {
	typ
	id     int
	offset int // in its struct, or of its entry in a vtable

	mark, slot int    // in a draft's node
	run        []cell // of a string: itself, and those that follow it among the table's offsets

	name        string
	label       string // the name as a JSON key, with the colon
	defaultBits uint64
	defaultText string
	vectorAlign int    // of the first element
	tag         *field // of a union, or a vector of them

	hasDefault bool // a string or a vector that reads as something when it is not stored

	isTag, optional, required, deprecated, hashed bool
}

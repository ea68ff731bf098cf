package record

import (
	"iter"
	"strings"

	"github.com/evenkeel-go/evenkeel/record/internal/syntax"
)

// A definition is a declaration on its way to a type.
type definition struct {
	*syntax.Decl
	typ
	order  int
	height int // of a struct: 0 before its layout, -1 during it, then its levels
}

// A resolver turns declarations into a Schema.
type resolver struct {
	byName map[string]*definition
}

func resolve(declared *syntax.Schema) (*Schema, error) {
	r := resolver{byName: map[string]*definition{}}
	definitions := make([]*definition, len(declared.Decls))
	for i, decl := range declared.Decls {
		if first := r.byName[decl.Name]; first != nil {
			return nil, decl.Errorf("%s is declared twice, first in %s line %d", decl.Name, first.File, first.Line)
		}
		definitions[i] = newDefinition(decl, i)
		r.byName[decl.Name] = definitions[i]
	}
	// Each of these needs the ones before it to be complete.
	for _, pass := range []struct {
		keyword  string
		complete func(*definition) error
	}{{"enum", r.defineEnum}, {"struct", r.defineOuterStruct}, {"union", r.defineUnion}, {"table", r.defineTable}} {
		for _, d := range definitions {
			if d.Keyword != pass.keyword {
				continue
			}
			if err := pass.complete(d); err != nil {
				return nil, err
			}
		}
	}
	return r.schema(declared, definitions)
}

func newDefinition(decl *syntax.Decl, order int) *definition {
	d := &definition{Decl: decl, order: order}
	switch decl.Keyword {
	case "table":
		d.typ = plainType(KindTable)
		d.table = &Table{name: decl.Name}
	case "struct":
		d.typ = typ{kind: KindStruct, table: &Table{name: decl.Name, isStruct: true}}
	default:
		d.enum = &enum{name: decl.Name, byName: map[string]*member{}}
	}
	return d
}

func plainType(k Kind) typ {
	size := kinds[k].size
	t := typ{kind: k, size: size, align: size, slotSize: size, weight: int64(size)}
	if !k.isInline() {
		t.slotSize = refSize
	}
	return t
}

func (r resolver) schema(declared *syntax.Schema, definitions []*definition) (*Schema, error) {
	s := new(Schema)
	var heaviest int64 = 1
	for _, d := range definitions {
		heaviest = max(heaviest, d.weight)
		if d.kind == KindTable {
			s.tables = append(s.tables, d.table)
			heaviest = max(heaviest, d.table.heaviestPart())
		}
	}
	for _, t := range s.tables {
		t.safeSize = int(freeWeight / heaviest)
	}
	if declared.Root == nil {
		return s, nil
	}
	// Here alone, flatc takes the name as it stands before it tries the namespace.
	root := r.byName[declared.Root.Name]
	if root == nil || root.table == nil || root.order >= declared.BeforeRoot {
		root = r.first(scopes(declared.Root), func(*definition) bool { return true })
	}
	if root == nil || root.kind != KindTable {
		return nil, declared.Root.Errorf("root_type %s is not a table of this schema", declared.Root.Name)
	}
	s.root, root.table.identifier = root.table, declared.Identifier
	return s, nil
}

// lookUp finds what flatc would. It reads a schema in one pass, so that what is
// already declared wins, and it tries enums first.
func (r resolver) lookUp(name *syntax.Type, user *definition) (*definition, error) {
	found := r.first(scopes(name), func(d *definition) bool { return d.order < user.order && d.enum != nil })
	if found == nil {
		found = r.first(scopes(name), func(d *definition) bool { return d.order <= user.order && d.table != nil })
	}
	if found == nil {
		found = r.first(scopes(name), func(*definition) bool { return true })
	}
	if found == nil {
		return nil, name.Errorf("unknown type %q", name.Name)
	}
	return found, nil
}

func (r resolver) first(names iter.Seq[string], fits func(*definition) bool) *definition {
	for name := range names {
		if d := r.byName[name]; d != nil && fits(d) {
			return d
		}
	}
	return nil
}

// scopes yields what a name can stand for, from its own namespace outwards.
func scopes(name *syntax.Type) iter.Seq[string] {
	return func(yield func(string) bool) {
		for scope := name.Namespace; scope != ""; scope = scope[:max(0, strings.LastIndexByte(scope, '.'))] {
			if !yield(scope + "." + name.Name) {
				return
			}
		}
		yield(name.Name)
	}
}

// typeOf resolves a type, whose definition must be complete.
func (r resolver) typeOf(written *syntax.Type, user *definition) (typ, error) {
	var named typ
	if k := kindNamed(written.Name); k != 0 {
		named = plainType(k)
	} else {
		d, err := r.lookUp(written, user)
		if err != nil {
			return typ{}, err
		}
		named = d.typ
	}
	switch {
	case written.Length != nil:
		return arrayOf(named, written.Length)
	case written.Vector:
		return vectorOf(named), nil
	}
	return named, nil
}

func vectorOf(elem typ) typ {
	t := plainType(KindVector)
	t.elem = &elem
	return t
}

func arrayOf(elem typ, length *syntax.Value) (typ, error) {
	n, err := parseInteger(KindUint16, length.Text)
	if err != nil || n == 0 || n*uint64(elem.size) > maxInline {
		return typ{}, length.Errorf("an array has at least one element, and at most %d bytes", maxInline)
	}
	size := int(n) * elem.size
	return typ{kind: KindArray, size: size, align: elem.align, slotSize: size, weight: 1 + int64(n)*elem.weight, elem: &elem, length: int(n)}, nil
}

package syntax

import (
	"slices"
	"strconv"
	"strings"
)

// A parser reads one file into its loader.
type parser struct {
	*loader
	lexer
	namespace  string
	root       *Type
	beforeRoot int
	identifier string
}

func (p *parser) file() {
	for p.kind != end {
		if p.is("{") {
			p.failAt(p.token.Pos, "a JSON object is not supported in a schema: keep data in a file of its own")
		}
		switch keyword := p.need(identifier, "a declaration"); keyword.Text {
		case "table", "struct":
			p.composite(keyword.Text)
		case "enum", "union":
			p.enumeration(keyword.Text)
		case "rpc_service":
			p.service()
		default:
			p.statement(keyword)
			p.expect(";")
		}
	}
}

func (p *parser) statement(keyword Value) {
	switch keyword.Text {
	case "include":
		if name := p.need(quoted, "a file's name in quotes"); p.err == nil {
			p.stop(p.include(name))
		}
	case "namespace":
		if p.namespace = ""; !p.is(";") {
			p.namespace = p.typeName().Name
		}
	case "root_type":
		p.root, p.beforeRoot = p.typeName(), len(p.Decls)
	case "file_identifier":
		id := p.need(quoted, "an identifier in quotes")
		if p.identifier = id.Text; len(id.Text) != 4 {
			p.failAt(id.Pos, "a file_identifier has exactly 4 bytes, and this has %d", len(id.Text))
		}
	case "attribute":
		p.attributes[p.attributeName().Text] = true
	case "file_extension", "native_include":
		p.need(quoted, "a string")
	default:
		p.failAt(keyword.Pos, "unknown declaration %q", keyword.Text)
	}
}

func (p *parser) declare(keyword string) *Decl {
	name := p.need(identifier, "the "+keyword+"'s name")
	decl := &Decl{Pos: name.Pos, Keyword: keyword, Name: strings.TrimPrefix(p.namespace+"."+name.Text, ".")}
	p.Decls = append(p.Decls, decl)
	return decl
}

func (p *parser) composite(keyword string) {
	decl := p.declare(keyword)
	decl.Attributes = p.metadata()
	for p.expect("{"); p.err == nil && !p.accept("}"); p.expect(";") {
		name := p.need(identifier, `a field's name or "}"`)
		p.expect(":")
		decl.Entries = append(decl.Entries, p.entry(name, p.fieldType()))
	}
}

func (p *parser) enumeration(keyword string) {
	decl := p.declare(keyword)
	if p.accept(":") {
		decl.Base = p.typeName()
	}
	decl.Attributes = p.metadata()
	p.expect("{")
	p.list("}", func() {
		if keyword == "enum" {
			decl.Entries = append(decl.Entries, p.entry(p.need(identifier, "the name of a value"), nil))
			return
		}
		member := p.typeName()
		name := Value{Pos: member.Pos, Text: strings.ReplaceAll(member.Name, ".", "_")}
		if p.accept(":") {
			member = p.fieldType()
		}
		decl.Entries = append(decl.Entries, p.entry(name, member))
	})
}

// entry reads the value and the attributes that may follow a name and its type.
func (p *parser) entry(name Value, typ *Type) Entry {
	entry := Entry{Pos: name.Pos, Name: name.Text, Type: typ}
	if p.accept("=") {
		entry.Value = p.constant()
	}
	entry.Attributes = p.metadata()
	return entry
}

func (p *parser) service() {
	p.need(identifier, "the service's name")
	p.metadata()
	for p.expect("{"); p.err == nil && !p.accept("}"); p.expect(";") {
		p.need(identifier, `a method's name or "}"`)
		p.expect("(")
		p.typeName()
		p.expect(")")
		p.expect(":")
		p.typeName()
		p.metadata()
	}
}

func (p *parser) fieldType() *Type {
	if !p.accept("[") {
		return p.typeName()
	}
	if p.is("[") {
		p.failAt(p.token.Pos, "a vector of vectors is not supported: wrap the inner one in a table")
	}
	typ := p.typeName()
	if typ.Vector = true; p.accept(":") {
		typ.Length = new(p.need(number, "the array's length"))
	}
	p.expect("]")
	return typ
}

func (p *parser) typeName() *Type {
	first := p.need(identifier, "a name")
	typ := &Type{Pos: first.Pos, Name: first.Text, Namespace: p.namespace}
	for parts := 2; p.accept("."); parts++ {
		if typ.Name += "." + p.need(identifier, "a name").Text; len(typ.Name) > maxName || parts > maxNameParts {
			p.failAt(typ.Pos, "a name with dots may have at most %d characters, in %d parts", maxName, maxNameParts)
		}
	}
	return typ
}

// functions are those that flatc works out in a default.
var functions = []string{"rad", "deg", "sin", "cos", "tan", "asin", "acos", "atan"}

func (p *parser) constant() *Value {
	value := p.token
	switch {
	case p.kind == identifier:
		value.Text = p.typeName().Name
		if p.is("(") && slices.Contains(functions, value.Text) {
			p.failAt(value.Pos, "the function %s is not supported: give the number that it stands for", value.Text)
		}
	case p.kind == number, p.kind == quoted:
		p.next()
	case p.accept("["):
		p.expect("]")
		value.Text = "[]"
	default:
		p.unexpected("a value")
	}
	return &value
}

// list reads items up to closer. A comma may follow the last.
func (p *parser) list(closer string, item func()) {
	for p.err == nil && !p.accept(closer) {
		if item(); !p.is(closer) && !p.accept(",") {
			p.unexpected(`"," or "` + closer + `"`)
		}
	}
}

func (p *parser) is(mark string) bool { return p.kind == punctuation && p.token.Text == mark }

func (p *parser) accept(mark string) bool {
	found := p.is(mark)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(mark string) {
	if !p.accept(mark) {
		p.unexpected(strconv.Quote(mark))
	}
}

func (p *parser) need(kind tokenKind, what string) Value {
	if p.kind != kind {
		p.unexpected(what)
	}
	return p.next()
}

func (p *parser) unexpected(want string) {
	if p.kind == end {
		p.failAt(p.token.Pos, "want %s, found the end of the file", want)
	}
	p.failAt(p.token.Pos, "want %s, found %.40q", want, p.token.Text)
}

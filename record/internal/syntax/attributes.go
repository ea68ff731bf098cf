package syntax

// builtIn holds the attributes that flatc knows. Those with a reason change what
// is on the wire in a way that is not supported.
var builtIn = map[string]string{
	"bit_flags": "", "deprecated": "", "force_align": "", "id": "", "key": "", "required": "",

	"cpp_ptr_type": "", "cpp_ptr_type_get": "", "cpp_str_flex_ctor": "", "cpp_str_type": "", "cpp_type": "",
	"csharp_partial": "", "hash": "", "idempotent": "", "native_custom_alloc": "", "native_default": "",
	"native_inline": "", "native_type": "", "native_type_pack_name": "", "original_order": "",
	"private": "", "shared": "", "streaming": "",

	"flexbuffer":        "without it, the field reads as plain bytes",
	"nested_flatbuffer": "without it, the field reads as plain bytes, which the inner table can open",
	"offset64":          "offsets have 32 bits here",
	"vector64":          "offsets have 32 bits here",
}

// metadata reads a list such as (id: 3, required), if there is one.
func (p *parser) metadata() Attributes {
	if !p.accept("(") {
		return nil
	}
	attributes := Attributes{}
	p.list(")", func() {
		name := p.attributeName()
		switch reason, known := builtIn[name.Text]; {
		case reason != "":
			p.failAt(name.Pos, "the attribute %s is not supported: %s", name.Text, reason)
		case !known && !p.attributes[name.Text]:
			p.failAt(name.Pos, "unknown attribute %[1]q: if it is your own, declare it first with attribute %[1]q;", name.Text)
		case attributes.Has(name.Text):
			p.failAt(name.Pos, "the attribute %q is given twice", name.Text)
		}
		attributes[name.Text] = &Value{Pos: name.Pos}
		if p.accept(":") {
			attributes[name.Text] = p.constant()
		}
	})
	return attributes
}

func (p *parser) attributeName() Value {
	if p.kind == quoted {
		return p.next()
	}
	return p.need(identifier, "the name of an attribute")
}

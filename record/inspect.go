package record

// FieldInfo describes a field.
type FieldInfo struct {
	Name string
	Type Type

	// Default is what a table's field gives [Record.Get] when it is not stored.
	Default any

	Optional   bool // a scalar declared "= null"
	Required   bool
	Deprecated bool
}

// A Type describes what a field, an element or a union's member holds.
type Type struct {
	Kind    Kind
	Name    string   // as a schema spells it: int64, [string], shop.Condition
	Elem    *Type    // of a vector or an array
	Len     int      // of an array
	Table   *Table   // of a table or a struct
	Members []Member // of an enum or a union, without a union's NONE
	Flags   bool     // the enum is bit_flags
}

// A Member is a value of an enum, or a member of a union.
type Member struct {
	Name  string
	Value any   // of the enum's Go type; a union's tag is a uint8
	Type  *Type // in a union
}

// Name returns the table's name, with its namespace.
func (t *Table) Name() string {
	if t == nil {
		return ""
	}
	return t.name
}

// Fields describes the fields that the schema declares, in order of id. The result
// is the caller's own.
func (t *Table) Fields() []FieldInfo {
	if t == nil {
		return nil
	}
	var infos []FieldInfo
	for i := range t.fields {
		if f := &t.fields[i]; !f.isTag {
			infos = append(infos, FieldInfo{
				Name: f.name, Type: f.describe(), Default: f.defaultValue(),
				Optional: f.optional, Required: f.required, Deprecated: f.deprecated,
			})
		}
	}
	return infos
}

func (t *typ) describe() Type {
	described := Type{Kind: t.kind, Name: t.String(), Len: t.length, Table: t.table}
	if t.elem != nil {
		described.Elem = new(t.elem.describe())
	}
	if t.enum == nil {
		return described
	}
	described.Flags = t.enum.flags
	for _, m := range t.enum.members {
		member := Member{Name: m.name, Value: boxScalar(t.enum.kind, m.bits)}
		if m.typ != nil {
			member.Type = new(m.typ.describe())
		} else if t.kind == KindUnion {
			continue
		}
		described.Members = append(described.Members, member)
	}
	return described
}

func (f *field) defaultValue() any {
	switch {
	case f.kind.isScalar() && !f.optional:
		return boxScalar(f.kind, f.defaultBits)
	case !f.hasDefault:
		return nil
	case f.kind == KindString:
		return f.defaultText
	case f.elem.kind == KindUint8:
		return []byte{}
	}
	return []any{}
}

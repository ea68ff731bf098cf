package record

import "github.com/evenkeel-go/evenkeel/record/internal/syntax"

func (r resolver) defineOuterStruct(d *definition) error { return r.defineStruct(d, 1) }

// defineStruct lays a struct out as C would, after the structs that it holds.
func (r resolver) defineStruct(d *definition, depth int) error {
	if d.height > 0 {
		return nil
	}
	if len(d.Entries) == 0 {
		return d.Errorf("struct %s has no fields", d.Name)
	}
	if err := r.defineInnerStructs(d, depth); err != nil {
		return err
	}
	t := d.table
	t.align, t.weight = 1, 1
	for i, entry := range d.Entries {
		f, err := r.structField(entry, d)
		if err != nil {
			return err
		}
		f.id, f.offset = i, roundUp(t.size, f.align)
		t.size, t.align, t.weight = f.offset+f.size, max(t.align, f.align), t.weight+f.weight
		if t.fields = append(t.fields, f); t.size > maxInline-maxAlign {
			return entry.Errorf("struct %s is over %d bytes", d.Name, maxInline-maxAlign)
		}
	}
	var err error
	if t.align, err = forcedAlign(d.Attributes, t.align); err != nil {
		return err
	}
	t.size = roundUp(t.size, t.align)
	t.weight = max(t.weight, int64(t.size))
	d.size, d.slotSize, d.align, d.weight = t.size, t.size, t.align, t.weight
	return t.index(d.Entries)
}

func (r resolver) defineInnerStructs(d *definition, depth int) error {
	height := 1
	d.height = -1
	for _, entry := range d.Entries {
		inner, _ := r.lookUp(entry.Type, d) // an unknown type is reported with its field
		if inner == nil || inner.kind != KindStruct || kindNamed(entry.Type.Name) != 0 {
			continue
		}
		if inner.height < 0 {
			return entry.Errorf("struct %s holds itself", inner.Name)
		}
		if depth+max(inner.height, 1) > maxStructDepth {
			return entry.Errorf("structs are nested over %d deep", maxStructDepth)
		}
		if err := r.defineStruct(inner, depth+1); err != nil {
			return err
		}
		height = max(height, inner.height+1)
	}
	d.height = height
	return nil
}

func (r resolver) structField(entry syntax.Entry, d *definition) (field, error) {
	t, err := r.typeOf(entry.Type, d)
	if err != nil {
		return field{}, err
	}
	if k := t.element().kind; k == 0 || !k.isInline() || !t.kind.isInline() {
		return field{}, entry.Type.Errorf("a struct holds only scalars, enums, structs and arrays of those; make %s a table", d.Name)
	}
	for _, name := range []string{"required", "deprecated"} {
		if attribute := entry.Attributes[name]; attribute != nil {
			return field{}, attribute.Errorf("a struct's field is always stored, and cannot be %s", name)
		}
	}
	f := newField(entry, t)
	if entry.Value != nil && (f.setDefault(entry.Value) != nil || f.defaultBits != 0 || f.optional) {
		return field{}, entry.Value.Errorf("a struct's field cannot have a default")
	}
	return f, nil
}

// forcedAlign returns the force_align among the attributes, or else natural.
func forcedAlign(attributes syntax.Attributes, natural int) (int, error) {
	forced := attributes["force_align"]
	if forced == nil {
		return natural, nil
	}
	n, err := parseInteger(KindUint8, forced.Text)
	if err != nil || n&(n-1) != 0 || int(n) < natural || n > maxAlign {
		return 0, forced.Errorf("force_align must be a power of two, from %d to %d", natural, maxAlign)
	}
	return int(n), nil
}

// roundUp takes a power of two.
func roundUp(n, align int) int { return (n + align - 1) &^ (align - 1) }

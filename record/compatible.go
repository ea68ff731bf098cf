package record

import (
	"errors"
	"fmt"
	"strconv"
)

// Compatible returns nil if every record that was stored under the older schema reads
// the same under the newer. Otherwise it returns an error for each change that
// breaks them, joined as by [errors.Join].
//
// Names are not stored, so whatever keeps its place and type may be renamed, though
// its JSON and its path then change.
func Compatible(older, newer *Schema) error {
	c := comparison{compared: map[[2]any]bool{}, kept: map[*Table]bool{}}
	c.roots(older.root, newer.root)
	byName := map[string]*Table{}
	for _, t := range newer.tables {
		byName[t.name] = t
	}
	for _, t := range older.tables {
		if same := byName[t.name]; same != nil && (t != older.root || same != newer.root) {
			c.records(t, same)
		}
	}
	for ; len(c.pending) > 0; c.pending = c.pending[1:] {
		c.fields(c.pending[0][0], c.pending[0][1]) // which may add more
	}
	for _, t := range older.tables {
		if !c.kept[t] {
			c.broken("table %s is gone, so records of it cannot be opened", t.name)
		}
	}
	return errors.Join(c.breaks...)
}

// A comparison pairs types by where they are used, and not by name.
type comparison struct {
	compared map[[2]any]bool
	kept     map[*Table]bool // the old tables that have a successor
	pending  [][2]*Table
	breaks   []error
}

func (c *comparison) broken(format string, args ...any) {
	c.breaks = append(c.breaks, fmt.Errorf(format, args...))
}

// isNew reports whether a pair has yet to be compared.
func (c *comparison) isNew(was, now any) bool {
	pair := [2]any{was, now}
	seen := c.compared[pair]
	c.compared[pair] = true
	return !seen
}

func (c *comparison) roots(was, now *Table) {
	switch {
	case was == nil:
	case now == nil:
		c.broken("root_type %s is gone", was.name)
	default:
		c.records(was, now)
	}
}

// records compares two tables as what a buffer starts with.
func (c *comparison) records(was, now *Table) {
	switch {
	case now.identifier == "", now.identifier == was.identifier:
	case was.identifier == "":
		c.broken("file_identifier %q is new to %s, and stored records lack it", now.identifier, now.name)
	default:
		c.broken("file_identifier changed from %q to %q", was.identifier, now.identifier)
	}
	c.tables(was, now)
}

func (c *comparison) tables(was, now *Table) {
	if c.kept[was] = true; c.isNew(was, now) {
		c.pending = append(c.pending, [2]*Table{was, now})
	}
}

func (c *comparison) fields(was, now *Table) {
	if was.isStruct && (was.size != now.size || len(was.fields) != len(now.fields)) {
		c.broken("struct %s had %d fields in %d bytes, and has %d in %d; a struct cannot change",
			was.name, len(was.fields), was.size, len(now.fields), now.size)
		return
	}
	if was.isStruct && was.align != now.align {
		c.broken("struct %s changed its alignment from %d to %d", was.name, was.align, now.align)
	}
	for i := range was.fields {
		if f := &was.fields[i]; !f.isTag {
			c.successor(was, f, now)
		}
	}
	for _, f := range now.required {
		if f.id >= len(was.fields) || !was.fields[f.id].required {
			c.broken("%s.%s is now required, and stored records may lack it", now.name, f.name)
		}
	}
	if now.key != nil && (was.key == nil || was.key.id != now.key.id) {
		c.broken("%s.%s is now the key, and stored vectors are not sorted by it", now.name, now.key.name)
	}
}

// successor compares a field with what has its id in the new table.
func (c *comparison) successor(owner *Table, was *field, t *Table) {
	where := owner.name + "." + was.name
	if namesake := t.byName[was.name]; namesake != nil && namesake.id != was.id {
		c.broken("%s moved from id %d to %d; keep the order of fields, and add new ones last", where, was.id, namesake.id)
		return
	}
	if was.id >= len(t.fields) || t.fields[was.id].isTag || t.byName[was.name] == nil && owner.byName[t.fields[was.id].name] != nil {
		c.broken("%s was removed; keep it, marked (deprecated)", where)
		return
	}
	switch now := &t.fields[was.id]; {
	case !c.sameShape(&was.typ, &now.typ):
		c.broken("%s changed type from %s to %s", where, was.shape(), now.shape())
	case now.deprecated:
	case was.optional != now.optional, was.hasDefault != now.hasDefault, was.defaultBits != now.defaultBits, was.defaultText != now.defaultText:
		c.broken("%s changed its default from %s to %s, and with it every record that leaves the field out",
			where, was.spellDefault(), now.spellDefault())
	}
}

// sameShape reports whether two types are stored alike, and compares what they hold.
func (c *comparison) sameShape(was, now *typ) bool {
	switch {
	case was.kind != now.kind || was.length != now.length:
		return false
	case was.elem != nil:
		return c.sameShape(was.elem, now.elem)
	case was.table != nil:
		c.tables(was.table, now.table)
	case was.enum != nil && now.enum != nil && c.isNew(was.enum, now.enum):
		c.enums(was.enum, now.enum)
	}
	return true
}

func (c *comparison) enums(was, now *enum) {
	if was.flags && !now.flags {
		c.broken("%s is no longer bit_flags", was.name)
		return
	}
	for _, m := range was.members {
		where, value := was.name+"."+m.name, boxScalar(was.kind, m.bits)
		switch namesake, successor := now.byName[m.name], now.member(m.bits); {
		case namesake != nil && namesake != successor:
			c.broken("%s changed its value from %v to %v", where, value, boxScalar(now.kind, namesake.bits))
		case successor == nil, namesake == nil && was.byName[successor.name] != nil:
			c.broken("%s was removed, and stored records may hold its value, %v", where, value)
		case m.typ != nil && !c.sameShape(m.typ, successor.typ):
			c.broken("%s changed type from %s to %s", where, m.typ.shape(), successor.typ.shape())
		}
	}
}

// shape spells a type with its kind, where the name alone would hide a change.
func (t *typ) shape() string {
	if elem := t.element(); elem.table != nil || elem.enum != nil {
		return fmt.Sprintf("%s (%s)", t, elem.kind)
	}
	return t.String()
}

func (f *field) spellDefault() string {
	switch {
	case f.optional:
		return "null"
	case f.kind.isScalar():
		return string(f.appendScalar(nil, f.defaultBits))
	case !f.hasDefault:
		return "none"
	case f.kind == KindVector:
		return "[]"
	}
	return strconv.Quote(f.defaultText)
}

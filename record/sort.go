package record

import (
	"sort"
	"strings"
)

// A keySorter orders a draft's vector by its elements' key, in place, since other
// languages look such a vector up by bisection.
type keySorter struct {
	*draft
	elem     *typ
	elements ref
}

func (s *keySorter) sort(d *draft, elem *typ, elements ref) {
	*s = keySorter{d, elem, elements}
	if !sort.IsSorted(s) {
		sort.Stable(s)
	}
}

func (s *keySorter) slot(i int) int { return s.elements.start + i*s.elem.slotSize }

func (s *keySorter) Len() int { return s.elements.count }

func (s *keySorter) Swap(i, j int) {
	a, b := s.bytes[s.slot(i):][:s.elem.slotSize], s.bytes[s.slot(j):]
	for k := range a {
		a[k], b[k] = b[k], a[k]
	}
}

func (s *keySorter) Less(i, j int) bool {
	key := s.elem.table.key
	if s.elem.kind == KindStruct {
		return s.compare(&key.typ, s.slot(i)+key.offset, s.slot(j)+key.offset) < 0
	}
	return s.compare(&key.typ, s.ref(s.slot(i)).start+key.slot, s.ref(s.slot(j)).start+key.slot) < 0
}

// compare orders two slots: structs and arrays by their parts in turn.
func (s *keySorter) compare(t *typ, a, b int) (order int) {
	switch t.kind {
	case KindString:
		return strings.Compare(s.text(a), s.text(b))
	case KindStruct:
		for i := 0; i < len(t.table.fields) && order == 0; i++ {
			f := &t.table.fields[i]
			order = s.compare(&f.typ, a+f.offset, b+f.offset)
		}
	case KindArray:
		for at := 0; at < t.size && order == 0; at += t.elem.size {
			order = s.compare(t.elem, a+at, b+at)
		}
	default:
		order = compareScalars(t.kind, s.view().bits(a, t.size), s.view().bits(b, t.size))
	}
	return order
}

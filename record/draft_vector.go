package record

// len returns the number of elements of the vector or array at a place.
func (d *draft) len(p place) int {
	if p.typ.kind == KindArray {
		return p.typ.length
	}
	return d.ref(p.at).count
}

// element returns a place that holds until the vector grows.
func (d *draft) element(p place, i int) place {
	elem := place{typ: p.typ.elem, at: p.at + i*p.typ.elem.slotSize}
	if p.typ.kind == KindVector {
		elem.at += d.ref(p.at).start - p.at
	}
	if p.tag != 0 {
		elem.tag = d.ref(p.tag).start + i
	}
	return elem
}

// renew gives the vector at a place n empty elements, and as many tags if it has them.
func (d *draft) renew(p place, n int) error {
	if !d.fits(int64(n) * int64(p.typ.elem.slotSize)) {
		return errTooLarge
	}
	d.setRef(p.at, ref{d.alloc(n * p.typ.elem.slotSize), n, n})
	if p.tag != 0 {
		d.setRef(p.tag, ref{d.alloc(n), n, n})
	}
	return nil
}

// push adds an empty element to the vector at a place, and a tag if it has them.
func (d *draft) push(p place) (place, error) {
	at, err := d.grow(p.at, p.typ.elem.slotSize)
	elem := place{typ: p.typ.elem, at: at}
	if p.tag != 0 && err == nil {
		elem.tag, err = d.grow(p.tag, 1)
	}
	return elem, err
}

// grow returns the slot of one more element. A full vector grows where it is if
// nothing follows it, and else moves to twice the room.
func (d *draft) grow(at, size int) (int, error) {
	r := d.ref(at)
	if !d.fits(int64(size)) {
		return 0, errTooLarge
	}
	switch {
	case r.count < r.room:
	case r.start+r.room*size == len(d.bytes):
		d.alloc(size)
		r.room++
	default:
		if r.room = 2*r.room + 1; !d.fits(int64(r.room) * int64(size)) {
			return 0, errTooLarge
		}
		start := d.alloc(r.room * size)
		copy(d.bytes[start:], d.bytes[r.start:][:r.count*size])
		r.start = start
	}
	r.count++
	d.setRef(at, r)
	return r.start + (r.count-1)*size, nil
}

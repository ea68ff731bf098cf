package record

// A view is a buffer. As a string it is a word smaller than a slice, which lets
// the compiler keep a Record in registers.
type view string

func (v view) u16(at int) int {
	b := v[at : at+2]
	return int(b[0]) | int(b[1])<<8
}

func (v view) u32(at int) uint32 {
	b := v[at : at+4]
	return uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24
}

func (v view) u64(at int) uint64 {
	b := v[at : at+8]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

func (v view) bits(at, size int) uint64 {
	switch size {
	case 1:
		return uint64(v[at])
	case 2:
		return uint64(v.u16(at))
	case 4:
		return uint64(v.u32(at))
	}
	return v.u64(at)
}

// follow returns what the offset at a place points to.
func (v view) follow(at int) int { return at + int(v.u32(at)) }

// text returns the string, or the vector of bytes, whose length is at a place.
func (v view) text(at int) string {
	return string(v[at+offsetSize:][:v.u32(at)])
}

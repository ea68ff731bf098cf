package record

import "errors"

// An Option changes how a record is written.
type Option uint8

const (
	// DropUnknown leaves out what the schema cannot hold, in place of failing with
	// [ErrUnknown].
	DropUnknown Option = 1 << iota

	// SizePrefixed starts the record with its length, as a little-endian uint32, and
	// aligns it as flatc --size-prefixed does. [Table.Open] takes what follows the length.
	SizePrefixed
)

func combine(options []Option) (all Option) {
	for _, option := range options {
		all |= option
	}
	return all
}

// A Builder makes records of one table. Handles set its fields, in any order and
// as often as they like; the last value wins. It copies all that it is given, and
// keeps the first fault for Finish to return.
//
// A Builder keeps its memory, so that one that is used again allocates nothing.
// It is for one goroutine at a time.
type Builder struct {
	*draft
	table *Table
	node  int
	err   error

	inner  *Builder // for the elements that VectorHandle.Add fills
	writer writer
	live   int // the draft's size when it last held nothing overwritten, or near
}

// NewBuilder returns a builder with no field set.
func (t *Table) NewBuilder() *Builder {
	b := &Builder{draft: new(draft), table: t}
	b.Reset()
	return b
}

var errFilling = errors.New("a builder cannot be reset or finished while Add is filling an element")

func (b *Builder) checkWhole() error {
	if b.draft != nil && b.filling > 0 {
		return errFilling
	}
	return b.table.checkRoot()
}

// Reset forgets every field, and any fault.
func (b *Builder) Reset() {
	if b.err = b.checkWhole(); b.err == nil {
		b.reset(b.table)
		b.live = 0
	}
}

// Edit resets the builder to a copy of r, so that a few fields can be changed.
// If a later schema wrote r, Finish refuses to lose what that schema added.
func (b *Builder) Edit(r Record) {
	switch b.Reset(); {
	case b.err != nil, r.table == nil:
	case r.table != b.table:
		b.err = errOtherTable(r.table, b.table)
	default:
		b.err = b.copyTable(0, r)
	}
}

// Finish appends the record to dst, which may be the buffer that was given to Edit.
// On an error it returns dst as it was. The fields stay set until Reset or Edit.
//
// A scalar that equals its default is left out, and a vector whose elements have a
// key is sorted by it. Every string must be UTF-8.
func (b *Builder) Finish(dst []byte, options ...Option) ([]byte, error) {
	if b.err != nil {
		return dst, b.err
	}
	if err := b.checkWhole(); err != nil {
		return dst, err
	}
	root, err := b.writer.record(b.draft, b.table, combine(options))
	if err != nil {
		return dst, err
	}
	b.compact(root)
	return append(dst, b.writer.out...), nil
}

// compact drops overwritten values, so that a builder that is never reset does not
// grow without end.
func (b *Builder) compact(root int) {
	const slack = 64 << 10
	if b.live != 0 && len(b.bytes) > 2*b.live+slack {
		written := view(borrowString(b.writer.out))
		b.Edit(tableAt(written, b.table, uint32(written.follow(root))))
	}
	if b.live == 0 {
		b.live = len(b.bytes)
	}
}

package record

import (
	"errors"
	"strings"

	"github.com/evenkeel-go/evenkeel/record/internal/jsontext"
)

// value reads anything but a union into a place, which is f's or lies within it.
func (r *jsonReader) value(to place, f *field) error {
	switch to.typ.kind {
	case KindString:
		return r.string(to)
	case KindStruct:
		return r.object(to.typ.table, to.at)
	case KindTable:
		return r.table(to)
	case KindVector:
		return r.elements(to, func(elem place, _ int) error { return r.value(elem, f) })
	case KindArray:
		return r.array(to, f)
	}
	bits, err := r.scalar(to.typ, f)
	r.putScalar(to, bits)
	return err
}

func (r *jsonReader) table(to place) error {
	if r.depth++; r.depth == maxDepth {
		return errDepth
	}
	if !r.fits(0) {
		return errTooLarge
	}
	err := r.object(to.typ.table, r.open(to))
	r.depth--
	return err
}

// elements calls read with a new place for each element of a vector.
func (r *jsonReader) elements(vector place, read func(elem place, i int) error) error {
	r.setRef(vector.at, ref{start: len(r.bytes)})
	i := 0
	return r.Each('[', func() error {
		elem, err := r.push(vector)
		if err == nil {
			err = read(elem, i)
		}
		if i++; err != nil {
			return inElement(i-1, err)
		}
		return nil
	})
}

func (r *jsonReader) array(to place, f *field) error {
	n := 0
	err := r.Each('[', func() error {
		if n++; n > to.typ.length {
			return r.Skip()
		}
		if err := r.value(r.element(to, n-1), f); err != nil {
			return inElement(n-1, err)
		}
		return nil
	})
	if err == nil && n != to.typ.length {
		return errArrayLength(to.typ, n)
	}
	return err
}

func (r *jsonReader) string(to place) error {
	quoted, err := r.Quoted()
	if err != nil {
		return err
	}
	if !r.fits(int64(len(quoted))) {
		return errTooLarge
	}
	start := r.alloc(offsetSize) + offsetSize
	r.bytes, err = quoted.Append(r.bytes)
	length := len(r.bytes) - start
	r.alloc(textRoom(length) - offsetSize - length)
	r.setRef(to.at, ref{start: start, count: length})
	return err
}

func (r *jsonReader) scalar(t *typ, f *field) (uint64, error) {
	if r.Peek() != '"' {
		start := r.Pos
		word := r.Word()
		if word == "" || t.enum != nil && word[0] > '9' {
			r.Pos = start
			return 0, r.Unexpected(t.String())
		}
		return t.parse(word)
	}
	if f.hashed {
		return 0, errors.New("hashing a string is not supported: give the hash as a number")
	}
	quoted, err := r.Quoted()
	if err != nil {
		return 0, err
	}
	text, err := r.unescape(quoted)
	if err != nil {
		return 0, err
	}
	return t.parse(text)
}

// unescape returns text that holds until the next call.
func (r *jsonReader) unescape(quoted jsontext.Quoted) (_ string, err error) {
	if !strings.Contains(string(quoted), `\`) {
		return string(quoted), nil
	}
	r.unescaped, err = quoted.Append(r.unescaped[:0])
	return borrowString(r.unescaped), err
}

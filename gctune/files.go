package gctune

import (
	"bytes"
	"errors"
	"io/fs"
	"strconv"
	"syscall"
)

// files reads small files into one buffer, so that watching makes next to no garbage.
type files struct {
	root   fs.FS // or nil
	buffer bytes.Buffer

	// starved is set by a read that failed for want of descriptors or memory. That
	// says nothing of the file, and comes just when the limit matters most.
	starved bool
}

// read returns nil on any fault. The text is good until the next read.
func (f *files) read(name string) []byte {
	if f.root == nil {
		return nil
	}
	file, err := f.root.Open(name)
	if err == nil {
		defer file.Close()
		f.buffer.Reset()
		_, err = f.buffer.ReadFrom(file)
	}
	if err != nil {
		f.starved = f.starved || errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.ENOMEM)
		return nil
	}
	return f.buffer.Bytes()
}

// field returns the number that follows name at the start of a line, or 0.
func field(text []byte, name string) int64 {
	for line := range bytes.Lines(text) {
		if key, rest, _ := bytes.Cut(line, []byte(" ")); string(key) == name {
			value, _, _ := bytes.Cut(bytes.TrimSpace(rest), []byte(" "))
			return number(value)
		}
	}
	return 0
}

// number returns 0 for all that is not a size, such as v2's "max" and the huge
// figure by which v1 says the same.
func number(text []byte) int64 {
	text = bytes.TrimSpace(text)
	if len(text) == 0 || text[0] < '0' || text[0] > '9' {
		return 0
	}
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil || n > maxSize {
		return 0
	}
	return n
}

package main

import (
	"bytes"
	"encoding/binary"
	"io"
)

// A copyWriter builds the input of COPY (FORMAT binary).
type copyWriter struct{ data []byte }

func newCopyWriter() *copyWriter {
	const flagsAndExtension = "\x00\x00\x00\x00\x00\x00\x00\x00"
	return &copyWriter{append(make([]byte, 0, 2<<20), "PGCOPY\n\xff\r\n\x00"+flagsAndExtension...)}
}

func (w *copyWriter) row(fields int16) {
	w.data = binary.BigEndian.AppendUint16(w.data, uint16(fields))
}

func (w *copyWriter) int2(values ...int16) {
	for _, v := range values {
		w.data = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint32(w.data, 2), uint16(v))
	}
}

func (w *copyWriter) int4(values ...int32) {
	for _, v := range values {
		w.data = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(w.data, 4), uint32(v))
	}
}

func (w *copyWriter) end() io.Reader {
	w.row(-1)
	return bytes.NewReader(w.data)
}

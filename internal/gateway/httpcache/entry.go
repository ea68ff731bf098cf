package httpcache

import (
	"encoding/binary"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

// An entry is a whole reply. It is shared, and never changed.
type entry struct {
	terms
	status int
	header message.Header
	body   []byte
}

// Records live only in the memory of the process that wrote them:
//
//	a reply  'r', the route, born, lifetime, ifError, refreshing, public, status and the
//	         header's size, in 8 bytes each; lines of "Name:value\n"; the body
//	an index 'i', the route, a nonce of 8 bytes, and the result of varyOf
//
// A URL's record is an index if its replies vary, by Vary or by their Key's Variant.
// Their keys hold the nonce, so dropping the index drops them all.
const (
	kindReply = 'r'
	kindIndex = 'i'
	wordSize  = 8
)

func appendWords(b []byte, words ...int64) []byte {
	for _, word := range words {
		b = binary.LittleEndian.AppendUint64(b, uint64(word))
	}
	return b
}

// openRecord returns what follows a record's kind and route, if they are these.
func openRecord(record []byte, kind byte, route *Route) ([]byte, bool) {
	if len(record) == 0 || record[0] != kind || binary.LittleEndian.Uint64(record[1:]) != route.ID {
		return nil, false
	}
	return record[1+wordSize:], true
}

func (e *entry) record(route *Route) []byte {
	size, public := 0, int64(0)
	for _, f := range e.header {
		size += len(f.Name) + len(f.Value) + len(":\n")
	}
	if e.public {
		public = 1
	}
	b := append(make([]byte, 0, 1+8*wordSize+size+len(e.body)), kindReply)
	b = appendWords(b, int64(route.ID), int64(e.born), int64(e.lifetime), int64(e.ifError), int64(e.refreshing), public, int64(e.status), int64(size))
	for _, f := range e.header {
		b = append(append(append(append(b, f.Name...), ':'), f.Value...), '\n')
	}
	return append(b, e.body...)
}

// entryIn returns nil unless the record is a reply of this route. Its body is part of the record.
func entryIn(record []byte, route *Route) *entry {
	b, ok := openRecord(record, kindReply, route)
	if !ok {
		return nil
	}
	next := func() (word time.Duration) {
		word, b = time.Duration(binary.LittleEndian.Uint64(b)), b[wordSize:]
		return word
	}
	e := &entry{terms: terms{next(), next(), next(), next(), next() == 1}, status: int(next())}
	size := next()
	lines := string(b[:size])
	e.header, e.body = make(message.Header, 0, strings.Count(lines, "\n")), b[size:]
	for line := range strings.Lines(lines) {
		name, value, _ := strings.Cut(line[:len(line)-1], ":")
		e.header.Add(name, value)
	}
	return e
}

// renewedBy returns the entry as a 304 updates it (RFC 9111, section 3.2). The fields
// that describe the stored bytes stay.
func (e *entry) renewedBy(news message.Header) *message.Reply {
	stays := func(name string) bool {
		return name == "Content-Encoding" || name == "Content-Range" || name == "Content-Md5" || name == "Content-Digest" || name == "Etag"
	}
	var header message.Header
	for _, f := range e.header {
		if stays(f.Name) || !news.Has(f.Name) && f.Name != "Age" && f.Name != "Date" {
			header = append(header, f)
		}
	}
	for _, f := range news {
		if !stays(f.Name) {
			header = append(header, f)
		}
	}
	return message.NewReply(e.status, header, e.body)
}

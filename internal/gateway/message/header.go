package message

import (
	"iter"
	"net/http"
	"net/textproto"
	"slices"
	"strings"
)

// A Header is a list of fields. For the dozen that a message has, a list is
// cheaper than a map to build, search and copy. Names are in canonical form.
type Header []Field

// A Field is one line of a header.
type Field struct{ Name, Value string }

// FromHTTP lists the fields of a header of net/http.
func FromHTTP(header http.Header) Header {
	h := make(Header, 0, len(header))
	for name, values := range header {
		for _, value := range values {
			h.Add(name, value)
		}
	}
	return h
}

// AddTo adds the fields to a header of net/http, with one allocation for all of them.
func (h Header) AddTo(header http.Header) {
	values := make([]string, len(h))
	for i, f := range h {
		if earlier := header[f.Name]; earlier != nil {
			header[f.Name] = append(earlier, f.Value)
		} else {
			values[i] = f.Value
			header[f.Name] = values[i : i+1 : i+1]
		}
	}
}

func (h Header) index(name string) int {
	for i := range h {
		if h[i].Name == name {
			return i
		}
	}
	return -1
}

// Has reports whether the field is there, even if it is empty.
func (h Header) Has(name string) bool { return h.index(name) >= 0 }

// Get returns the first value of a field, or "".
func (h Header) Get(name string) string {
	if i := h.index(name); i >= 0 {
		return h[i].Value
	}
	return ""
}

// Joined returns all the lines of a field as one value.
func (h Header) Joined(name string) (joined string) {
	first := h.index(name)
	if first < 0 {
		return ""
	}
	if !h[first+1:].Has(name) {
		return h[first].Value
	}
	var values []string
	for _, f := range h[first:] {
		if f.Name == name {
			values = append(values, f.Value)
		}
	}
	return strings.Join(values, ", ")
}

// Items yields the members of a field that is a list without quoted commas.
func (h Header) Items(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for item := range strings.SplitSeq(h.Joined(name), ",") {
			if item = textproto.TrimString(item); item != "" && !yield(item) {
				return
			}
		}
	}
}

// Lists reports whether a field has the item among its members, in any letter case.
func (h Header) Lists(name, item string) bool {
	for listed := range h.Items(name) {
		if strings.EqualFold(listed, item) {
			return true
		}
	}
	return false
}

// Add adds a line.
func (h *Header) Add(name, value string) { *h = append(*h, Field{name, value}) }

// Set replaces every line of a field with one.
func (h *Header) Set(name, value string) {
	h.Del(name)
	h.Add(name, value)
}

// Del removes every line of a field.
func (h *Header) Del(name string) { h.DelFunc(func(other string) bool { return other == name }) }

// DelFunc removes the fields whose names it is told to.
func (h *Header) DelFunc(remove func(name string) bool) {
	*h = slices.DeleteFunc(*h, func(f Field) bool { return remove(f.Name) })
}

// DropHops removes the fields that concern one connection (RFC 9110, section
// 7.6.1), and those that each hop writes for itself.
func (h *Header) DropHops() {
	var named map[string]bool
	for item := range h.Items("Connection") {
		if strings.EqualFold(item, "keep-alive") || strings.EqualFold(item, "close") {
			continue
		}
		if named == nil {
			named = make(map[string]bool)
		}
		named[http.CanonicalHeaderKey(item)] = true
	}
	h.DelFunc(func(name string) bool { return IsHop(name) || named[name] })
}

// IsHop reports whether a field never passes from one connection to the next.
func IsHop(name string) bool {
	switch name {
	case "Connection", "Keep-Alive", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade", "Http2-Settings",
		"Proxy-Authenticate", "Proxy-Authentication-Info", "Proxy-Authorization", "Content-Length":
		return true
	}
	return false
}

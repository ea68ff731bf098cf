package httpload

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/load/tape"
)

const maxHeaderBytes int64 = 2 << 30

// A headerSet renders headers, and keeps one copy of each result.
type headerSet struct {
	given, defaults []tape.Header
	dropped         []string // from a tape
	known           map[string]string
	bytes           int64
	scratch         []byte
}

// ofConnection are the headers that describe one connection or one encoding of a request.
var ofConnection = []string{
	"Content-Length", "Transfer-Encoding", "Connection", "Keep-Alive", "Proxy-Connection", "Upgrade", "HTTP2-Settings", "TE", "Expect",
}

func newHeaderSet(base URL, options *Options) *headerSet {
	s := &headerSet{
		defaults: []tape.Header{{Name: "User-Agent", Value: "evenkeel-load"}},
		given:    []tape.Header{{Name: "Host", Value: base.hostHeader()}},
		dropped:  slices.Concat(ofConnection, []string{"Proxy-Authorization"}),
		known:    map[string]string{},
	}
	for _, h := range options.Header {
		if strings.EqualFold(h.Name, "Host") {
			s.given[0].Value = h.Value
		} else if !among(ofConnection, h.Name) {
			s.given = append(s.given, h)
		}
	}
	if user := base.origin.User; user != nil && !has(s.given, "Authorization") {
		password, _ := user.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		s.given = append(s.given, tape.Header{Name: "Authorization", Value: "Basic " + basic})
	}
	if options.NoKeepAlive && !options.HTTP2 {
		s.given = append(s.given, tape.Header{Name: "Connection", Value: "close"})
	}
	if options.readsBody() {
		s.dropped = append(s.dropped, "Accept-Encoding") // the checks need it plain
	}
	return s
}

func (s *headerSet) render(recorded []tape.Header, body string) string {
	if s.bytes > maxHeaderBytes {
		return ""
	}
	text := s.scratch[:0]
	add := func(h tape.Header) {
		text = append(append(append(append(text, h.Name...), ": "...), h.Value...), "\r\n"...)
	}
	addUnlessSet := func(h tape.Header) {
		if !has(s.given, h.Name) && !has(recorded, h.Name) {
			add(h)
		}
	}
	for _, h := range s.given {
		add(h)
	}
	for _, h := range recorded {
		if !has(s.given, h.Name) && !among(s.dropped, h.Name) {
			add(h)
		}
	}
	for _, h := range s.defaults {
		addUnlessSet(h)
	}
	if body = strings.TrimSpace(body); strings.HasPrefix(body, "{") || strings.HasPrefix(body, "[") {
		addUnlessSet(tape.Header{Name: "Content-Type", Value: "application/json"})
	}
	s.scratch = text
	header, known := s.known[string(text)]
	if !known {
		header = string(text)
		s.known[header], s.bytes = header, s.bytes+int64(len(header))
	}
	return header
}

func has(headers []tape.Header, name string) bool {
	return slices.ContainsFunc(headers, func(h tape.Header) bool { return strings.EqualFold(h.Name, name) })
}

func among(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

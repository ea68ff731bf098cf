package httpload

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/evenkeel-go/evenkeel/internal/load/tape"
)

// A script is the requests of a test, ready for the wire. It never changes.
type script struct {
	requests []request
	routes   []string
	distinct int // how many different requests it can send
}

type request struct {
	method, target, body string
	header               string // whole lines, less Content-Length; shared by the requests that have the same
	route                uint8
	varies, bodyVaries   bool // it has placeholders; some are in its body
}

func newScript(base URL, options *Options) (*script, error) {
	method, err := tape.ParseMethod(options.Method)
	if err != nil {
		return nil, err
	}
	recorded := options.Tape
	if recorded == nil {
		recorded = []tape.Request{{}}
	}
	s := &script{requests: make([]request, len(recorded))}
	headers, names := newHeaderSet(base, options), make([]string, len(recorded))
	census := newCensus()
	for i, from := range recorded {
		r := request{method: cmp.Or(from.Method, method), target: base.target, body: from.Body}
		if from.Target != "" {
			r.target = base.join(from.Target)
		}
		if r.body == "" && from.Method != http.MethodGet && from.Method != http.MethodHead {
			r.body = options.Body
		}
		if r.method == "" && r.body != "" {
			r.method = http.MethodPost
		}
		r.method, r.header = cmp.Or(r.method, http.MethodGet), headers.render(from.Header, r.body)
		r.bodyVaries = census.ofBody(r.body).varies
		r.varies = r.bodyVaries || varies(r.target) || varies(r.header)
		s.distinct = min(s.distinct+census.count(&r), endless)
		s.requests[i], names[i] = r, cmp.Or(tagName(from.Tag), routeName(r.method, r.target))
	}
	if headers.bytes > maxHeaderBytes {
		return nil, errors.New("the tape's distinct headers come to over 2 GiB; use the start of it")
	}
	s.nameRoutes(names)
	return s, nil
}

func (s *script) at(seq int64) *request { return &s.requests[seq%int64(len(s.requests))] }

func (s *script) routeOf(seq int64) int { return int(s.at(seq).route) }

// appendWire appends a request as HTTP/1.1. A large body that every send can
// share is returned apart, and not copied.
func (r *request) appendWire(wire []byte, seq int64) (_ []byte, body string) {
	const worthSharing = 16 << 10
	wire = append(append(wire, r.method...), ' ')
	wire = append(r.appendText(wire, r.target, seq), " HTTP/1.1\r\n"...)
	wire = r.appendText(wire, r.header, seq)
	if r.bodyVaries {
		// Its length comes before it, so it is made first and then moved.
		start := len(wire)
		wire = appendFilled(wire, r.body, seq)
		return slices.Insert(wire, start, r.appendLength(make([]byte, 0, 48), len(wire)-start)...), ""
	}
	if wire = r.appendLength(wire, len(r.body)); len(r.body) >= worthSharing {
		return wire, r.body
	}
	return append(wire, r.body...), ""
}

func (r *request) appendText(wire []byte, text string, seq int64) []byte {
	if r.varies {
		return appendFilled(wire, text, seq)
	}
	return append(wire, text...)
}

// appendLength ends the header.
func (r *request) appendLength(wire []byte, length int) []byte {
	if length > 0 || r.method == http.MethodPost || r.method == http.MethodPut || r.method == http.MethodPatch {
		wire = append(strconv.AppendInt(append(wire, "Content-Length: "...), int64(length), 10), "\r\n"...)
	}
	return append(wire, "\r\n"...)
}

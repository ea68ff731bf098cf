// Package message holds the requests and replies that pass through the gateway,
// in a form that is tied to no server, client or version of HTTP.
package message

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/evenkeel-go/evenkeel/shed"
)

// A Sender is one stage on the way to a back end. It does not change a request,
// and keeps none after it returns. The end of ctx also ends the reply's body.
type Sender interface {
	Send(ctx context.Context, req *Request) (*Reply, error)
}

// A Request is ready for a back end.
type Request struct {
	Method string
	Host   string
	Target string // the path and query, as they go on the wire
	Header Header // less Host, and those that frame the body

	Body   []byte  // a body that is all here, and so can be sent twice
	Upload *Upload // or one that is still arriving

	Turn shed.Request // its place in the queue, if the back end has one
}

// An Upload is a body that is read as it is sent.
type Upload struct {
	io.Reader
	Length  int64       // or Unknown
	Trailer http.Header // its names are known at the start, and its values at the end
}

// Unknown is the length of a body that does not state one.
const Unknown = -1

// Safe reports whether the method only reads (RFC 9110, section 9.2.1).
func Safe(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions || method == http.MethodTrace
}

// Validate refuses a request that a back end could read as anything but itself.
func (r *Request) Validate() error {
	switch {
	case !httpguts.ValidHeaderFieldName(r.Method) || r.Method == http.MethodConnect:
		return fmt.Errorf("the method %.20q cannot be passed on", r.Method)
	case !httpguts.ValidHostHeader(r.Host):
		return fmt.Errorf("the host %.100q is not valid", r.Host)
	case !strings.HasPrefix(r.Target, "/") || strings.ContainsFunc(r.Target, func(c rune) bool { return c <= ' ' || c == '#' || c == 0x7f }):
		return fmt.Errorf(`the path %.100q must start with "/", and have its spaces, controls and "#" escaped`, r.Target)
	}
	for _, f := range r.Header {
		if !httpguts.ValidHeaderFieldName(f.Name) || !httpguts.ValidHeaderFieldValue(f.Value) {
			return fmt.Errorf("the header %.100q has a character that a header cannot carry", f.Name)
		}
	}
	return nil
}

// A Reply belongs to whoever receives it, who may change it and must close its body.
type Reply struct {
	Status int
	Header Header // less the hop-by-hop ones, and Content-Length
	Length int64  // or Unknown. To a HEAD, it is what a GET would bring

	// Body ends in io.EOF only if it is whole. After a 101 it is an
	// io.ReadWriteCloser, and is the connection.
	Body io.ReadCloser
	// Trailer is set once Body has ended.
	Trailer Header
}

// NewReply returns a reply whose body is all here. It never writes to body.
func NewReply(status int, header Header, body []byte) *Reply {
	whole := new(wholeBody)
	whole.Reset(body)
	return &Reply{Status: status, Header: header, Length: int64(len(body)), Body: whole}
}

type wholeBody struct{ bytes.Reader }

// Read returns io.EOF with the last bytes, which spares whoever passes them on a flush.
func (b *wholeBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if b.Len() == 0 {
		err = io.EOF
	}
	return n, err
}

func (*wholeBody) Close() error { return nil }

// IsEventStream reports whether the reply is of server-sent events.
func (r *Reply) IsEventStream() bool {
	return HasPrefixFold(r.Header.Get("Content-Type"), "text/event-stream")
}

// HasPrefixFold is strings.HasPrefix in any letter case.
func HasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

package backend

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

// standard is the transport for TLS and HTTP/2, which it leaves to net/http.
type standard struct {
	*http.Transport
	scheme, hostPort string
}

func (t *standard) CloseIdle() { t.CloseIdleConnections() }

func (t *standard) Send(ctx context.Context, req *message.Request, timeouts Timeouts) (*message.Reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	call := &standardCall{ctx: ctx, cancel: cancel, timeouts: timeouts}
	call.alarm = time.AfterFunc(timeouts.Reply, func() { cancel(os.ErrDeadlineExceeded) })

	out := (&http.Request{Method: req.Method, URL: t.urlOf(req.Target), Host: req.Host, Header: make(http.Header)}).WithContext(ctx)
	req.Header.AddTo(out.Header)
	if !req.Header.Has("User-Agent") {
		out.Header["User-Agent"] = nil // or net/http sends its own
	}
	if up := req.Upload; up != nil {
		out.Body, out.ContentLength, out.Trailer = io.NopCloser(pausingReader{up, call}), up.Length, up.Trailer
	} else if body := req.Body; len(body) > 0 {
		out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		out.Body, _ = out.GetBody()
		out.ContentLength = int64(len(body))
	}
	resp, err := t.RoundTrip(out) //nolint:bodyclose // closed with the reply's
	call.answered()
	if err != nil {
		defer cancel(nil)
		return nil, call.blame(err)
	}
	return call.adopt(resp, req)
}

// urlOf keeps net/http from escaping the path its own way.
func (t *standard) urlOf(target string) *url.URL {
	path, query, hasQuery := strings.Cut(target, "?")
	u := &url.URL{Scheme: t.scheme, Host: t.hostPort, Opaque: path, RawQuery: query, ForceQuery: hasQuery}
	if strings.HasPrefix(path, "//") { // as an opaque part, it would be read as a host
		u.Opaque, u.RawPath = "", path
		u.Path, _ = url.PathUnescape(path)
	}
	return u
}

// A standardCall keeps the time for one call, and serves as the reply's body.
type standardCall struct {
	ctx      context.Context
	cancel   context.CancelCauseFunc
	timeouts Timeouts
	alarm    *time.Timer
	resp     *http.Response
	reply    message.Reply

	mu       sync.Mutex
	hasReply bool // from then on, the upload leaves the alarm alone
}

func (c *standardCall) answered() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hasReply = true
	c.alarm.Stop()
}

func (c *standardCall) adopt(resp *http.Response, req *message.Request) (*message.Reply, error) {
	c.resp = resp
	c.reply = message.Reply{Status: resp.StatusCode, Header: message.FromHTTP(resp.Header), Length: resp.ContentLength, Body: c}
	if resp.StatusCode == http.StatusSwitchingProtocols {
		conn, ok := resp.Body.(io.ReadWriter)
		if !ok || !c.reply.Header.Lists("Upgrade", req.Header.Get("Upgrade")) {
			c.Close()
			return nil, errors.New("the back end switched to a protocol that was not asked for")
		}
		c.reply.Body = struct {
			io.ReadWriter
			io.Closer
		}{conn, c}
	}
	if resp.StatusCode == http.StatusNoContent || resp.StatusCode == http.StatusNotModified { // whatever length it states
		c.Close()
		c.reply.Body, c.reply.Length = http.NoBody, 0
	}
	c.reply.Header.DropHops()
	return &c.reply, nil
}

func (c *standardCall) Read(p []byte) (int, error) {
	c.alarm.Reset(c.timeouts.ForBody(c.reply.Length))
	n, err := c.resp.Body.Read(p)
	c.alarm.Stop()
	if errors.Is(err, io.EOF) {
		c.reply.Trailer = message.FromHTTP(c.resp.Trailer)
	} else if err != nil {
		err = c.blame(err)
	}
	return n, err
}

func (c *standardCall) Close() error {
	defer c.cancel(nil)
	return c.resp.Body.Close()
}

func (c *standardCall) blame(err error) error {
	if c.ctx.Err() != nil {
		return context.Cause(c.ctx)
	}
	return err
}

// A pausingReader stops a call's clock while it waits for the client.
type pausingReader struct {
	from io.Reader
	call *standardCall
}

func (r pausingReader) Read(p []byte) (int, error) {
	r.setClock(false)
	defer r.setClock(true)
	return r.from.Read(p)
}

func (r pausingReader) setClock(running bool) {
	c := r.call
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.hasReply:
	case running:
		c.alarm.Reset(c.timeouts.Reply)
	default:
		c.alarm.Stop()
	}
}

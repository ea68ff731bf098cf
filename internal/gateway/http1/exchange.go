package http1

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httputil"
	"sync"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

const (
	maxInterimReplies = 16
	maxKeptScratch    = 8 << 10
)

var errClosed = errors.New("the body was closed")

// An exchange is one request and its reply, and serves as the reply's body.
type exchange struct {
	ctx      context.Context
	conn     *conn // nil once it is let go
	timeouts Timeouts
	unwatch  func() bool // stops ctx from closing conn, and reports whether it was in time
	upload   *uploader   // or nil
	reply    message.Reply

	reusable bool
	left     int64     // of the body, or message.Unknown
	chunks   io.Reader // or nil
	err      error     // what Read returns once conn is nil
}

func start(ctx context.Context, cn *conn, timeouts Timeouts) *exchange {
	return &exchange{ctx: ctx, conn: cn, timeouts: timeouts, unwatch: context.AfterFunc(ctx, cn.abort)}
}

func (x *exchange) run(req *message.Request) (*message.Reply, error) {
	if err := x.send(req); err != nil {
		return nil, x.end(err)
	}
	h, err := x.receive()
	if x.upload != nil {
		err = x.upload.answered(err)
	}
	if err != nil {
		return nil, x.end(err)
	}
	x.reply = message.Reply{Status: h.status, Header: h.header, Length: h.length, Body: x}
	x.reusable, x.left = h.reusable, h.length
	switch {
	case h.status == http.StatusSwitchingProtocols:
		if !req.Header.Has("Upgrade") || !h.header.Lists("Upgrade", req.Header.Get("Upgrade")) {
			return nil, x.end(errors.New("the back end switched to a protocol that was not asked for"))
		}
		_ = x.conn.SetDeadline(time.Time{})
		x.reply.Body, x.reply.Length = tunnel{x.conn, x.unwatch}, message.Unknown
	case h.status == http.StatusNoContent || h.status == http.StatusNotModified:
		x.reply.Length = 0
		_ = x.end(io.EOF)
	case h.length == 0 || req.Method == http.MethodHead:
		_ = x.end(io.EOF)
	case h.chunked:
		x.chunks = httputil.NewChunkedReader(x.conn.in)
	case h.length == message.Unknown:
		x.reusable = false
	}
	x.reply.Header.DropHops()
	return &x.reply, nil
}

func (x *exchange) send(req *message.Request) error {
	cn := x.conn
	cn.scratch = appendRequest(cn.scratch[:0], req)
	if req.Upload == nil {
		return cn.ask(cn.scratch, x.timeouts.Reply)
	}
	if cn.isStale() {
		return errStale
	}
	_ = cn.SetReadDeadline(time.Time{})
	x.upload = &uploader{conn: cn, timeout: x.timeouts.Reply, done: make(chan struct{})}
	if _, err := x.upload.Write(cn.scratch); err != nil {
		return err
	}
	go x.upload.run(req.Upload)
	return nil
}

// receive passes over interim replies, such as 103.
func (x *exchange) receive() (h head, err error) {
	cn := x.conn
	for range maxInterimReplies {
		if cn.scratch, err = readBlock(cn.scratch[:0], cn.in); err != nil {
			return h, err
		}
		h, err = parseHead(string(cn.scratch))
		if err != nil || h.status >= http.StatusOK || h.status == http.StatusSwitchingProtocols {
			return h, err
		}
	}
	return h, errors.New("the back end sent only interim replies")
}

// Read returns io.EOF with the last bytes of a body of stated length, and by then
// the connection is free for another request.
func (x *exchange) Read(p []byte) (n int, err error) {
	cn := x.conn
	if cn == nil {
		return 0, x.err
	}
	if x.left == message.Unknown || cn.in.Buffered() == 0 {
		_ = cn.SetReadDeadline(time.Now().Add(x.timeouts.ForBody(x.left)))
	}
	switch {
	case x.chunks != nil:
		if n, err = x.chunks.Read(p); errors.Is(err, io.EOF) {
			err = x.readTrailer()
		}
	case x.left == message.Unknown:
		n, err = cn.in.Read(p)
	default:
		n, err = cn.in.Read(p[:min(int64(len(p)), x.left)])
		if x.left -= int64(n); x.left == 0 {
			err = io.EOF
		} else if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
	}
	if err != nil {
		err = x.end(err)
	}
	return n, err
}

// Buffered returns how many bytes have come that Read has yet to look at.
func (x *exchange) Buffered() int {
	if x.conn == nil {
		return 0
	}
	return x.conn.in.Buffered()
}

// readTrailer returns io.EOF if all is well.
func (x *exchange) readTrailer() (err error) {
	cn := x.conn
	if cn.scratch, err = readBlock(cn.scratch[:0], cn.in); err != nil {
		return err
	}
	if len(cn.scratch) > len("\r\n") {
		if x.reply.Trailer, err = parseFields(string(cn.scratch)); err != nil {
			return err
		}
	}
	return io.EOF
}

func (x *exchange) Close() error {
	if x.conn != nil {
		_ = x.end(errClosed)
	}
	return nil
}

// end lets the connection go, to be used again only if both messages were whole
// and nothing followed. It returns err, or the cause behind it.
func (x *exchange) end(err error) error {
	cn, inTime := x.conn, x.unwatch()
	if errors.Is(err, io.EOF) && inTime && x.reusable && cn.in.Buffered() == 0 && (x.upload == nil || x.upload.isSent()) {
		if cap(cn.scratch) > maxKeptScratch {
			cn.scratch = nil
		}
		cn.client.put(cn)
	} else {
		cn.Close()
	}
	if !errors.Is(err, io.EOF) && !inTime {
		err = context.Cause(x.ctx)
	}
	x.conn, x.err = nil, err
	return err
}

// An uploader sends a body while the reply is read, since a back end may answer
// before it has read all, or as it reads.
type uploader struct {
	conn    *conn
	timeout time.Duration
	done    chan struct{}

	mu       sync.Mutex
	hasReply bool
	ending   bool // only the last write is left
	err      error
}

func (u *uploader) Write(p []byte) (int, error) {
	_ = u.conn.SetWriteDeadline(time.Now().Add(u.timeout))
	return u.conn.Write(p)
}

func (u *uploader) run(up *message.Upload) {
	defer close(u.done)
	err := writeUpload(u, up, func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.ending = true
	})
	u.mu.Lock()
	defer u.mu.Unlock()
	u.err = err
	switch _, atSource := errors.AsType[sourceError](err); {
	case atSource:
		u.conn.Close()
	case u.hasReply:
	case err == nil:
		_ = u.conn.SetReadDeadline(time.Now().Add(u.timeout))
	default: // a back end that has stopped reading may have said why
		_ = u.conn.SetReadDeadline(time.Now().Add(min(u.timeout, time.Second)))
	}
}

// answered takes the outcome of reading the reply's head, and returns its cause.
func (u *uploader) answered(err error) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.hasReply = true
	if err != nil && u.err != nil {
		return u.err
	}
	return err
}

// isSent reports whether the whole body went out. A reply can overtake the return
// from the last write, so that is waited for, with its deadline brought forward.
func (u *uploader) isSent() bool {
	u.mu.Lock()
	ending := u.ending
	u.mu.Unlock()
	if !ending {
		return false
	}
	_ = u.conn.SetWriteDeadline(time.Now())
	<-u.done
	return u.err == nil
}

// A tunnel is a connection that has left HTTP.
type tunnel struct {
	conn    *conn
	unwatch func() bool
}

func (t tunnel) Read(p []byte) (int, error)  { return t.conn.in.Read(p) }
func (t tunnel) Write(p []byte) (int, error) { return t.conn.Write(p) }

func (t tunnel) Close() error {
	t.unwatch()
	return t.conn.Close()
}

package httpd

import (
	"bufio"
	"io"
	"net"
	"runtime"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
)

// Reply sets the body to what appendBody appends, and returns nil for a handler
// to return. The bytes go to the socket from where they were appended, so
// appendBody must return dst extended, and keep no hold of it.
func Reply(ctx *fasthttp.RequestCtx, contentType string, appendBody func(dst []byte) []byte) error {
	buf, ok := ctx.UserValue(bufferKey{}).(*buffer)
	if !ok {
		buf = buffers.Get().(*buffer)
		ctx.SetUserValue(bufferKey{}, buf)
	}
	buf.bytes = appendBody(buf.bytes[:0])
	ctx.Response.SetBodyRaw(buf.bytes)
	ctx.SetContentType(contentType)
	return nil
}

// Stream sends what write writes, after the handler has returned. It may take as
// long as it likes, while the client keeps reading. By the time that write fails
// the status has gone, so the body must be such that a client can tell.
func Stream(ctx *fasthttp.RequestCtx, contentType string, write func(io.Writer)) error {
	conn := ctx.Conn()
	ctx.SetContentType(contentType)
	ctx.SetBodyStreamWriter(func(w *bufio.Writer) { write(patientWriter{w, conn}) })
	return nil
}

// A patientWriter gives each write the time that a whole reply usually has.
type patientWriter struct {
	w    io.Writer
	conn net.Conn
}

func (p patientWriter) Write(b []byte) (int, error) {
	_ = p.conn.SetWriteDeadline(time.Now().Add(writeTimeout)) // a closed socket fails the write too
	return p.w.Write(b)
}

// A buffer is lent to a request until its reply is written. The response's own
// buffer would stay with the connection: a thousand idle clients would each pin
// their largest reply, and busy ones would each write to cold memory.
type buffer struct{ bytes []byte }

type bufferKey struct{}

// maxKeptReply is the largest buffer that is used again.
const maxKeptReply = 1 << 20

var buffers = sync.Pool{New: func() any { return &buffer{make([]byte, 0, 16<<10)} }}

// Close is called by fasthttp, which closes a request's user values after it
// has written the reply.
func (b *buffer) Close() error {
	if cap(b.bytes) <= maxKeptReply {
		buffers.Put(b)
	}
	return nil
}

func setProblem(resp *fasthttp.Response, problem *access.Problem) {
	resp.SetStatusCode(problem.Status)
	for name, value := range problem.Headers() {
		resp.Header.Set(name, value)
	}
	resp.SetBodyRaw(problem.JSON())
}

// GiveWay is for a request that was woken with many others. Once its reply is written,
// theirs are too before its connection is read again. A read straight away would find
// nothing, and cost a system call and a sleep.
func GiveWay(ctx *fasthttp.RequestCtx) { ctx.SetUserValue(yielder{}, yielder{}) }

type yielder struct{}

// Close is called as a buffer's is.
func (yielder) Close() error {
	runtime.Gosched()
	return nil
}

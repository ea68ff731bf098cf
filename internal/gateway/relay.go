package gateway

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

const relayBufferSize = 32 << 10

var relayBuffers = sync.Pool{New: func() any { return new([relayBufferSize]byte) }}

// relay sends a reply to the client, each part as it comes. An error means that the
// client has not had all of it.
func (x *exchange) relay(reply *message.Reply) error {
	out, isStream := outlet{x: x}, reply.Length == message.Unknown
	if x.route != nil && x.route.compress && negotiateGzip(x.r, reply) {
		out.gzip = takeGzip(x.w)
		defer returnGzip(out.gzip)
	}
	x.writeHeader(reply)
	if isStream && !isReady(reply.Body) { // a stream's first event may be long in coming
		if err := out.write(nil, true); err != nil {
			return err
		}
	}
	if isStream && reply.IsEventStream() {
		defer x.endAtDrain()()
	}

	buffer := relayBuffers.Get().(*[relayBufferSize]byte)
	defer relayBuffers.Put(buffer)
	for {
		n, readErr := reply.Body.Read(buffer[:])
		x.sent += int64(n)
		// Only a reply that has been flushed goes in chunks, which a trailer needs.
		if err := out.write(buffer[:n], readErr != io.EOF || len(reply.Trailer) > 0); err != nil {
			return err
		}
		if readErr == io.EOF {
			break
		}
		if readErr != nil {
			if x.r.Context().Err() == nil {
				x.edition.service.warn("a back end's reply was cut off", x.route.label, readErr)
			}
			return readErr
		}
	}
	for _, f := range reply.Trailer {
		x.w.Header().Add(http.TrailerPrefix+f.Name, f.Value)
	}
	return out.close()
}

// endAtDrain has a drain break off the reply, until the function that it returns is called.
func (x *exchange) endAtDrain() (unwatch func()) {
	done := make(chan struct{})
	stop := context.AfterFunc(x.edition.service.draining, func() {
		defer close(done)
		if x.r.ProtoMajor == 1 {
			x.conn.Close()
		} else { // which resets only this stream
			_ = http.NewResponseController(x.w).SetWriteDeadline(time.Unix(1, 0))
		}
	})
	return func() {
		if !stop() {
			<-done // x.w must not be used once the handler has returned
		}
	}
}

func isReady(body io.Reader) bool {
	buffered, ok := body.(interface{ Buffered() int })
	return ok && buffered.Buffered() > 0
}

func (x *exchange) writeHeader(reply *message.Reply) {
	if reply.Length != message.Unknown && reply.Status != http.StatusNoContent && reply.Status != http.StatusNotModified {
		reply.Header.Add("Content-Length", strconv.FormatInt(reply.Length, 10))
	}
	if x.upload != nil && x.r.ProtoMajor == 1 && x.upload.isUnfinished() {
		reply.Header.Add("Connection", "close")
	}
	header := x.w.Header()
	reply.Header.AddTo(header)
	if !reply.Header.Has("Content-Type") {
		header["Content-Type"] = nil // or net/http would guess one
	}
	x.w.WriteHeader(reply.Status)
}

// An outlet is the body of the reply to the client.
type outlet struct {
	x    *exchange
	gzip *gzip.Writer // or nil
}

func (o outlet) write(p []byte, flush bool) error {
	const usualHeader = 512
	if o.gzip == nil && o.x.r.ProtoMajor == 1 && len(p) > netHTTPBuffer-usualHeader {
		return o.x.conn.inOneWrite(func() error { return o.writeParts(p, true) })
	}
	return o.writeParts(p, flush)
}

func (o outlet) writeParts(p []byte, flush bool) (err error) {
	w := o.x.w
	o.setDeadline(true)
	if o.gzip != nil {
		if _, err = o.gzip.Write(p); err == nil && flush {
			err = o.gzip.Flush()
		}
	} else if len(p) > 0 {
		_, err = w.Write(p)
	}
	if err == nil && flush {
		err = http.NewResponseController(w).Flush()
		o.setDeadline(false)
	}
	return err
}

func (o outlet) close() error {
	o.setDeadline(true)
	if o.gzip != nil {
		return o.gzip.Close()
	}
	return nil
}

// setDeadline is for HTTP/2, in which a client can stall one stream and keep its connection flowing.
func (o outlet) setDeadline(writing bool) {
	if o.x.r.ProtoMajor != 2 {
		return
	}
	var deadline time.Time
	if writing {
		deadline = time.Now().Add(time.Duration(o.x.edition.Limits.StallTimeout))
	}
	_ = http.NewResponseController(o.x.w).SetWriteDeadline(deadline)
}

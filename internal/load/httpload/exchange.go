package httpload

import (
	"errors"
	"io"
	"net/http"

	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/load/http1"
)

// An exchange turns what an HTTP/1 connection reads into the outcome of its request.
type exchange struct {
	reply      http1.Reply
	inspection inspection
	reusable   bool // once it has ended
}

func (e *exchange) begin(r *request, checks *Checks) {
	e.reply.Reset(r.method == http.MethodHead)
	e.inspection.reset(checks)
	e.reusable = false
}

// receive takes the result of a read, and reports whether the request has ended.
func (e *exchange) receive(data []byte, readErr error) (_ load.Outcome, ended bool) {
	for len(data) > 0 && !e.reply.Whole() {
		body, rest, err := e.reply.Next(data)
		if err != nil {
			return load.Outcome{Cause: badReply, Err: err}, true
		}
		if data = rest; !e.inspection.take(body) {
			return tooLarge, true
		}
	}
	if readErr != nil && errors.Is(readErr, io.EOF) {
		e.reply.Closed()
	}
	switch {
	case e.reply.Whole():
		e.reusable = !e.reply.Close && len(data) == 0 && readErr == nil
		return e.inspection.outcome(e.reply.Status), true
	case readErr != nil:
		return failure(readErr), true
	}
	return load.Outcome{}, false
}

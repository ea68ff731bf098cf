package graphql

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime/debug"
	"sync"
)

// maxReceivedBytes bounds all the replies to one query.
const maxReceivedBytes = 16 << 20

var (
	// noContent is the value of a call that succeeded, and had nothing to say.
	noContent = &value{text: "true"}

	errNotJSON  = faultf(codeUnexpected, "the back end's reply is not JSON")
	errBroken   = faultf(codeBackend, "the back end's reply was cut off")
	errReceived = faultf(codeLimit, "the back ends' replies to the query are over %d bytes", maxReceivedBytes)
	errTimeout  = callFault(http.StatusGatewayTimeout, "the query ran out of time")
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// send makes a call. Several may run at once.
func (r *run) send(ctx context.Context, f *flight) (reply result) {
	defer func() {
		if v := recover(); v != nil {
			r.Log.Error("panic", "value", v, "stack", string(debug.Stack()))
			reply = result{fault: faultf(codeBackend, "the gateway failed; its log says why")}
		}
		if reply.fault != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			reply.fault = errTimeout
		}
	}()
	if f.reply.fault != nil {
		return f.reply
	}
	answer, problem := r.client.Call(ctx, f.Call)
	if problem != nil {
		return result{fault: callFault(problem.Status, problem.Detail)}
	}
	defer answer.Body.Close()

	body := buffers.Get().(*bytes.Buffer)
	defer func() {
		if body.Reset(); body.Cap() <= 256<<10 {
			buffers.Put(body)
		}
	}()
	_, err := body.ReadFrom(metered{answer.Body, r})
	switch status := answer.Status; {
	case status == http.StatusNotFound && f.Method == http.MethodGet && f.batch == nil:
		return result{}
	case status/100 != 2:
		return result{fault: callFault(status, fmt.Sprintf("the back end answered %d %s", status, http.StatusText(status)))}
	case errors.Is(err, errPastLimit):
		return result{fault: errReceived}
	case err != nil:
		return result{fault: errBroken}
	case body.Len() == 0:
		return result{value: noContent}
	}
	if v := f.parser.parse(bytes.TrimPrefix(body.Bytes(), []byte("\ufeff"))); v != nil {
		return result{value: v}
	}
	return result{fault: errNotJSON}
}

var errPastLimit = errors.New("past the limit")

// A metered body counts towards its run's limit.
type metered struct {
	body io.Reader
	run  *run
}

func (m metered) Read(p []byte) (int, error) {
	n, err := m.body.Read(p)
	if m.run.received.Add(int64(n)) > maxReceivedBytes {
		return 0, errPastLimit
	}
	return n, err
}

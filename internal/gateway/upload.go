package gateway

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

const (
	// smallBody is the most that is read before a back end is troubled.
	smallBody = 64 << 10
	// slowestByte is the worst pace that a body may keep up: 250 bytes a second.
	slowestByte = 4 * time.Millisecond
)

var (
	errSlowBody   = &access.Problem{Status: http.StatusRequestTimeout, Detail: "the body came too slowly"}
	errBrokenBody = &access.Problem{Status: http.StatusBadRequest, Detail: "the body was cut off, or is badly framed"}
)

// An upload is a request's body, held to the limits of size and pace. A transport
// may read it on another goroutine, until stop.
type upload struct {
	x       *exchange
	control *http.ResponseController
	trailer http.Header
	wanted  bool // if not, the body is left to net/http

	reading sync.Mutex // held through each Read
	size    int64
	maxSize int64
	stall   time.Duration
	credit  time.Duration // how long the client may still be waited for
	earns   time.Duration // credit for each byte

	mu             sync.Mutex
	ended, stopped bool
}

// watchBody puts a deadline on a body, whether or not it will be wanted: net/http
// reads what is left of one before it uses the connection again.
func (x *exchange) watchBody() {
	if x.r.ContentLength == 0 {
		return
	}
	limits := x.edition.Limits
	stall := time.Duration(limits.StallTimeout)
	x.upload = &upload{x: x, control: http.NewResponseController(x.w), maxSize: int64(limits.BodySize), stall: stall, credit: stall, earns: slowestByte}
	_ = x.upload.control.SetReadDeadline(x.started.Add(stall))
}

// attach gives the request its body: whole if it is small, and otherwise as it comes.
func (u *upload) attach(req *message.Request) *access.Problem {
	r := u.x.r
	u.wanted = true
	if r.ContentLength > u.maxSize {
		return u.tooLarge()
	}
	if 0 < r.ContentLength && r.ContentLength <= smallBody {
		body, err := io.ReadAll(u)
		problem, _ := errors.AsType[*access.Problem](err)
		req.Body = body
		return problem
	}
	if r.ProtoMajor == 2 && message.HasPrefixFold(r.Header.Get("Content-Type"), "application/grpc") { // a conversation, which may pause
		u.maxSize, u.stall = math.MaxInt64, u.x.route.timeouts.Stream
		u.credit, u.earns = u.stall, u.stall
	}
	for name := range r.Trailer {
		if mayClaim(name, false) && !message.IsHop(name) {
			if u.trailer == nil {
				u.trailer = make(http.Header)
			}
			u.trailer[name] = nil
		}
	}
	_ = u.control.EnableFullDuplex()
	_ = u.control.SetReadDeadline(time.Time{}) // a wait for the back end is not the client's
	req.Upload = &message.Upload{Reader: u, Length: r.ContentLength, Trailer: u.trailer}
	return nil
}

func (u *upload) tooLarge() *access.Problem {
	return &access.Problem{Status: http.StatusRequestEntityTooLarge, Detail: fmt.Sprintf("the body is over the limit of %d bytes", u.maxSize)}
}

// Read fails with io.EOF or a problem.
func (u *upload) Read(p []byte) (int, error) {
	u.reading.Lock()
	defer u.reading.Unlock()
	start := time.Now()
	if err := u.setDeadline(start.Add(u.credit)); err != nil {
		return 0, err
	}
	n, err := u.x.r.Body.Read(p)
	u.size += int64(n)
	u.credit = time.Duration(min(float64(u.credit-time.Since(start))+float64(n)*float64(u.earns), float64(u.stall)))
	switch {
	case u.size > u.maxSize:
		return 0, u.tooLarge()
	case err == nil:
		_ = u.setDeadline(time.Time{})
		return n, nil
	case errors.Is(err, os.ErrDeadlineExceeded):
		return n, errSlowBody
	case err != io.EOF:
		return n, errBrokenBody
	}
	for name := range u.trailer {
		u.trailer[name] = u.x.r.Trailer[name]
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.ended = true
	return n, io.EOF
}

// setDeadline sets none once the body has ended, since net/http would take its
// passing for the loss of the client.
func (u *upload) setDeadline(t time.Time) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	switch {
	case u.ended:
		return io.EOF
	case u.stopped:
		return errBrokenBody
	}
	_ = u.control.SetReadDeadline(t)
	return nil
}

// isUnfinished reports whether the connection is somewhere in the middle of the body,
// where it cannot carry another request.
func (u *upload) isUnfinished() bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.wanted && !u.ended
}

// stop returns once nobody is reading, and nobody can.
func (u *upload) stop() {
	if u.isUnfinished() {
		u.mu.Lock()
		u.stopped = true
		_ = u.control.SetReadDeadline(time.Unix(1, 0))
		u.mu.Unlock()
	}
	u.reading.Lock()
	defer u.reading.Unlock()
	// What the client has still to send is read for a moment, or a reset might
	// overtake the reply.
	if u.isUnfinished() && u.x.r.ProtoMajor == 1 {
		_ = u.control.SetReadDeadline(time.Now().Add(time.Second))
	}
}

package shed

import (
	"io"
	"net/http"
	"time"
)

// uploadGrace is how long a request may keep its slot while it waits for its own body.
const uploadGrace = 100 * time.Millisecond

// An upload is a request's body, which ends a ticket if the client is slow to
// send it. That time is not the back end's, and says nothing of its load.
type upload struct {
	io.ReadCloser
	ticket Ticket
	grace  time.Duration // what is left of it
	timer  *time.Timer
}

func withPatientBody(r *http.Request, ticket Ticket) *http.Request {
	if r.Body == nil || r.ContentLength == 0 {
		return r
	}
	watched := *r
	watched.Body = &upload{ReadCloser: r.Body, ticket: ticket, grace: uploadGrace}
	return &watched
}

func (u *upload) Read(p []byte) (int, error) {
	if u.grace <= 0 {
		u.release()
		return u.ReadCloser.Read(p)
	}
	if u.timer == nil {
		u.timer = time.AfterFunc(u.grace, u.release)
	} else {
		u.timer.Reset(u.grace)
	}
	start := time.Now()
	n, err := u.ReadCloser.Read(p)
	u.timer.Stop()
	u.grace -= time.Since(start)
	return n, err
}

func (u *upload) release() { u.ticket.Done(Ignored) }

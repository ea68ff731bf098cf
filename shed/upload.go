package shed

import (
	"io"
	"net/http"
	"time"
)

// uploadGrace is how long a request may keep its slot while it waits for its own body.
const uploadGrace = 100 * time.Millisecond

// An upload is a request's body, which ends a ticket if the client is slow to send it.
type upload struct {
	io.ReadCloser
	ticket Ticket
	grace  time.Duration // what is left of it
	timer  *time.Timer
}

// serveUpload gives next a copy of the request, since the server needs its own body back.
func serveUpload(next http.Handler, w *reply) {
	r, watched := w.request, *w.request
	watched.Body = &upload{ReadCloser: r.Body, ticket: w.ticket, grace: uploadGrace}
	// The server removes a form's files, and outer middleware may read the pattern.
	defer func() { r.MultipartForm, r.Pattern = watched.MultipartForm, watched.Pattern }()
	next.ServeHTTP(w, &watched)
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

// release reports the time so far, so that the limit can grow to suit many uploads.
func (u *upload) release() { u.ticket.Done(Served) }

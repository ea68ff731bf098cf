package flight

import (
	"net/http"
	"strings"
	"time"
)

// Middleware saves a recording when a request is slow. It is named by its method and
// path, without the query. A request that hangs is not waited for: it is saved once it
// has run for half of Window, or for Slow if that is longer, while its start is still
// in the trace and its stack is in the goroutine profile.
//
// WebSockets and event streams are meant to last, and are not timed. Keep other such
// routes, such as long polls and uploads, outside the middleware.
//
// It allocates nothing, and does not wrap the ResponseWriter.
func (r *Recorder) Middleware(next http.Handler) http.Handler {
	if r.opts.Slow == Never {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if !isStream(request.Header) {
			defer r.watch(request).end()
		}
		next.ServeHTTP(w, request)
	})
}

func isStream(header http.Header) bool {
	return strings.EqualFold(header.Get("Upgrade"), "websocket") || strings.HasPrefix(header.Get("Accept"), "text/event-stream")
}

// A watch times one request.
type watch struct {
	recorder     *Recorder
	alarm        *time.Timer
	start        time.Time
	method, path string
}

func (r *Recorder) watch(request *http.Request) *watch {
	w, ok := r.watches.Get().(*watch)
	if !ok {
		w = &watch{recorder: r}
	}
	w.start, w.method, w.path = time.Now(), request.Method, request.URL.Path
	if patience := max(r.opts.Slow, r.opts.Window/2); ok {
		w.alarm.Reset(patience)
	} else {
		w.alarm = time.AfterFunc(patience, func() { w.report(true) })
	}
	return w
}

func (w *watch) end() {
	// An alarm that has rung may still be reading the watch, so that one is dropped.
	quiet := w.alarm.Stop()
	w.report(false)
	if quiet {
		w.recorder.watches.Put(w)
	}
}

func (w *watch) report(unfinished bool) {
	r, took := w.recorder, time.Since(w.start)
	if r.isSlow(took) && r.admit(&r.slow) == 0 {
		r.enqueue(&r.slow, job{Recording: Recording{
			Cause: Slow, Note: w.method + " " + w.path, TookMillis: millis(took), Unfinished: unfinished,
		}})
	}
}

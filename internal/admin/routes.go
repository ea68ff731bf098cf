package admin

import (
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/pprof"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
)

func (s *Server) handler() http.Handler {
	metrics := promhttp.HandlerFor(s.Metrics, promhttp.HandlerOpts{
		ErrorLog:      slog.NewLogLogger(s.Log.Handler(), slog.LevelError),
		ErrorHandling: promhttp.ContinueOnError,
	})
	guarded := http.NewServeMux()
	guarded.Handle("/metrics", only(metrics.ServeHTTP, http.MethodGet, http.MethodHead))
	guarded.Handle("/reload", only(s.serveReload, http.MethodPost))
	guarded.HandleFunc("/debug/pprof/", pprof.Index)
	guarded.HandleFunc("/debug/pprof/cmdline", pprof.Cmdline)
	guarded.HandleFunc("/debug/pprof/profile", pprof.Profile)
	guarded.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	guarded.HandleFunc("/debug/pprof/trace", pprof.Trace)
	guarded.Handle("/console/api/", s.Data)
	s.routeFlight(guarded)
	guarded.HandleFunc("/", serveNotFound)

	mux := http.NewServeMux()
	mux.Handle("/healthz", only(serveOK, http.MethodGet, http.MethodHead))
	mux.Handle("/readyz", only(s.serveReady, http.MethodGet, http.MethodHead))
	pages := protect(only(s.Pages.ServeHTTP, http.MethodGet, http.MethodHead), s.refusePage)
	mux.Handle("/{$}", pages)
	mux.Handle("/console/", pages)
	mux.Handle("/console/api/", protect(guarded, s.refuse))
	mux.Handle("/", protect(guarded, s.refuse))
	return mux
}

// only stands in for a method in the mux's pattern, whose refusal is not JSON.
func only(next http.HandlerFunc, methods ...string) http.HandlerFunc {
	allow := strings.Join(methods, ", ")
	return func(w http.ResponseWriter, r *http.Request) {
		if slices.Contains(methods, r.Method) {
			next(w, r)
			return
		}
		w.Header().Set("Allow", allow)
		problem := access.Problem{Status: http.StatusMethodNotAllowed, Detail: r.URL.Path + " takes only " + allow}
		problem.Write(w)
	}
}

func serveNotFound(w http.ResponseWriter, _ *http.Request) {
	access.NotFound("this is the admin listener; it serves the console at /, /healthz, /readyz, /metrics, /reload, /debug/pprof/ and /debug/flight").Write(w)
}

func serveOK(w http.ResponseWriter, _ *http.Request) {
	_, _ = io.WriteString(w, "ok\n")
}

func (s *Server) serveReady(w http.ResponseWriter, r *http.Request) {
	if problem := s.Unready(); problem != nil {
		problem.Write(w)
		return
	}
	serveOK(w, r)
}

func (s *Server) serveReload(w http.ResponseWriter, r *http.Request) {
	force, problem := parseForce(r)
	if problem != nil {
		problem.Write(w)
		return
	}
	served, problem := s.Reload(force)
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout))
	if problem != nil {
		problem.Write(w)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(served); err != nil {
		s.Log.Warn("cannot send the reply to a reload", "error", err)
	}
}

func parseForce(r *http.Request) (bool, *access.Problem) {
	query := r.URL.Query()
	if !query.Has("force") {
		return false, nil
	}
	force, err := strconv.ParseBool(query.Get("force"))
	if err != nil {
		return false, access.BadField("force", "must be true or false")
	}
	return force, nil
}

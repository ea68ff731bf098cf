// Package admin is the operator's listener: health, metrics, profiles, recordings,
// reload, and the door to the console.
package admin

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/evenkeel-go/evenkeel/flight"
	"github.com/evenkeel-go/evenkeel/internal/access"
)

// The limits that docs/limits.md states.
const (
	maxHeaderBytes = 64 << 10
	readTimeout    = 10 * time.Second
	writeTimeout   = time.Minute // a profile or a reload adds its own time
	idleTimeout    = 2 * time.Minute
	stopTimeout    = time.Second // a profile under way does not hold the process up
)

// A Server is set up through its fields, all of which are needed but Flight.
type Server struct {
	// Exposed says that other machines can connect, so that all but health
	// and the console's empty pages needs a token.
	Exposed bool
	Guard   *access.Guard
	Metrics prometheus.Gatherer
	Log     *slog.Logger
	Flight  *flight.Recorder // nil if it is off

	// Pages serves / and the files under /console/, which hold no data and so need no
	// token. Data serves what is under /console/api/.
	Pages, Data http.Handler

	// Unready returns why the process should get no traffic, or nil.
	Unready func() *access.Problem

	// Reload returns what is now served, to be sent as JSON, or why nothing changed.
	Reload func(force bool) (any, *access.Problem)
}

// Serve answers requests until ctx ends, and closes ln.
func (s *Server) Serve(ctx context.Context, ln net.Listener) error {
	server := &http.Server{
		Handler:        s.handler(),
		MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout:    readTimeout,
		WriteTimeout:   writeTimeout,
		IdleTimeout:    idleTimeout,
		ErrorLog:       slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}
	defer server.Close()
	served := make(chan error, 1)
	go func() { served <- server.Serve(ln) }()

	select {
	case err := <-served:
		return fmt.Errorf("admin listener: %w", err)
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	err := server.Shutdown(grace)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return err
}

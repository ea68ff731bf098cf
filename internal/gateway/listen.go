package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"
)

const (
	maxStreams   = 250      // under way on one HTTP/2 connection
	maxFrameSize = 16 << 10 // for which each such connection keeps a buffer
)

// Listen opens the gateway's port, and returns its URL.
func (s *Service) Listen() (url string, _ error) {
	e := s.current.Load()
	ln, err := e.Listen.Listen("gateway.listen")
	if err != nil {
		return "", err
	}
	s.door.Listener = ln
	s.server = s.newServer(e.Limits)
	hasTLS := len(e.TLS) > 0
	s.serving.Go(func() {
		serve := s.server.Serve
		if hasTLS {
			serve = func(ln net.Listener) error { return s.server.ServeTLS(ln, "", "") }
		}
		if err := serve(s.door); !errors.Is(err, http.ErrServerClosed) {
			s.log.Error("the listener has failed", "error", err)
		}
	})
	url = schemeOf(hasTLS) + "://" + ln.Addr().String()
	s.log.Info("listening", "url", url)
	return url, nil
}

func (s *Service) newServer(limits Limits) *http.Server {
	server := &http.Server{
		Handler:           http.HandlerFunc(s.serve),
		ReadHeaderTimeout: time.Duration(limits.HeaderTimeout),
		IdleTimeout:       time.Duration(limits.IdleTimeout),
		MaxHeaderBytes:    int(limits.HeaderSize),
		HTTP2:             &http.HTTP2Config{MaxConcurrentStreams: maxStreams, MaxReadFrameSize: maxFrameSize},
		Protocols:         new(http.Protocols),
		ConnContext:       withConn,
		// What it logs is clients' doing, such as a handshake given up, and they could flood the log.
		ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelDebug),
		TLSConfig: &tls.Config{
			NextProtos: []string{"h2", "http/1.1"},
			GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
				return s.current.Load().certs.choose(hello), nil
			},
		},
	}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetHTTP2(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	return server
}

// Shutdown closes the port, and waits for the requests under way until ctx ends.
// WebSockets and event streams would never finish, so it ends them at once: their
// clients know to connect again.
func (s *Service) Shutdown(ctx context.Context) error {
	if s.server == nil {
		return nil
	}
	s.drain()
	s.door.closeUnused()
	err := s.server.Shutdown(ctx)
	if err != nil {
		s.server.Close()
	}
	s.serving.Wait()
	return err
}

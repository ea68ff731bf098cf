package backend

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/gateway/http1"
	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

// connectTimeout allows for one lost packet, which is sent again after a second.
const connectTimeout = 3 * time.Second

// Timeouts bound a call.
type Timeouts = http1.Timeouts

// A transport carries requests to one server.
type transport interface {
	Send(ctx context.Context, req *message.Request, timeouts Timeouts) (*message.Reply, error)
	CloseIdle()
}

// A connectError says that a request was never sent.
type connectError struct{ error }

func (e connectError) Unwrap() error { return e.error }

func isUnsent(err error) bool {
	_, ok := errors.AsType[connectError](err)
	return ok
}

// newTransport trusts the certificates in authorities, which is PEM, or else the system's.
func newTransport(address Address, authorities string) transport {
	dialer := net.Dialer{Timeout: connectTimeout}
	dial := func(ctx context.Context) (net.Conn, error) {
		conn, err := dialer.DialContext(ctx, "tcp", address.hostPort)
		if err != nil {
			return nil, connectError{err}
		}
		return conn, nil
	}
	if address.scheme == "http" {
		return http1.NewClient(dial)
	}

	t := &standard{scheme: "https", hostPort: address.hostPort, Transport: &http.Transport{
		DialContext:            func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) },
		TLSClientConfig:        &tls.Config{ClientSessionCache: tls.NewLRUClientSessionCache(0)},
		TLSHandshakeTimeout:    2 * connectTimeout,
		DisableCompression:     true,
		MaxIdleConnsPerHost:    1024,
		IdleConnTimeout:        time.Minute,
		MaxResponseHeaderBytes: http1.MaxHeadSize,
		Protocols:              new(http.Protocols),
	}}
	if address.scheme == "h2c" {
		t.scheme = "http"
		t.Protocols.SetUnencryptedHTTP2(true)
		return t
	}
	t.Protocols.SetHTTP1(true)
	t.Protocols.SetHTTP2(true)
	if authorities != "" {
		t.TLSClientConfig.RootCAs = x509.NewCertPool()
		t.TLSClientConfig.RootCAs.AppendCertsFromPEM([]byte(authorities))
	}
	return t
}

package httpload

import (
	"errors"
	"io"
	"net"
	"syscall"

	"github.com/evenkeel-go/evenkeel/internal/load"
)

// Why a request fails, beside the engine's causes and status_503 and its like.
const (
	refused     load.Cause = "connection_refused"
	reset       load.Cause = "connection_reset"
	closed      load.Cause = "connection_closed"
	unreachable load.Cause = "unreachable"
	noSuchHost  load.Cause = "dns"
	badTLS      load.Cause = "tls"
	badReply    load.Cause = "bad_reply"
	wrongBody   load.Cause = "wrong_body"
	network     load.Cause = "network"
)

var tooLarge = load.Outcome{Cause: "body_too_large", Err: errors.New("the body went on past --max-body")}

var errnoCauses = map[syscall.Errno]load.Cause{
	syscall.ECONNREFUSED: refused,
	syscall.ECONNRESET:   reset, syscall.ECONNABORTED: reset, syscall.EPIPE: reset,
	syscall.ENETUNREACH: unreachable, syscall.EHOSTUNREACH: unreachable, syscall.EAFNOSUPPORT: unreachable,
	syscall.ETIMEDOUT: load.Timeout,
	syscall.EMFILE:    load.NoSockets, syscall.ENFILE: load.NoSockets, syscall.ENOBUFS: load.NoSockets,
	syscall.EADDRNOTAVAIL: load.NoPorts, syscall.EADDRINUSE: load.NoPorts,

	// Windows Sockets has numbers of its own, which no other system uses.
	10061: refused, 10054: reset, 10053: reset, 10051: unreachable, 10065: unreachable,
	10060: load.Timeout, 10024: load.NoSockets, 10055: load.NoSockets, 10048: load.NoPorts, 10049: load.NoPorts,
}

// A causedError is one whose cause is known where it happens.
type causedError struct {
	cause load.Cause
	error
}

func (e causedError) Unwrap() error { return e.error }

// failure names the cause of an error, and keeps the error only if it says more.
func failure(err error) load.Outcome {
	if errno, ok := errors.AsType[syscall.Errno](err); ok && errnoCauses[errno] != "" {
		return load.Outcome{Cause: errnoCauses[errno]}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, net.ErrClosed) {
		return load.Outcome{Cause: closed}
	}
	if caused, ok := errors.AsType[causedError](err); ok {
		return load.Outcome{Cause: caused.cause, Err: err}
	}
	// In TLS 1.3, a server refuses a client's certificate after the handshake.
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "remote error" {
		return load.Outcome{Cause: badTLS, Err: err}
	}
	return load.Outcome{Cause: network, Err: err}
}

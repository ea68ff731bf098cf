//go:build !unix

package http1

import (
	"errors"
	"net"
)

// A socket is never made on this system.
type socket struct{}

func socketOf(net.Conn) *socket { return nil }

func (*socket) ask([]byte) error { return errors.ErrUnsupported }
func (*socket) isStale() bool    { return true }

//go:build unix

package http1

import (
	"errors"
	"net"
	"syscall"
)

// A socket is a connection as the system sees it.
//
// The plain way to ask is to check the connection, write, read, find nothing
// yet, wait, and read again. Here the check stands in for the first read: it is
// made with the poller armed, so whatever comes after it ends the wait.
type socket struct {
	conn net.Conn
	raw  syscall.RawConn
	step func(fd uintptr) (done bool) // checkAndWrite, made once

	request []byte // nil once it is written
	err     error
}

func socketOf(c net.Conn) *socket {
	sys, ok := c.(syscall.Conn)
	if !ok {
		return nil
	}
	raw, err := sys.SyscallConn()
	if err != nil {
		return nil
	}
	s := &socket{conn: c, raw: raw}
	s.step = s.checkAndWrite
	return s
}

// ask writes a request, and returns when there is something to read.
func (s *socket) ask(request []byte) error {
	s.request, s.err = request, nil
	if err := s.raw.Read(s.step); err != nil {
		return err
	}
	return s.err
}

func (s *socket) checkAndWrite(fd uintptr) (done bool) {
	switch {
	case s.request == nil:
		return true
	case hasNews(fd):
		s.err = errStale
	default:
		_, s.err = s.conn.Write(s.request)
	}
	s.request = nil
	return s.err != nil
}

func (s *socket) isStale() bool {
	stale := true
	_ = s.raw.Control(func(fd uintptr) { stale = hasNews(fd) }) // if that fails, it is closed
	return stale
}

func hasNews(fd uintptr) bool {
	var b [1]byte
	_, err := syscall.Read(int(fd), b[:])
	return !errors.Is(err, syscall.EAGAIN)
}

package httpload

import (
	"io"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Waking costs a generator more than a request does. So when the next send is
// near, a loop dozes: it sleeps until then, deaf to its sockets, and finds the
// replies afterwards. The kernel has stamped each with the time that it came.

const (
	// longestDoze bounds how much too long the first reply that needs attention can look.
	longestDoze = 500 * time.Microsecond
	attention   = 100 * time.Millisecond
)

// wait returns the events that have come by about wake.
func (l *loop) wait(wake time.Duration) ([]unix.EpollEvent, error) {
	now := l.lane.Now()
	if wake <= now || wake-now > longestDoze || now < l.attentiveUntil || l.poller.busyPoll || !l.lane.Paced() {
		return l.poller.wait(wake - now)
	}
	l.poller.doze(wake - now)
	return l.poller.wait(0)
}

// attend keeps the loop from dozing for a while. It follows whatever a doze
// would hold up or mistime: a connection or a send that waits, a reply that comes
// in pieces, and one with no stamp.
func (l *loop) attend() { l.attentiveUntil = l.lane.Now() + attention }

// receive reads from c, and says when the bytes came.
func (l *loop) receive(c *conn) (n int, at time.Duration, err error) {
	if !l.lane.Open() { // a client's wait lasts until it has read
		n, err = receive(c.fd, l.buffer)
		return n, l.lane.Now(), err
	}
	n, stamp, err := receiveStamped(c.fd, l.buffer)
	// The stamp is by the wall clock, which may have been set since.
	age := time.Since(stamp)
	if now := l.lane.Now(); age >= 0 && age <= now-c.sent {
		return n, now - age, err
	}
	l.attend()
	return n, l.lane.Now(), err
}

// doze sleeps for d, or until a signal.
func (p *poller) doze(d time.Duration) {
	var rings uint64
	p.setTimer(max(d, shortestSleep))
	p.rings, p.brisk = time.Time{}, true
	_, _, _ = unix.RawSyscall(unix.SYS_READ, uintptr(p.timer), uintptr(unsafe.Pointer(&rings)), unsafe.Sizeof(rings))
}

// askForStamps has the kernel note when a socket's data arrives.
func askForStamps(fd int) { _ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1) }

// receiveStamped also returns when the last of the bytes arrived, by the wall
// clock, or zero if the kernel does not say.
func receiveStamped(fd int, buffer []byte) (int, time.Time, error) {
	var control struct {
		unix.Cmsghdr
		stamp unix.Timespec
	}
	data := unix.Iovec{Base: &buffer[0]}
	data.SetLen(len(buffer))
	message := unix.Msghdr{Iov: &data, Iovlen: 1, Control: (*byte)(unsafe.Pointer(&control))}
	message.SetControllen(int(unsafe.Sizeof(control)))
	n, _, errno := unix.RawSyscall(unix.SYS_RECVMSG, uintptr(fd), uintptr(unsafe.Pointer(&message)), 0)
	switch {
	case errno != 0:
		return 0, time.Time{}, errno
	case n == 0:
		return 0, time.Time{}, io.EOF
	case control.Level != unix.SOL_SOCKET || control.Type != unix.SCM_TIMESTAMPNS:
		return int(n), time.Time{}, nil
	}
	return int(n), time.Unix(control.stamp.Unix()), nil
}

package httpload

import (
	"fmt"
	"io"
	"math/bits"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/evenkeel-go/evenkeel/internal/load"
)

// The system calls of the hot path are raw: they go without telling the
// scheduler, which would wake its monitor and hand the thread's CPU around for
// each. A raw call must not block for long, and pointers are converted only
// within the call's own arguments.

var errAgain error = unix.EAGAIN

// A poller is an epoll instance that can wait for less than a millisecond.
type poller struct {
	fd       int
	busyPoll bool
	brisk    bool // the last wait was short, so the next is likely to be
	noPwait2 bool // before Linux 5.11, or in a sandbox
	events   [512]unix.EpollEvent
}

func newPoller(busyPoll bool) (*poller, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("start a thread of the test: %w", err)
	}
	// epoll_pwait2 takes a 64-bit timespec even on a 32-bit system.
	return &poller{fd: fd, busyPoll: busyPoll, noPwait2: bits.UintSize < 64}, nil
}

func (p *poller) close() { _ = unix.Close(p.fd) }

func (p *poller) watch(op int, c *conn) error {
	event := unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLRDHUP, Fd: int32(c.fd), Pad: c.serial}
	if c.blocked {
		event.Events |= unix.EPOLLOUT
	}
	return unix.EpollCtl(p.fd, op, c.fd, &event)
}

// wait returns the events that come within d, and may return early with none.
// They are valid until the next call.
func (p *poller) wait(d time.Duration) ([]unix.EpollEvent, error) {
	// The kernel lets a timer run this much over, which would count as latency.
	const slack = 50 * time.Microsecond
	var timeout unix.Timespec
	if d > 0 && !p.busyPoll {
		timeout = unix.NsecToTimespec(int64(max(d-slack, 1)))
	}
	start := time.Now()
	n, errno := p.pwait(&timeout)
	p.brisk = time.Since(start) < 2*time.Millisecond
	switch errno {
	case 0:
		return p.events[:n], nil
	case unix.EINTR:
		return nil, nil
	case unix.ENOSYS, unix.EPERM:
		if !p.noPwait2 {
			p.noPwait2 = true
			return nil, nil
		}
	}
	return nil, fmt.Errorf("wait for replies: %w", errno)
}

// pwait blocks in a raw call only while the lane is brisk. If that wait turns
// out long, the signal by which the runtime preempts a goroutine ends it.
func (p *poller) pwait(timeout *unix.Timespec) (n uintptr, errno unix.Errno) {
	fd, room := uintptr(p.fd), uintptr(len(p.events))
	switch {
	case p.noPwait2:
		_, _ = unix.Ppoll([]unix.PollFd{{Fd: int32(p.fd), Events: unix.POLLIN}}, timeout, nil) // only to sleep
		n, _, errno = unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, fd, uintptr(unsafe.Pointer(&p.events)), room, 0, 0, 0)
	case p.brisk:
		n, _, errno = unix.RawSyscall6(unix.SYS_EPOLL_PWAIT2, fd, uintptr(unsafe.Pointer(&p.events)), room, uintptr(unsafe.Pointer(timeout)), 0, 0)
	default:
		n, _, errno = unix.Syscall6(unix.SYS_EPOLL_PWAIT2, fd, uintptr(unsafe.Pointer(&p.events)), room, uintptr(unsafe.Pointer(timeout)), 0, 0)
	}
	return n, errno
}

func transmit(fd int, data []byte) (int, error) {
	n, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, uintptr(fd), uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)), unix.MSG_NOSIGNAL, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

func receive(fd int, buffer []byte) (int, error) {
	n, _, errno := unix.RawSyscall6(unix.SYS_RECVFROM, uintptr(fd), uintptr(unsafe.Pointer(&buffer[0])), uintptr(len(buffer)), 0, 0, 0)
	switch {
	case errno != 0:
		return 0, errno
	case n == 0:
		return 0, io.EOF
	}
	return int(n), nil
}

// reserveDescriptors grows the process's table of them now. Each doubling
// holds a thread for milliseconds, and would come just as a target stalls.
func reserveDescriptors() {
	var limit unix.Rlimit
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) == nil {
		if high, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, int(min(limit.Cur-1, load.DefaultMaxInFlight))); err == nil {
			_ = unix.Close(high)
		}
	}
}

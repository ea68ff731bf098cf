package httpload

import (
	"cmp"
	"fmt"
	"io"
	"slices"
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

// A poller is an epoll instance with a timer. epoll's own timeout would be less
// exact, and would set the hardware's timer again for every wait.
type poller struct {
	fd, timer int
	rings     time.Time // when the timer will, or zero
	busyPoll  bool
	brisk     bool // the last wait was short, so the next is likely to be
	events    [512]unix.EpollEvent
}

const (
	timerEvent    = -1
	shortestSleep = 25 * time.Microsecond // about what it costs to sleep at all
)

func newPoller(busyPoll bool) (*poller, error) {
	fd, pollErr := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	timer, timerErr := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_CLOEXEC)
	p := &poller{fd: fd, timer: timer, busyPoll: busyPoll}
	// Edge-triggered, so that it need not be read.
	watchErr := unix.EpollCtl(fd, unix.EPOLL_CTL_ADD, timer, &unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLET, Fd: timerEvent})
	if err := cmp.Or(pollErr, timerErr, watchErr); err != nil {
		p.close()
		return nil, fmt.Errorf("start a thread of the test: %w", err)
	}
	return p, nil
}

func (p *poller) close() { _, _ = unix.Close(p.fd), unix.Close(p.timer) }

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
	start, timeout := time.Now(), 0
	if d > 0 && !p.busyPoll {
		p.ringWithin(d, start)
		timeout = -1
	}
	var n uintptr
	var errno unix.Errno
	if fd, room := uintptr(p.fd), uintptr(len(p.events)); p.brisk {
		// If it turns out long, the signal by which the runtime preempts a goroutine ends it.
		n, _, errno = unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, fd, uintptr(unsafe.Pointer(&p.events)), room, uintptr(timeout), 0, 0)
	} else {
		n, _, errno = unix.Syscall6(unix.SYS_EPOLL_PWAIT, fd, uintptr(unsafe.Pointer(&p.events)), room, uintptr(timeout), 0, 0)
	}
	p.brisk = time.Since(start) < 2*time.Millisecond
	if errno == unix.EINTR {
		return nil, nil
	} else if errno != 0 {
		return nil, fmt.Errorf("wait for replies: %w", errno)
	}
	events := slices.DeleteFunc(p.events[:n], func(e unix.EpollEvent) bool { return e.Fd == timerEvent })
	if len(events) < int(n) {
		p.rings = time.Time{}
	}
	return events, nil
}

// ringWithin leaves the timer alone if it will ring soon enough.
func (p *poller) ringWithin(d time.Duration, now time.Time) {
	d = max(d, shortestSleep)
	if p.rings.IsZero() || p.rings.Sub(now) > d+shortestSleep {
		p.rings = now.Add(d)
		p.setTimer(d)
	}
}

func (p *poller) setTimer(d time.Duration) {
	setting := unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}
	_, _, _ = unix.RawSyscall6(unix.SYS_TIMERFD_SETTIME, uintptr(p.timer), 0, uintptr(unsafe.Pointer(&setting)), 0, 0, 0) // it fails only on wrong arguments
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

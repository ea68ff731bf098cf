package httpload

import (
	"net"
	"net/http"
	"runtime"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestLoopAllocatesNothingForARequest(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() { // a server that allocates nothing either
		conn, err := listener.Accept()
		request, reply := make([]byte, 4096), []byte("HTTP/1.1 200 OK\r\nConnection: keep-alive\r\nContent-Length: 2\r\n\r\nhi")
		for err == nil {
			if _, err = conn.Read(request); err == nil {
				_, err = conn.Write(reply)
			}
		}
	}()
	service := open(t, Options{URL: "http://" + listener.Addr().String() + "/{{uuid}}", Body: "{{seq}}", Checks: Checks{BodyHas: []byte("hi")}})
	const requests = 2000
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r := run(t, service, inTurn(requests))
	runtime.ReadMemStats(&after)
	// The histograms grow, and each interval has its own.
	if n := int(after.Mallocs - before.Mallocs); r.OK != requests || !testenv.Race && n > requests/4+100*len(r.Timeline.Intervals) {
		t.Errorf("%d good requests allocated %d times", r.OK, n)
	}
}

func TestIdleConnectionThatClosedIsNoError(t *testing.T) {
	eachDriver(t, func(t *testing.T, d driver) {
		t.Parallel()
		s := d.serve(t, func(http.ResponseWriter, *http.Request) {})
		service := open(t, s.Options)
		run(t, service, inTurn(1))
		s.CloseClientConnections()
		// The request is due only after a pause, in which the driver hears of it.
		if r := run(t, service, load.Plan{Rate: load.Schedule{{Seconds: 0.4}, {From: 1, To: 1, Seconds: 60}}, Requests: 1}); r.OK != 1 || s.opened.Load() != 2 {
			t.Errorf("%d connections: %v", s.opened.Load(), r.Err())
		}
	})
}

func TestPollerWakes(t *testing.T) {
	p, err := newPoller(false)
	pair, pairErr := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil || pairErr != nil || p.watch(unix.EPOLL_CTL_ADD, &conn{fd: pair[0], serial: 7}) != nil {
		t.Fatal(err, pairErr)
	}
	defer p.close()
	defer unix.Close(pair[0])
	p.ringWithin(time.Hour, time.Now()) // which each shorter wait must override
	for range 3 {
		if events, err := p.wait(time.Millisecond); len(events) > 0 || err != nil {
			t.Errorf("with nothing to read, got %v, %v", events, err)
		}
	}
	_ = unix.Close(pair[1])
	if events, err := p.wait(time.Hour); len(events) != 1 || events[0].Pad != 7 {
		t.Errorf("after a hang-up, got %v, %v", events, err)
	}
}

package httpload

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// awaitStamps holds them on for a test: the kernel begins only a moment after it is first asked.
func awaitStamps(t *testing.T) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil || unix.Bind(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}) != nil {
		t.Fatal("no socket: ", err)
	}
	t.Cleanup(func() { _ = unix.Close(fd) })
	askForStamps(fd)
	self, _ := unix.Getsockname(fd)
	testenv.Eventually(t, "a stamp from before the read", func() bool {
		_ = unix.Sendto(fd, []byte("x"), 0, self)
		read := time.Now()
		_, stamp, _ := receiveStamped(fd, make([]byte, 1))
		return !stamp.IsZero() && stamp.Before(read)
	})
}

func TestReplyThatLiesUnreadIsTimedByItsArrival(t *testing.T) {
	awaitStamps(t)
	var arrived atomic.Int64
	both, held, written := make(chan struct{}), make(chan struct{}), make(chan struct{})
	s := driver{}.serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if arrived.Add(1) == 1 {
			<-both
			return
		}
		close(both)
		<-held
		w.WriteHeader(http.StatusNoContent)
		_ = http.NewResponseController(w).Flush()
		close(written)
	})
	s.Tape = paths("/a", "/b") // so that the lane asks for each request's route
	service, start := open(t, s.Options), time.Now()
	var answered time.Duration
	hold := sync.OnceFunc(func() { // as the loop records the first reply
		close(held)
		<-written
		answered = time.Since(start)
		time.Sleep(answered + 10*time.Millisecond)
	})
	service.Route = func(int64) int { hold(); return 0 }
	r := run(t, service, load.Plan{Rate: load.Steady(4000, time.Minute), Requests: 2})
	if r.OK != 2 || r.Latency.Max > 1.01*load.Millis(answered) {
		t.Errorf("both were answered within %v, but one took %v ms: %v", answered, r.Latency.Max, r.Err())
	}
}

func TestDozingFlattersNoReply(t *testing.T) {
	const work, requests = 2 * time.Millisecond, 200
	awaitStamps(t)
	for _, inPieces := range []bool{false, true} {
		s := driver{}.serve(t, func(w http.ResponseWriter, _ *http.Request) {
			if inPieces {
				_ = http.NewResponseController(w).Flush()
			}
			time.Sleep(work)
		})
		r := run(t, open(t, s.Options), load.Plan{Rate: load.Steady(4000, time.Minute), Requests: requests})
		if quickest := r.Histograms.Good.At(100.0 / requests); r.OK != requests || quickest < work {
			t.Errorf("in pieces %v: the quickest took %v: %v", inPieces, quickest, r.Err())
		}
	}
}

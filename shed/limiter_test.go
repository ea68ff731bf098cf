package shed_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evenkeel-go/evenkeel/shed"
)

func newLimiter(tb testing.TB, options shed.Options) *shed.Limiter {
	tb.Helper()
	limiter, err := shed.New(options)
	if err != nil {
		tb.Fatal(err)
	}
	return limiter
}

func acquire(tb testing.TB, limiter *shed.Limiter) shed.Ticket {
	tb.Helper()
	ticket, err := limiter.Acquire(context.Background(), shed.Request{})
	if err != nil {
		tb.Fatal(err)
	}
	return ticket
}

func TestBadOptionsAreNamed(t *testing.T) {
	for want, options := range map[string]shed.Options{
		"MaxWait is -1s":      {MaxWait: -time.Second},
		"MaxQueue is -1":      {MaxQueue: -1},
		"MinLimit is -1":      {MinLimit: -1},
		"MaxLimit is -1":      {MaxLimit: -1},
		"MaxQueue is -2":      {MaxWait: -time.Second, MaxQueue: -2},
		"above MaxLimit of 4": {MinLimit: 5, MaxLimit: 4},
	} {
		if _, err := shed.New(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestHugeOptionsMeanNoBound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		wide := newLimiter(t, shed.Options{MinLimit: math.MaxInt, MaxLimit: math.MaxInt})
		for range 1000 {
			acquire(t, wide)
		}
		patient := newLimiter(t, shed.Options{MaxLimit: 1, MaxQueue: math.MaxInt, MaxWait: math.MaxInt64})
		first := acquire(t, patient)
		time.AfterFunc(time.Minute, func() { first.Done(shed.Served) })
		acquire(t, patient)
	})
}

func TestPriorityText(t *testing.T) {
	for text, want := range map[string]shed.Priority{"low": shed.Low, "Normal": shed.Normal, "HIGH": shed.High} {
		var got shed.Priority
		err := got.UnmarshalText([]byte(text))
		if back, _ := got.MarshalText(); err != nil || got != want || string(back) != strings.ToLower(text) {
			t.Errorf("%s: read %v and wrote %s: %v", text, got, back, err)
		}
	}
	if err := new(shed.Priority).UnmarshalText([]byte("urgent")); err == nil {
		t.Error("urgent was taken for a priority")
	}
}

func TestOnlyTheFirstDoneCounts(t *testing.T) {
	limiter := newLimiter(t, shed.Options{})
	first := acquire(t, limiter)
	copied := first
	first.Done(shed.Served)
	acquire(t, limiter) // which reuses what the first one had
	first.Done(shed.Served)
	copied.Done(shed.Failed)
	shed.Ticket{}.Done(shed.Served)
	if got := limiter.Stats().InFlight; got != 1 {
		t.Errorf("%d in flight, want 1", got)
	}
}

func TestTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := newLimiter(t, shed.Options{MaxLimit: 1, MaxQueue: 4})
		first := acquire(t, limiter)
		var served, refused []int
		var all sync.WaitGroup
		for i, priority := range []shed.Priority{shed.Low, shed.Normal, -100, shed.Normal, 100} {
			all.Go(func() {
				ticket, err := limiter.Acquire(t.Context(), shed.Request{Priority: priority})
				if errors.Is(err, shed.ErrOverloaded) {
					refused = append(refused, i)
					return
				}
				served = append(served, i)
				ticket.Done(shed.Served)
			})
			time.Sleep(time.Millisecond)
		}
		first.Done(shed.Served)
		all.Wait()
		if !slices.Equal(served, []int{4, 1, 3, 2}) || !slices.Equal(refused, []int{0}) {
			t.Errorf("served %v and refused %v", served, refused)
		}
		got := limiter.Stats()
		if want := (shed.Stats{Limit: 1, Admitted: 5, Refused: 1, Queued: 5}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}

func TestWaitEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := newLimiter(t, shed.Options{MaxLimit: 1, MaxWait: 200 * time.Millisecond})
		for range 10 {
			ticket := acquire(t, limiter)
			time.Sleep(40 * time.Millisecond)
			ticket.Done(shed.Served)
		}
		acquire(t, limiter)
		for _, tt := range []struct {
			timeout, after time.Duration
			want           error
		}{
			{20 * time.Millisecond, 0, shed.ErrOverloaded}, // too short for the work
			{100 * time.Millisecond, 100 * time.Millisecond, context.DeadlineExceeded},
			{time.Hour, 200 * time.Millisecond, shed.ErrOverloaded},
		} {
			ctx, cancel := context.WithTimeout(t.Context(), tt.timeout)
			start := time.Now()
			_, err := limiter.Acquire(ctx, shed.Request{})
			cancel()
			if took := time.Since(start); !errors.Is(err, tt.want) || (took-tt.after).Abs() > 5*time.Millisecond {
				t.Errorf("with a timeout of %v: %v after %v", tt.timeout, err, took)
			}
		}
		if got := limiter.Stats(); got.Waiting != 0 || got.Refused != 2 || got.Canceled != 1 {
			t.Errorf("got %+v", got)
		}
	})
}

func TestRetryAfterVaries(t *testing.T) {
	limiter, seen := newLimiter(t, shed.Options{}), map[time.Duration]bool{}
	for range 200 {
		seen[limiter.RetryAfter()] = true
	}
	if len(seen) != 3 || !seen[time.Second] || !seen[3*time.Second] {
		t.Errorf("got %v", seen)
	}
}

// storm sends 4,000 requests a second for 5 s at 8 workers that take 40 ms, and
// returns how many were answered within a second.
func storm(limiter *shed.Limiter) int {
	workers := make(chan struct{}, 8)
	var inTime atomic.Int64
	var all sync.WaitGroup
	for i := range 20_000 {
		all.Go(func() {
			start := time.Now()
			ticket, err := limiter.Acquire(context.Background(), shed.Request{Client: strconv.Itoa(i)})
			if err != nil {
				return
			}
			workers <- struct{}{}
			time.Sleep(40 * time.Millisecond)
			<-workers
			ticket.Done(shed.Served)
			if time.Since(start) < time.Second {
				inTime.Add(1)
			}
		})
		time.Sleep(time.Second / 4000)
	}
	all.Wait()
	return int(inTime.Load())
}

func TestStormOfGoroutines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := newLimiter(t, shed.Options{})
		if got := storm(limiter); got < 900 {
			t.Errorf("%d answered in time, of a possible 1,000: %+v", got, limiter.Stats())
		}
	})
}

func TestCountOnlyHoldsNothingBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := newLimiter(t, shed.Options{CountOnly: true, MaxLimit: 4, MaxQueue: 6})
		start := time.Now()
		for range 25 {
			acquire(t, limiter)
		}
		got := limiter.Stats()
		if want := (shed.Stats{Limit: 4, InFlight: 25, Admitted: 10, Refused: 15}); got != want || time.Since(start) > 0 {
			t.Errorf("got %+v after %v, want %+v", got, time.Since(start), want)
		}
	})
}

func TestCancelsRaceWithTurns(t *testing.T) {
	const callers, each, most = 16, 500, 3
	limiter := newLimiter(t, shed.Options{MaxLimit: most, MaxQueue: 8})
	var inFlight atomic.Int64
	var all sync.WaitGroup
	for caller := range callers {
		all.Go(func() {
			for range each {
				ctx, cancel := context.WithCancel(t.Context())
				go cancel()
				ticket, err := limiter.Acquire(ctx, shed.Request{Priority: shed.Priority(rand.IntN(3) - 1), Client: strconv.Itoa(caller)})
				if err == nil {
					if inFlight.Add(1) > most {
						t.Error("MaxLimit was passed")
					}
					time.Sleep(time.Microsecond)
					inFlight.Add(-1)
				}
				ticket.Done(shed.Served)
			}
		})
	}
	all.Wait()
	if s := limiter.Stats(); s.InFlight != 0 || s.Waiting != 0 || s.Admitted+s.Refused+s.Canceled != callers*each {
		t.Errorf("got %+v", s)
	}
}

func TestAcquireAllocatesNothing(t *testing.T) {
	for _, options := range []shed.Options{{}, {CountOnly: true}} {
		limiter, address := newLimiter(t, options), []byte{10, 0, 0, 1}
		allocs := testing.AllocsPerRun(10_000, func() {
			ticket, _ := limiter.Acquire(context.Background(), shed.Request{Client: string(address)})
			ticket.Done(shed.Served)
		})
		if allocs != 0 {
			t.Errorf("%v allocations with %+v", allocs, options)
		}
	}
}

func BenchmarkAcquire(b *testing.B) {
	limiter := newLimiter(b, shed.Options{})
	b.ReportAllocs()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			ticket, _ := limiter.Acquire(context.Background(), shed.Request{Client: "10.0.0.1"})
			ticket.Done(shed.Served)
		}
	})
}

package cache

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"testing"
	"testing/synctest"
	"time"
)

var errDown = errors.New("the source is down")

// after returns a loader that takes a while, unless it is cancelled.
func after(d time.Duration, s stamp, err error) loadOne {
	return func(ctx context.Context) (stamp, error) {
		select {
		case <-time.After(d):
			return s, err
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
}

func tenfold(_ context.Context, keys []int) (map[int]stamp, error) {
	values := map[int]stamp{}
	for _, key := range keys {
		values[key] = stamp(10*key + 10)
	}
	return values, nil
}

// An outcome is how a Load of key 1 ended.
type outcome struct {
	value  stamp
	err    error
	thrown any
}

// startLoad returns once its Load has ended or is waiting.
func startLoad(ctx context.Context, c subject, fn loadOne) <-chan outcome {
	ended := make(chan outcome, 1)
	go func() {
		var o outcome
		o.thrown = thrown(func() { o.value, o.err = c.load(ctx, 1, fn) })
		ended <- o
	}()
	synctest.Wait()
	return ended
}

func (o outcome) want(t *testing.T, value stamp, err error) {
	t.Helper()
	if o.value != value || !errors.Is(o.err, err) || o.thrown != nil {
		t.Errorf("Load gave %+v, want %d and %v", o, value, err)
	}
}

func wantLoad(t *testing.T, c subject, fn loadOne, value stamp, err error) outcome {
	t.Helper()
	o := <-startLoad(t.Context(), c, fn)
	o.want(t, value, err)
	return o
}

func TestCallersShareALoad(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, c subject) {
		var callers []<-chan outcome
		for i := range 20 {
			callers = append(callers, startLoad(t.Context(), c, after(time.Second, stamp(i+1), nil)))
		}
		for _, caller := range callers {
			(<-caller).want(t, 1, nil)
		}
		wantLoad(t, c, after(0, 99, nil), 1, nil)
		stats := c.Stats()
		equal(t, "loads, misses and hits", [3]uint64{stats.Loads, stats.Misses, stats.Hits}, [3]uint64{1, 20, 1})
	})
}

func TestAFailureIsSharedAndNotStored(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, c subject) {
		first := startLoad(t.Context(), c, after(time.Second, 5, errDown))
		wantLoad(t, c, after(0, 6, nil), 0, errDown)
		(<-first).want(t, 0, errDown)
		wantLoad(t, c, after(0, 7, nil), 7, nil)
		equal(t, "failures", c.Stats().LoadFailures, 1)
	})
}

func TestOneCancellationFailsNoOtherCaller(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, c subject) {
		type name struct{}
		ctx, cancel := context.WithTimeout(context.WithValue(t.Context(), name{}, "first"), time.Second)
		defer cancel()
		start := time.Now()
		first := startLoad(ctx, c, func(ctx context.Context) (stamp, error) {
			equal(t, "the context's value", ctx.Value(name{}), "first")
			return after(time.Hour, 1, nil)(ctx)
		})
		second := startLoad(t.Context(), c, after(0, 2, nil))
		(<-first).want(t, 0, context.DeadlineExceeded)
		equal(t, "the first caller's wait", time.Since(start), time.Second)
		(<-second).want(t, 1, nil)
	})
}

func TestALoadThatNobodyWantsIsCancelled(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, c subject) {
		ctx, cancel := context.WithCancel(t.Context())
		abandoned := startLoad(ctx, c, func(ctx context.Context) (stamp, error) {
			<-ctx.Done()
			time.Sleep(time.Minute)
			return 1, nil
		})
		cancel()
		(<-abandoned).want(t, 0, context.Canceled)
		(<-startLoad(ctx, c, after(0, 3, nil))).want(t, 0, context.Canceled)

		wantLoad(t, c, after(0, 2, nil), 2, nil) // does not join the one that is ending
		time.Sleep(time.Hour)
		(<-startLoad(ctx, c, nil)).want(t, 2, nil) // a hit needs no live context
		equal(t, "loads", c.Stats().Loads, 2)
	})
}

func TestAPanicReachesEachCaller(t *testing.T) {
	inBubble(t, Options{NotFoundTTL: time.Hour}, func(t *testing.T, c subject) {
		explode := func(context.Context) (stamp, error) {
			time.Sleep(time.Second)
			panic(ErrNotFound) // which, thrown, must not be remembered
		}
		for _, caller := range []<-chan outcome{startLoad(t.Context(), c, explode), startLoad(t.Context(), c, explode)} {
			err, _ := (<-caller).thrown.(error)
			wantError(t, err, ErrNotFound)
			wantMessage(t, err, "panicked", "load_test.go")
		}
		wantLoad(t, c, after(0, 2, nil), 2, nil)
		equal(t, "failures", c.Stats().LoadFailures, 1)
	})
}

func TestGoexitFailsALoad(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, c subject) {
		wantLoad(t, c, func(context.Context) (stamp, error) { runtime.Goexit(); return 1, nil }, 0, errExited)
		wantLoad(t, c, after(0, 2, nil), 2, nil)
	})
}

func TestAWriteWinsOverALoad(t *testing.T) {
	for name, write := range map[string]struct {
		do    func(subject)
		leave stamp
	}{
		"Set":    {func(c subject) { c.set(1, 2) }, 2},
		"Delete": {func(c subject) { c.delete(1) }, 0},
		"no TTL": {func(c subject) { c.setFor(1, 2, 0) }, 0},
		"Clear":  {subject.Clear, 0},
	} {
		for loaded, err := range []error{ErrNotFound, nil} {
			t.Run(fmt.Sprint(name, " ", err), func(t *testing.T) {
				inBubble(t, Options{NotFoundTTL: time.Hour}, func(t *testing.T, c subject) {
					caller := startLoad(t.Context(), c, after(time.Second, stamp(loaded), err))
					write.do(c)
					(<-caller).want(t, stamp(loaded), err)
					wantValue(t, c, 1, write.leave)
					equal(t, "Len", c.Len(), min(int(write.leave), 1))
				})
			})
		}
	}
}

func TestALoadAfterADeleteStartsAfresh(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, c subject) {
		older := startLoad(t.Context(), c, after(time.Second, 1, nil))
		c.delete(1)
		newer := startLoad(t.Context(), c, after(time.Minute, 2, nil))
		(<-older).want(t, 1, nil)
		wantValue(t, c, 1, 0)
		(<-newer).want(t, 2, nil)
		wantValue(t, c, 1, 2)
	})
}

func TestALoaderCanGiveItsOwnTTL(t *testing.T) {
	inBubble(t, Options{TTL: time.Hour}, func(t *testing.T, c subject) {
		wantLoad(t, c, func(context.Context) (stamp, error) { c.setFor(1, 1, time.Second); return 1, nil }, 1, nil)
		time.Sleep(time.Second)
		wantValue(t, c, 1, 0)
	})
}

func TestCloseCancelsLoads(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, c subject) {
		start := time.Now()
		caller := startLoad(t.Context(), c, after(time.Hour, 1, nil))
		c.Close()
		(<-caller).want(t, 0, ErrClosed)
		equal(t, "the wait", time.Since(start), 0)
		wantLoad(t, c, nil, 0, ErrClosed)
		_, _, err := c.loadMany(t.Context(), []int{1, 2}, nil)
		wantError(t, err, ErrClosed)
	})
}

package cache

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"testing"
	"time"
)

func TestNotFoundIsRemembered(t *testing.T) {
	inBubble(t, Options{NotFoundTTL: time.Second, StaleFor: time.Hour}, func(t *testing.T, c subject) {
		wantLoad(t, c, after(0, 5, fmt.Errorf("row 1: %w", ErrNotFound)), 0, ErrNotFound)
		time.Sleep(time.Second - time.Millisecond)
		wantLoad(t, c, nil, 0, ErrNotFound)
		wantMany(t, c, []int{1}, nil, []stamp{0}, []error{ErrNotFound}, nil)
		wantValue(t, c, 1, 0)
		wantContents(t, c, nil)
		equal(t, "Len", c.Len(), 1)
		stats := c.Stats()
		equal(t, "hits, misses and failures", [3]uint64{stats.Hits, stats.Misses, stats.LoadFailures}, [3]uint64{2, 2, 0})

		time.Sleep(time.Millisecond)
		equal(t, "the error, which is not stale", wantLoad(t, c, after(0, 0, errDown), 0, errDown).err, errDown)
		wantLoad(t, c, after(0, 0, ErrNotFound), 0, ErrNotFound)
		c.set(1, 2)
		wantLoad(t, c, nil, 2, nil)
	})
}

func TestNotFoundIsForgottenByDefault(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, c subject) {
		wantLoad(t, c, after(0, 0, ErrNotFound), 0, ErrNotFound)
		wantLoad(t, c, after(0, 1, nil), 1, nil)
	})
}

func TestStaleIsServedWhenTheLoaderFails(t *testing.T) {
	inBubble(t, Options{TTL: time.Second, StaleFor: time.Minute}, func(t *testing.T, c subject) {
		c.set(1, 1)
		time.Sleep(time.Second)
		wantValue(t, c, 1, 0)
		wantContents(t, c, nil)
		equal(t, "Len", c.Len(), 1)
		time.Sleep(time.Minute - time.Millisecond)
		wantError(t, wantLoad(t, c, after(0, 0, errDown), 1, ErrStale).err, errDown)

		time.Sleep(time.Millisecond)
		equal(t, "the error", wantLoad(t, c, after(0, 0, errDown), 0, errDown).err, errDown)
		equal(t, "Len", c.Len(), 0)
	})
}

func TestAStaleValueGivesWay(t *testing.T) {
	inBubble(t, Options{TTL: time.Second, StaleFor: Forever}, func(t *testing.T, c subject) {
		for _, end := range []func(){
			func() { c.delete(1) },
			func() { wantLoad(t, c, after(0, 0, ErrNotFound), 0, ErrNotFound) },
		} {
			c.set(1, 1)
			time.Sleep(time.Hour)
			wantLoad(t, c, after(0, 2, nil), 2, nil)
			time.Sleep(time.Hour)
			end()
			wantLoad(t, c, after(0, 0, errDown), 0, errDown)
		}
		wantLoad(t, c, func(context.Context) (stamp, error) { c.set(1, 3); return 0, errDown }, 3, nil)
	})
}

func TestErrStaleNeverComesWithoutAValue(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, c subject) {
		cause := &fs.PathError{Op: "read", Err: errDown}
		err := wantLoad(t, c, after(0, 1, fmt.Errorf("%w: %w", ErrStale, cause)), 0, errDown).err
		equal(t, "whether it is ErrStale", errors.Is(err, ErrStale), false)
		got, _ := errors.AsType[*fs.PathError](err)
		equal(t, "the cause", got, cause)
	})
}

var refreshing = Options{TTL: time.Hour, RefreshBefore: 10 * time.Minute}

func TestARefreshRunsInTheBackground(t *testing.T) {
	inBubble(t, refreshing, func(t *testing.T, c subject) {
		c.set(1, 1)
		time.Sleep(50*time.Minute - time.Millisecond)
		wantLoad(t, c, nil, 1, nil)
		time.Sleep(time.Millisecond)

		ctx, cancel := context.WithCancel(t.Context())
		(<-startLoad(ctx, c, after(time.Second, 2, nil))).want(t, 1, nil)
		cancel()
		wantLoad(t, c, nil, 1, nil)
		time.Sleep(time.Hour)
		wantValue(t, c, 1, 2)
		equal(t, "loads", c.Stats().Loads, 1)
	})
}

func TestAFailedRefreshKeepsTheValue(t *testing.T) {
	inBubble(t, refreshing, func(t *testing.T, c subject) {
		c.set(1, 1)
		time.Sleep(50 * time.Minute)
		for i, fn := range []loadOne{after(0, 0, errDown), func(context.Context) (stamp, error) { panic("bug") }, after(Forever, 2, nil)} {
			wantLoad(t, c, fn, 1, nil)
			time.Sleep(refreshTimeout + time.Second)
			equal(t, "failures", c.Stats().LoadFailures, uint64(i+1))
		}
		wantLoad(t, c, after(0, 0, ErrNotFound), 1, nil)
		time.Sleep(time.Second)
		wantValue(t, c, 1, 0)
	})
}

func TestAMissJoinsARefresh(t *testing.T) {
	inBubble(t, refreshing, func(t *testing.T, c subject) {
		c.setFor(1, 1, time.Second)
		wantLoad(t, c, after(5*refreshTimeout, 2, nil), 1, nil)
		time.Sleep(time.Second)
		wantLoad(t, c, nil, 2, nil)
	})
}

func TestASetWinsOverARefresh(t *testing.T) {
	inBubble(t, refreshing, func(t *testing.T, c subject) {
		c.setFor(1, 1, time.Minute)
		wantLoad(t, c, after(time.Second, 2, nil), 1, nil)
		c.setFor(1, 3, Forever)
		time.Sleep(2 * time.Hour)
		wantLoad(t, c, nil, 3, nil)
		equal(t, "loads", c.Stats().Loads, 1)
	})
}

func TestABatchRefreshesBesideItsMisses(t *testing.T) {
	inBubble(t, refreshing, func(t *testing.T, c subject) {
		c.setFor(0, 1, time.Minute)
		c.set(1, 2)
		wantMany(t, c, []int{0, 1, 2}, tenfold, []stamp{1, 2, 30}, nil, nil)
		wantContents(t, c, map[int]stamp{0: 10, 1: 2, 2: 30})
	})
}

package cache

import (
	"context"
	"math"
	"testing"
	"testing/synctest"
	"time"
)

// keeping returns a loader that gives key 1 a TTL, and then does as fn.
func keeping(c subject, ttl time.Duration, fn loadOne) loadOne {
	return func(ctx context.Context) (stamp, error) {
		ctx, cancel := context.WithTimeout(ctx, time.Hour)
		defer cancel()
		c.keepFor(ctx, 1, ttl)
		return fn(ctx)
	}
}

func TestKeepForCountsFromItsCall(t *testing.T) {
	for _, usual := range []time.Duration{0, time.Second, time.Hour} {
		inBubble(t, Options{TTL: usual}, func(t *testing.T, c subject) {
			wantLoad(t, c, keeping(c, time.Minute, after(10*time.Second, 5, nil)), 5, nil)
			time.Sleep(50*time.Second - time.Millisecond)
			wantValue(t, c, 1, 5)
			time.Sleep(time.Millisecond)
			wantValue(t, c, 1, 0)

			wantLoad(t, c, keeping(c, Forever, after(time.Second, 6, nil)), 6, nil)
			time.Sleep(1000 * time.Hour)
			wantValue(t, c, 1, 6)
		})
	}
}

func TestAResultWithNoTimeLeftIsNotStored(t *testing.T) {
	inBubble(t, Options{TTL: time.Minute, StaleFor: time.Hour}, func(t *testing.T, c subject) {
		for _, ttl := range []time.Duration{math.MinInt64, -time.Second, 0, time.Second} {
			c.set(1, 4)
			time.Sleep(time.Minute)
			wantLoad(t, c, keeping(c, ttl, after(time.Second, 5, nil)), 5, nil)
			equal(t, "Len, which would count the stale value", c.Len(), 0)
		}
	})
}

func TestKeepForGivesEachKeyOfABatchItsOwn(t *testing.T) {
	inBubble(t, Options{TTL: time.Minute}, func(t *testing.T, c subject) {
		c.set(9, 1)
		wantMany(t, c, []int{0, 1, 2, 3}, func(ctx context.Context, keys []int) (map[int]stamp, error) {
			for key, ttl := range map[int]time.Duration{0: 0, 1: time.Second, 2: time.Hour, 9: time.Hour} {
				c.keepFor(ctx, key, ttl)
			}
			return tenfold(ctx, keys)
		}, []stamp{10, 20, 30, 40}, nil, nil)
		wantContents(t, c, map[int]stamp{1: 20, 2: 30, 3: 40, 9: 1})
		time.Sleep(time.Second)
		wantContents(t, c, map[int]stamp{2: 30, 3: 40, 9: 1})
		time.Sleep(time.Minute)
		wantContents(t, c, map[int]stamp{2: 30})
	})
}

func TestKeepForHoldsNotFoundButNoFailure(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, c subject) {
		wantLoad(t, c, keeping(c, time.Minute, after(0, 5, errDown)), 0, errDown)
		wantLoad(t, c, keeping(c, time.Minute, after(0, 5, ErrNotFound)), 0, ErrNotFound)
		wantLoad(t, c, nil, 0, ErrNotFound)
		time.Sleep(time.Minute)
		wantLoad(t, c, after(0, 6, nil), 6, nil)
	})
}

func TestAWriteWinsOverKeepFor(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, c subject) {
		caller := startLoad(t.Context(), c, keeping(c, time.Hour, after(time.Second, 5, nil)))
		c.delete(1)
		(<-caller).want(t, 5, nil)
		wantValue(t, c, 1, 0)

		caller = startLoad(t.Context(), c, keeping(c, 0, after(time.Second, 5, nil)))
		c.set(1, 6)
		(<-caller).want(t, 5, nil)
		wantValue(t, c, 1, 6)
	})
}

func TestKeepForAppliesToARefresh(t *testing.T) {
	inBubble(t, refreshing, func(t *testing.T, c subject) {
		c.setFor(1, 1, time.Minute)
		wantLoad(t, c, keeping(c, 3*time.Hour, after(0, 2, nil)), 1, nil)
		time.Sleep(2 * time.Hour)
		wantValue(t, c, 1, 2)
	})
}

func TestKeepForTouchesOnlyItsOwnCachesLoad(t *testing.T) {
	eachKind(t, func(t *testing.T, newSubject kind) {
		synctest.Test(t, func(t *testing.T) {
			outer, inner := newSubject(t, Options{MaxEntries: 100}), newSubject(t, Options{MaxEntries: 100})
			wantLoad(t, outer, func(ctx context.Context) (stamp, error) {
				inner.keepFor(ctx, 1, 0)
				outer.keepFor(t.Context(), 1, 0)
				return inner.load(ctx, 1, keeping(inner, time.Second, after(0, 5, nil)))
			}, 5, nil)
			wantValue(t, inner, 1, 5)
			time.Sleep(time.Second)
			wantValue(t, inner, 1, 0)
			wantValue(t, outer, 1, 5)
		})
	})
}

package cache

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func wantMany(t *testing.T, c subject, keys []int, fn loadAll, values []stamp, errs []error, first error) {
	t.Helper()
	gotValues, gotErrs, err := c.loadMany(t.Context(), keys, fn)
	equal(t, "the values", fmt.Sprint(gotValues), fmt.Sprint(values))
	wantError(t, err, first)
	for i := range errs {
		wantError(t, gotErrs[i], errs[i])
	}
}

func TestABatchLoadsEachMissOnce(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, c subject) {
		c.set(0, 7)
		other := startLoad(t.Context(), c, after(time.Second, 8, nil))
		wantMany(t, c, []int{2, 0, 1, 3, 2, 1, 4}, func(ctx context.Context, keys []int) (map[int]stamp, error) {
			equal(t, "the keys to load", fmt.Sprint(keys), "[2 3 4]")
			return tenfold(ctx, []int{2, 4, 99})
		}, []stamp{30, 7, 8, 0, 30, 8, 50}, []error{nil, nil, nil, ErrNotFound, nil, nil, nil}, nil)
		<-other
		wantContents(t, c, map[int]stamp{0: 7, 1: 8, 2: 30, 4: 50})

		wantMany(t, c, []int{4, 0}, nil, []stamp{50, 7}, []error{nil, nil}, nil)
		wantMany(t, c, nil, nil, nil, nil, nil)
		equal(t, "loads", c.Stats().Loads, 2)
	})
}

func TestAFailedBatchKeepsItsHits(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, c subject) {
		c.set(0, 7)
		wantMany(t, c, []int{0, 1, 2}, func(context.Context, []int) (map[int]stamp, error) {
			return map[int]stamp{1: 1}, errDown
		}, []stamp{7, 0, 0}, []error{nil, errDown, errDown}, errDown)
		wantContents(t, c, map[int]stamp{0: 7})
	})
}

func TestAWriteOverrulesOneKeyOfABatch(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, c subject) {
		wantMany(t, c, []int{0, 1, 2}, func(ctx context.Context, keys []int) (map[int]stamp, error) {
			c.set(0, 7)
			c.delete(1)
			return tenfold(ctx, keys)
		}, []stamp{10, 20, 30}, nil, nil)
		wantContents(t, c, map[int]stamp{0: 7, 2: 30})
	})
}

func TestABatchOutlivesItsCaller(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, c subject) {
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			_, _, err := c.loadMany(ctx, []int{0, 1, 1}, func(ctx context.Context, keys []int) (map[int]stamp, error) {
				time.Sleep(time.Second)
				values, _ := tenfold(ctx, keys)
				return values, ctx.Err()
			})
			wantError(t, err, context.Canceled)
		}()
		synctest.Wait()
		joiner := startLoad(t.Context(), c, nil)
		cancel()
		(<-joiner).want(t, 20, nil)
	})
}

func TestOverlappingBatchesLoadEachKeyOnce(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, c subject) {
		const n = 150
		loaded := make(chan int, 8*n)
		var callers sync.WaitGroup
		for seed := range 8 {
			callers.Go(func() {
				keys := seeded(seed).Perm(n)
				want := convert(keys, func(key int) stamp { return stamp(10*key + 10) })
				wantMany(t, c, keys, func(ctx context.Context, keys []int) (map[int]stamp, error) {
					for _, key := range keys {
						loaded <- key
					}
					return tenfold(ctx, keys)
				}, want, make([]error, n), nil)
			})
		}
		callers.Wait()
		equal(t, "the keys loaded", len(loaded), n)
	})
}

func TestALoaderMayChangeItsKeys(t *testing.T) {
	c := mustNew[int, int](t, Options{MaxEntries: 10})
	values, errs := make([]int, 3), []error{nil, nil, errDown} // the spare room is not read
	must(t, c.LoadMany(t.Context(), []int{1, 2}, values, errs, func(_ context.Context, keys []int) (map[int]int, error) {
		slices.Reverse(keys)
		return map[int]int{1: 10, 2: 20}, nil
	}))
	equal(t, "the values", [3]int(values), [3]int{10, 20})
}

func TestEachCallerOfBytesGetsItsOwnCopy(t *testing.T) {
	c := mustNewBytes(t, Options{MaxBytes: 4096})
	values := make([][]byte, 2)
	for range 2 { // loaded, and then cached
		must(t, c.LoadMany(t.Context(), []string{"k", "k"}, values, make([]error, 2), func(context.Context, []string) (map[string][]byte, error) {
			return map[string][]byte{"k": []byte("value")}, nil
		}))
		clear(values[0])
		equal(t, "the other copy", string(values[1]), "value")
	}
}

package phones

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// pruneLog has all but the latest two changes pruned.
func (s *shop) pruneLog() {
	s.t.Helper()
	testenv.SQL(s.t, s.url, `update evenkeel.phones_changes set at = at - interval '2 hours'`)
	if err := s.store.DropOldCalls(day); err != nil {
		s.t.Fatal(err)
	}
	s.expectSQL(`select count(*) from evenkeel.phones_changes`, "2")
}

func TestAReplicaThatHasMissedChangesDropsItsCache(t *testing.T) {
	withReplicas(t, "", func(t *testing.T, a, b *shop) {
		listings := []string{"a/1/cars", "b/2/cars", "c/3/cars"}
		b.expectShown("+12025550101 +12025550102 +12025550103", listings...)
		mend := b.cutOff()
		a.expect("PUT users/1/tracking", "{}", 200)
		a.leaseItem("b", "2", time.Hour).Expect(t, 200)
		a.expect("DELETE users/3", "", 204)
		a.pruneLog()
		mend()
		b.expectShown("+13125550101 +14155550101 no_phone", listings...)
		if behind, idle := b.shared.LogStats(), a.shared.LogStats(); behind.Resets != 1 || behind.Rewinds != 0 || idle.Resets != 0 {
			t.Errorf("got %+v and %+v", behind, idle)
		}
	})
}

func TestARestoredDatabaseIsNoticed(t *testing.T) {
	withReplicas(t, "", func(t *testing.T, a, b *shop) {
		tables := []string{"sellers", "numbers", "changes", "replicas"}
		for _, table := range tables {
			testenv.SQL(t, a.url, fmt.Sprintf(`create table %s as table evenkeel.phones_%[1]s`, table))
		}
		a.expect("PUT users/2/tracking", "{}", 200)
		b.expectShown("+12025550101 +13125550101", "a/1/c", "b/2/c")
		a.stop()
		mend := b.cutOff()
		for _, table := range tables {
			testenv.SQL(t, a.url, fmt.Sprintf(`truncate evenkeel.phones_%s; insert into evenkeel.phones_%[1]s table %[1]s`, table))
		}

		// The new history grows past the place where the other replica stands in the old.
		a.start()
		a.expect("PUT users/1/tracking", "{}", 200, "+13125550101")
		a.expect("PUT users/3", `{"phone":"2025550133"}`, 200)
		mend()
		for _, s := range []*shop{a, b} {
			s.expectShown("+13125550101 +12025550102", "a/1/c", "b/2/c")
			if s.shared.LogStats().Rewinds == 0 || !strings.Contains(s.log.String(), "Erased sellers may be back") {
				t.Errorf("it goes unsaid: %s", &s.log)
			}
		}
	})
}

func TestARestoredCacheCatchesUpOrIsDropped(t *testing.T) {
	withReplicas(t, "", func(t *testing.T, a, b *shop) {
		listings := []string{"a/1/cars", "b/2/cars", "c/3/cars"}
		b.shown("v", listings...)
		b.stop()
		a.leaseItem("a", "1", time.Hour).Expect(t, 200)
		b.start()
		b.expectShown("+14155550101 +12025550102 +12025550103", listings...)
		if misses := b.resolver.Stats().Misses; misses != 1 {
			t.Errorf("%d misses after a restart, in which one item changed", misses)
		}

		b.stop()
		a.leaseItem("b", "2", time.Hour).Expect(t, 200)
		a.expect("DELETE users/3", "", 204)
		a.pruneLog()
		b.start()
		b.expectShown("+14155550101 +14155550102 no_phone", listings...)
	})
}

// A slowSource has its answers in hand for a while before it gives them.
type slowSource struct{ lookup.Source }

func (s slowSource) Fetch(ctx context.Context, keys []lookup.Key) ([]lookup.Answer, error) {
	defer time.Sleep(time.Second / 2)
	return s.Source.Fetch(ctx, keys)
}

func TestALoadThatRacesWithAChangeLoses(t *testing.T) {
	withReplicas(t, "", func(t *testing.T, a, b *shop) {
		b.resolver.Sources[lookup.Anonymous] = slowSource{b.resolver.Sources[lookup.Anonymous]}
		var early sync.WaitGroup
		early.Go(func() { b.expectShown("+14155550101", "a/1/cars") })
		synctest.Wait()
		if d := took(func() { a.leaseItem("a", "1", time.Hour).Expect(t, 200) }); d >= time.Second/2 {
			t.Fatalf("there was no race, since the write took %v", d)
		}
		early.Wait()
		b.expectShown("+14155550101", "a/1/cars")
	})
}

func TestADropFromTheCacheReachesEveryReplica(t *testing.T) {
	withReplicas(t, "", func(t *testing.T, a, b *shop) {
		b.shown("v", "a/1/cars", "b/2/cars")
		before := b.resolver.Stats().Misses
		a.expect("DELETE cache/users/1", "", 204)
		a.expect("DELETE cache/items/b", "", 204)
		if b.shown("v", "a/1/cars", "b/2/cars"); b.resolver.Stats().Misses != before+2 {
			t.Errorf("%d entries were dropped", b.resolver.Stats().Misses-before)
		}
	})
}

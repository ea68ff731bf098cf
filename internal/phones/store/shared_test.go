package store

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// A recorder is a watcher that notes the items.
type recorder struct{ items []string }

func (*recorder) DropSeller(string)       {}
func (r *recorder) DropItem(item string)  { r.items = append(r.items, item) }
func (*recorder) SetTracked(string, bool) {}
func (*recorder) SetRoster([]string)      {}
func (r *recorder) DropAll()              { r.items = nil }

// withShared runs a test in a bubble, with a replica that reads its log only when told to.
func withShared(t *testing.T, test func(t *testing.T, url string, s *Shared, heard *recorder)) {
	t.Parallel()
	url := testenv.Database(t)
	synctest.Test(t, func(t *testing.T) {
		s, heard := connect(t, url, optionsFor(t, t.TempDir())), new(recorder)
		defer s.backend.Close()
		s.Watch(heard, Mark{})
		test(t, url, s, heard)
	})
}

func TestAReadOfTheLogCountsFromBeforeItBegan(t *testing.T) {
	withShared(t, func(t *testing.T, _ string, s *Shared, _ *recorder) {
		must(t, s.CatchUp(t.Context()))
		time.Sleep(time.Second)
		go postgres.Read(t.Context(), s.db.Reserved(), func(context.Context, pgx.Tx) (bool, error) { //nolint:errcheck // it only holds the read up
			time.Sleep(900 * time.Millisecond)
			return true, nil
		})
		synctest.Wait()
		var current []bool
		for _, step := range []func(){func() {}, func() { must(t, s.CatchUp(t.Context())) }, func() { time.Sleep(100 * time.Millisecond) }} {
			step()
			current = append(current, s.IsCurrent())
		}
		if !slices.Equal(current, []bool{false, true, false}) {
			t.Errorf("before, after and a second from its start: %v", current)
		}
	})
}

func TestAnEvictedReplicaIsWaitedForUntilItsLastReadHasExpired(t *testing.T) {
	withShared(t, func(t *testing.T, url string, s *Shared, _ *recorder) {
		must(t, s.CatchUp(t.Context()))
		testenv.SQL(t, url, `update evenkeel.phones_replicas set evicted = true`)
		if must(t, s.DropCached(nil, []string{"a"})); s.IsCurrent() {
			t.Error("the write is acknowledged, and the replica trusts its cache")
		}
		must(t, s.CatchUp(t.Context()))
		time.Sleep(2 * time.Second)
		if got := testenv.SQL(t, url, `select count(*), bool_or(evicted) from evenkeel.phones_replicas`); got != "1|f" {
			t.Errorf("it has not joined anew: %s", got)
		}
	})
}

func TestALongLogIsReadToItsEnd(t *testing.T) {
	withShared(t, func(t *testing.T, url string, s *Shared, heard *recorder) {
		must(t, s.CatchUp(t.Context()))
		const changes = 2*changesPerRead + 7
		testenv.SQL(t, url, fmt.Sprintf(`insert into evenkeel.phones_changes (position, at, items) select 1 + n, now(), array[n::text] from generate_series(1, %d) n`, changes))
		if must(t, s.CatchUp(t.Context())); len(heard.items) != changes || heard.items[changes-1] != fmt.Sprint(changes) {
			t.Errorf("it heard of %v", heard.items)
		}
	})
}

func TestABatchIsOneChange(t *testing.T) {
	withShared(t, func(t *testing.T, _ string, s *Shared, heard *recorder) {
		must(t, s.CatchUp(t.Context()))
		holdings := make([]Holding, MaxBatch)
		for i := range holdings {
			holdings[i] = Holding{poolNumber + number.Number(i), Terms{Kind: lookup.Anonymous, User: "1", Item: fmt.Sprint(i), Until: s.Clock.Now() + 3600_000}}
		}
		began := time.Now()
		refused, err := s.ImportLeases(holdings)
		waited := time.Since(began)
		if must(t, s.CatchUp(t.Context())); err != nil || len(refused) > 0 || waited != outlast || len(heard.items) != MaxBatch {
			t.Errorf("after %v, it heard of %d: %v, %v", waited, len(heard.items), refused, err)
		}
	})
}

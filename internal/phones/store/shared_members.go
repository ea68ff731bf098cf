package store

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

// A replica has a row in phones_replicas from before its first read of the log that
// counts until after its last has expired. Writes wait for those rows alone.

type uuid = [16]byte

func (s *Shared) join(ctx context.Context, lane *postgres.Pool) (err error) {
	ctx, cancel := context.WithTimeout(ctx, maxSilence)
	defer cancel()
	host, _ := os.Hostname() // it is only for people to read
	host = fmt.Sprintf("%s (pid %d)", host, os.Getpid())
	id, err := postgres.Write(ctx, lane, func(ctx context.Context, ptx pgx.Tx) (id uuid, _ error) {
		err := ptx.QueryRow(ctx, `insert into evenkeel.phones_replicas (host, keys) values ($1, $2) returning id`, host, idBytes(s.Keys.IDs()...)).Scan(&id)
		return id, err
	})
	if err == nil {
		s.follower.id = id
	}
	return err
}

// leave first stops trusting, so that its row need not outlast anything.
func (s *Shared) leave() {
	if s.follower.trustEnd.Store(0); s.follower.id == (uuid{}) {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), trustFor)
	defer cancel()
	_, _ = postgres.Exec(ctx, s.db, `delete from evenkeel.phones_replicas where id = $1`, s.follower.id) // or else it is evicted
}

// report lets the writes up to a mark be acknowledged. It needs no sync, since if it
// is lost they only wait longer. It says nothing to a database of another history.
func (s *Shared) report(ctx context.Context, lane *postgres.Pool, m Mark) error {
	id := s.follower.id
	_, err := postgres.Write(ctx, lane, func(ctx context.Context, ptx pgx.Tx) (struct{}, error) {
		var batch pgx.Batch
		batch.Queue(`select set_config('synchronous_commit', 'off', true)`)
		batch.Queue(`
			update evenkeel.phones_replicas set position = $2
			where id = $1 and exists (select from evenkeel.phones_changes where position = $2 and token = $3)`, id, m.Position, m.Token)
		return struct{}{}, ptx.SendBatch(ctx, &batch).Close()
	})
	return err
}

// evictBehind keeps a dead replica from costing every write a second. The mark stops
// a replica's later reads from counting, and its row stays until the earlier ones
// have expired. One that is only slow joins again.
func (s *Shared) evictBehind(position int64) {
	if !s.evicting.CompareAndSwap(false, true) {
		return
	}
	s.background.Go(func() {
		defer s.evicting.Store(false)
		ctx, cancel := context.WithTimeout(s.closed, maxCall)
		defer cancel()
		evicted, err := postgres.Write(ctx, s.db, func(ctx context.Context, ptx pgx.Tx) ([]uuid, error) {
			found, _ := ptx.Query(ctx, `update evenkeel.phones_replicas set evicted = true where position < $1 returning id`, position)
			return pgx.CollectRows(found, pgx.RowTo[uuid])
		})
		if err != nil || len(evicted) == 0 {
			return
		}
		s.Log.Warn("replicas did not follow a change within a second, and are no longer waited for", "replicas", len(evicted))
		select {
		case <-ctx.Done():
		case <-time.After(outlast):
			_, _ = postgres.Exec(ctx, s.db, `delete from evenkeel.phones_replicas where id = any ($1)`, evicted) // or else the next slow write does
		}
	})
}

package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

const (
	// trustFor is how long a read of the log lets a replica give out real numbers,
	// from before that read began.
	trustFor = time.Second
	// outlast is that time on any other machine, whose clock may run a little slow.
	outlast = trustFor + trustFor/20
)

// selectProgress counts evicted replicas too, and is below any change that its
// snapshot does not have.
const selectProgress = `
	select least((select max(position) from evenkeel.phones_changes), (select min(position) from evenkeel.phones_replicas))`

// settle follows a commit. It returns once each replica has said that it followed
// that change, or else once every read of the log that began before it has expired.
// So it needs nothing of the database, and cannot fail.
func (s *Shared) settle(position int64) {
	ctx, cancel := context.WithTimeout(context.Background(), outlast)
	defer cancel()
	s.follower.hurry()
	for pause := 2 * time.Millisecond; !s.allHaveFollowed(ctx, position); pause = min(pause*5/4, 25*time.Millisecond) {
		select {
		case <-ctx.Done():
			s.evictBehind(position)
			return
		case <-time.After(pause):
		}
	}
}

// allHaveFollowed shares one query among the writes that are waiting.
func (s *Shared) allHaveFollowed(ctx context.Context, position int64) bool {
	select {
	case <-ctx.Done():
		return false
	case progress := <-s.progress.DoChan("", func() (any, error) { return postgres.QueryRow(ctx, s.db, pgx.RowTo[int64], selectProgress) }):
		return progress.Err == nil && progress.Val.(int64) >= position
	}
}

package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

// A Mark is a place in the change log of one history of one store. The zero Mark is none.
type Mark struct {
	Position int64    `json:"position"`
	Token    [16]byte `json:"token"`
}

const changesPerRead = 100

// readRoster gives the watcher who is tracked. With no mark, it also empties its cache.
func (s *Shared) readRoster(ctx context.Context) error {
	type roster struct {
		Mark
		Tracked []string
	}
	r, err := postgres.QueryRow(ctx, s.db, pgx.RowToStructByPos[roster], `
		select position, token, array(select seller from evenkeel.phones_numbers where kind = 'tracking' and until = 'infinity')
		from evenkeel.phones_changes order by position desc limit 1`)
	if err != nil {
		return err
	}
	f := &s.follower
	// From an older mark, the changes in between are applied to a roster that has
	// them already. That ends as it began, and nothing is trusted until it has.
	if f.watcher.SetRoster(r.Tracked); s.Mark() == (Mark{}) {
		f.watcher.DropAll()
		f.mark.Store(&r.Mark)
	}
	f.hasRoster = true
	return nil
}

// A logRow is a change, beside what the same snapshot says of the store.
type logRow struct {
	Keys     [][]byte
	Now      time.Time
	Standby  bool
	Replicas int64
	Reported *int64 // our position, or nil if we are no longer among the replicas

	Mark
	At         Millis
	Everything bool
	Change     change
}

// selectLog starts at the change that the replica has, or at the latest if that is earlier.
const selectLog = `
	select keys, clock_timestamp(), pg_is_in_recovery(),
		(select count(*) from evenkeel.phones_replicas where not evicted),
		(select position from evenkeel.phones_replicas where id = $2 and not evicted),
		c.position, token, at, everything, new.*
	from evenkeel.phones_store,
		(select * from evenkeel.phones_changes
		 where position >= least($1, (select max(position) from evenkeel.phones_changes))
		 order by position limit $3) c
		left join lateral (select sellers, items, tracked, untracked where c.position > $1) new on true
	order by c.position`

func scanLogRow(row pgx.CollectableRow) (r logRow, _ error) {
	c := &r.Change
	err := row.Scan(&r.Keys, &r.Now, &r.Standby, &r.Replicas, &r.Reported, &r.Position, &r.Token, &r.At, &r.Everything,
		&c.Sellers, &c.Items, &c.Tracked, &c.Untracked)
	return r, err
}

var (
	errStandby = errors.New("PostgreSQL is a standby, and may lack the latest changes; point postgres.url at the primary")
	errNoLog   = errors.New("the change log is empty, as while a backup is restored")
)

// readLog reports whether it reached the end, and so counts.
func (s *Shared) readLog(ctx context.Context, lane *postgres.Pool) (done bool, _ error) {
	f, began, from := &s.follower, s.uptime(), s.Mark()
	ctx, cancel := context.WithTimeout(ctx, maxSilence)
	defer cancel()
	found, err := postgres.Query(ctx, lane, scanLogRow, selectLog, from.Position, f.id, changesPerRead)
	if err != nil {
		return false, err
	} else if len(found) == 0 {
		return false, errNoLog
	}
	first, last := found[0], found[len(found)-1]
	f.heardAt.Store(int64(s.uptime()))
	if first.Standby {
		return false, errStandby
	}
	if _, err := s.ringOf(first.Keys); err != nil {
		return false, err
	}
	s.setWall(first.Now)
	s.Clock.setFloor(last.At)
	f.replicas.Store(first.Replicas)

	switch {
	case !s.apply(found):
		f.resets.Add(1)
		f.trustEnd.Store(0)
		f.mark.Store(&Mark{})
		f.hasRoster = false
		return false, nil
	case first.Reported == nil:
		f.id = uuid{}
		return false, nil
	case len(found) == changesPerRead:
		return false, nil
	}
	if f.trustEnd.Store(int64(began + trustFor)); *first.Reported != last.Position {
		err = s.report(ctx, lane, last.Mark)
	}
	return true, err
}

// apply tells the watcher of the changes after its mark, unless it must start afresh.
func (s *Shared) apply(found []logRow) (ok bool) {
	f, from := &s.follower, s.Mark()
	if first := found[0]; first.Position > from.Position {
		s.Log.Warn("the change log no longer goes back to where this replica was; dropping the cache")
		return false
	} else if first.Mark != from {
		s.noteRewind()
		return false
	}
	for _, row := range found[1:] {
		if row.Everything || row.Position != s.Mark().Position+1 {
			return false
		}
		row.Change.announce(f.watcher)
		f.mark.Store(&row.Mark)
		f.changedAt = s.uptime()
	}
	return true
}

// checkHistory says so if the database lacks a change that an earlier run had seen.
func (s *Shared) checkHistory(ctx context.Context) error {
	seen := s.follower.seenBefore
	lost, err := postgres.QueryRow(ctx, s.db, pgx.RowTo[bool], `
		select (select max(position) from evenkeel.phones_changes) < $1
			or exists (select from evenkeel.phones_changes where position = $1 and token <> $2)`, seen.Position, seen.Token)
	if err != nil {
		return err
	}
	if s.follower.seenBefore = (Mark{}); lost {
		s.noteRewind()
	}
	return nil
}

func (s *Shared) noteRewind() {
	s.follower.rewinds.Add(1)
	s.Log.Error("PostgreSQL lacks changes that this replica has seen: it was restored, or is another database. " +
		"Erased sellers may be back, and protected listings may show real numbers; erase them again, and import the current leases")
}

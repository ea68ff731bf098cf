package store

import (
	"context"
	"errors"
	"os"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

const (
	// The log is read more often while it is changing, since each write waits for that.
	idlePoll, busyPoll = 100 * time.Millisecond, 15 * time.Millisecond
	changesPerRead     = 100
)

type uuid = [16]byte

// A Mark is a place in the change log of one history of one store. The zero Mark is none.
type Mark struct {
	Position int64    `json:"position"`
	Token    [16]byte `json:"token"`
}

// A follower is a replica's place in the log. One goroutine at a time moves it.
type follower struct {
	watcher   Watcher
	id        uuid // of its row among the replicas; zero if it has none
	hasRoster bool
	changedAt time.Duration
	wake      chan struct{}

	started  atomic.Bool
	mark     atomic.Pointer[Mark]
	heardAt  atomic.Int64 // when the database last answered
	trustEnd atomic.Int64 // trustFor after the start of the last read that counted
	replicas atomic.Int64
	resets   atomic.Uint64
	rewinds  atomic.Uint64
}

func (f *follower) hurry() {
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// IsCurrent reports whether the watcher has heard of every write that has been
// acknowledged. Ask before reading a cache, and not only after. It allocates nothing.
func (s *Shared) IsCurrent() bool { return int64(s.uptime()) < s.follower.trustEnd.Load() }

func (s *Shared) isSilent() bool {
	return s.follower.started.Load() && s.uptime()-time.Duration(s.follower.heardAt.Load()) > maxSilence
}

// Mark returns the last change that the watcher has heard of.
func (s *Shared) Mark() Mark { return *s.follower.mark.Load() }

// Replicas returns how many there were at the last read of the log.
func (s *Shared) Replicas() int { return int(s.follower.replicas.Load()) }

// LogStats describe how a replica follows the log.
type LogStats struct {
	Age     time.Duration // of the last read that counted, or else of the process
	Resets  uint64        // of the cache, for having missed changes
	Rewinds uint64        // times that the database was found to have lost changes
}

// LogStats returns the present figures.
func (s *Shared) LogStats() LogStats {
	f := &s.follower
	readAt := max(time.Duration(f.trustEnd.Load())-trustFor, 0)
	return LogStats{s.uptime() - readAt, f.resets.Load(), f.rewinds.Load()}
}

// Watch sets the watcher, whose cache is empty or has followed the log as far as a mark.
func (s *Shared) Watch(w Watcher, from Mark) {
	s.follower.watcher = w
	s.follower.mark.Store(&from)
}

// CatchUp brings the watcher up to date, once.
func (s *Shared) CatchUp(ctx context.Context) error { return s.catchUp(ctx, s.db.Reserved()) }

// Follow keeps the watcher up to date until Close, through any outage.
func (s *Shared) Follow() {
	s.follower.heardAt.Store(int64(s.uptime()))
	s.follower.started.Store(true)
	s.background.Go(s.follow)
}

func (s *Shared) follow() {
	f, lane, failing := &s.follower, s.db.Reserved(), false
	for {
		pause := idlePoll
		if !failing && s.uptime()-f.changedAt < trustFor && f.changedAt > 0 {
			pause = busyPoll
		}
		select {
		case <-s.closed.Done():
			return
		case <-f.wake:
		case <-time.After(pause):
		}

		err := s.catchUp(s.closed, lane)
		switch {
		case err == nil && failing:
			s.Log.Info("the change log can be read again")
		case err != nil && !failing && s.closed.Err() == nil:
			s.Log.Error("cannot read the change log; no real number is given out until it can be", "error", err)
		}
		// The reserved connection may be the only thing that is stuck.
		if failing = err != nil; failing && lane != s.db {
			lane = s.db
		} else {
			lane = s.db.Reserved()
		}
	}
}

func (s *Shared) catchUp(ctx context.Context, lane *postgres.Pool) (err error) {
	ctx, cancel := context.WithTimeout(ctx, maxCall)
	defer cancel()
	if !s.connected.Load() {
		err = s.Connect(ctx)
	}
	for done := false; !done && err == nil; {
		switch {
		case !s.follower.hasRoster:
			err = s.readRoster(ctx)
		case s.follower.id == uuid{}:
			err = s.join(ctx, lane)
		default:
			done, err = s.readLog(ctx, lane)
		}
	}
	return err
}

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

func (s *Shared) join(ctx context.Context, lane *postgres.Pool) (err error) {
	ctx, cancel := context.WithTimeout(ctx, maxSilence)
	defer cancel()
	host, _ := os.Hostname() // it is only for people to read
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

// CheckHistory says so if the database lacks a change that an earlier run had seen.
func (s *Shared) CheckHistory(ctx context.Context, seen Mark) error {
	lost, err := postgres.QueryRow(ctx, s.db, pgx.RowTo[bool], `
		select (select max(position) from evenkeel.phones_changes) < $1
			or exists (select from evenkeel.phones_changes where position = $1 and token <> $2)`, seen.Position, seen.Token)
	if lost {
		s.noteRewind()
	}
	return err
}

func (s *Shared) noteRewind() {
	s.follower.rewinds.Add(1)
	s.Log.Error("PostgreSQL lacks changes that this replica has seen: it was restored, or is another database. " +
		"Erased sellers may be back, and protected listings may show real numbers; erase them again, and import the current leases")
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

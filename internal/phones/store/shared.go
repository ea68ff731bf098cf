package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/singleflight"

	"github.com/evenkeel-go/evenkeel/internal/phones/keyring"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

//go:embed migrations
var migrations embed.FS

var schema = postgres.Schema{Service: "phones", Migrations: migrations}

// A Shared is a store in PostgreSQL, as one replica or one command uses it.
// docs/phones-replicas.md argues why it is safe.
type Shared struct {
	Store
	db *postgres.Pool

	origin    time.Time    // of the monotonic times that are kept as durations
	skew      atomic.Int64 // the database's time at origin, in Unix nanoseconds
	connected atomic.Bool
	turn      chan struct{} // holds a token while one of our writes has a connection
	follower  follower
	progress  singleflight.Group
	evicting  atomic.Bool

	closed     context.Context
	close      context.CancelFunc
	background sync.WaitGroup
}

// NewShared returns a store that refuses every call until [Shared.Connect] has succeeded.
func NewShared(o Options, db *postgres.Pool) *Shared {
	s := &Shared{Store: Store{Options: o}, db: db, origin: time.Now(), turn: make(chan struct{}, 1)}
	s.backend, s.follower.wake = s, make(chan struct{}, 1)
	s.closed, s.close = context.WithCancel(context.Background())
	s.skew.Store(s.origin.UnixNano())
	if o.Now == nil {
		o.Now = func() time.Time { return time.Unix(0, s.skew.Load()).Add(s.uptime()) }
	}
	s.Clock = newClock(0, o.Now, o.Log)
	return s
}

func (s *Shared) uptime() time.Duration { return time.Since(s.origin) }

// setWall takes a time that the database has just sent. Between two of those, its
// time is carried on by our monotonic clock, and so is never ahead.
func (s *Shared) setWall(now time.Time) { s.skew.Store(now.Add(-s.uptime()).UnixNano()) }

// Connect makes or migrates the tables, and checks the keys. A new store takes the newest.
func (s *Shared) Connect(ctx context.Context) error {
	if err := schema.Migrate(ctx, s.db); err != nil {
		return err
	}
	h, err := postgres.QueryRow(ctx, s.db, pgx.RowToStructByPos[head], selectHead)
	if err == nil && len(h.Keys) == 0 {
		if _, err = postgres.Exec(ctx, s.db, `update evenkeel.phones_store set keys = $1 where keys = '{}'`, idBytes(s.Keys.Newest())); err == nil {
			h, err = postgres.QueryRow(ctx, s.db, pgx.RowToStructByPos[head], selectHead)
		}
	}
	if err == nil {
		_, err = s.ringOf(h.Keys)
	}
	if err != nil {
		return err
	}
	s.setWall(h.Now)
	s.Clock.resume(h.At)
	s.connected.Store(true)
	return nil
}

// Check returns the error that Connect would give for the wrong keys or version. It
// writes nothing, and passes a database that is down or has no tables yet.
func (s *Shared) Check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, maxSilence)
	defer cancel()
	pending, err := schema.Pending(ctx, s.db)
	if err == nil && pending == 0 {
		var h head
		if h, err = postgres.QueryRow(ctx, s.db, pgx.RowToStructByPos[head], selectHead); err == nil {
			_, err = s.ringOf(h.Keys)
		}
	}
	if errors.Is(err, postgres.ErrUnavailable) {
		return nil
	}
	return err
}

// A head is the store's keys, and its latest change.
type head struct {
	Keys [][]byte
	Now  time.Time
	At   Millis
	Mark
}

const selectHead = `
	select keys, clock_timestamp(), at, position, token
	from evenkeel.phones_store, (select * from evenkeel.phones_changes order by position desc limit 1) latest`

// ringOf returns the keys that the store uses. A replica whose file has a newer one
// does not seal with it, since the others may lack it.
func (s *Shared) ringOf(stored [][]byte) (*keyring.Ring, error) {
	ids := make([]keyring.ID, len(stored))
	for i := range ids {
		copy(ids[i][:], stored[i])
	}
	ring, err := s.Keys.Only(ids)
	if err != nil {
		return nil, fmt.Errorf("cannot read the store in PostgreSQL at %s: %w", s.db, err)
	}
	return ring, nil
}

func idBytes(ids ...keyring.ID) (stored [][]byte) {
	for _, id := range ids {
		stored = append(stored, id[:])
	}
	return stored
}

const (
	// maxCall is for the largest write there is. No call waits that long for a
	// database that is not answering.
	maxCall = 20 * time.Second
	// maxSilence is how long the database may go unheard before calls give up on it,
	// each after it has had its own short chance.
	maxSilence, chance = 2 * time.Second, 250 * time.Millisecond
)

// call runs work on the database, and gives up early if that has fallen silent.
func (s *Shared) call(ctx context.Context, work func(context.Context) error) error {
	if !s.connected.Load() {
		return ErrUnavailable
	}
	ctx, cancel := context.WithTimeout(ctx, maxCall)
	defer cancel()
	var check func()
	check = func() {
		if s.isSilent() {
			cancel()
		} else if ctx.Err() == nil {
			time.AfterFunc(chance, check)
		}
	}
	defer time.AfterFunc(chance, check).Stop()

	err := work(ctx)
	const undefinedTable = "42P01" // as while a backup is restored
	if errors.Is(err, postgres.ErrUnavailable) || postgres.Code(err) == undefinedTable {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return err
}

// view has no snapshot: each read of the tables is a query of its own.
func (s *Shared) view(ctx context.Context, read func(*tx) error) error {
	return s.call(ctx, func(ctx context.Context) error {
		r := newRows(ctx, s.db, nil, s.Keys)
		err := read(s.newTx(r, s.Keys, s.Clock.Now())) // on a line of its own, since it sets r.err
		return errors.Join(err, r.err)
	})
}

// Close leaves the replicas, so that no write waits for this one.
func (s *Shared) Close() error {
	s.close()
	s.background.Wait()
	s.leave()
	return nil
}

// Package store keeps sellers' numbers, pools, leases and calls in one bbolt file.
//
// Beside the file lies a ledger of erasures and leases, which is written first and
// is no part of a backup. A file that is older than its ledger, after a crash or a
// restore, is brought up to date from it before it is used.
package store

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/journal"
	"github.com/evenkeel-go/evenkeel/internal/phones/keyring"
)

// Options say where a store is.
type Options struct {
	Dir, LedgerDir string
	Keys           *keyring.Ring
	Log            *slog.Logger
	Now            func() time.Time // the wall clock; nil for the real one
}

func (o *Options) path() string { return filepath.Join(o.Dir, "phones.db") }

// A Watcher is told of each change, in order, before it is acknowledged.
type Watcher interface {
	DropSeller(user string)
	DropItem(item string)
	SetTracked(user string, on bool)
}

// A Store is safe for concurrent use.
type Store struct {
	Options
	Clock *Clock
	// Replayed is what the ledger had to add when the store was opened.
	Replayed Replayed

	lock    io.Closer
	db      *bolt.DB
	ledger  *journal.Journal
	cooling atomic.Int64 // in millis

	writing sync.Mutex
	watcher Watcher
	behind  bool  // the ledger may have a change that the file lacks
	failed  error // for good
}

// ErrUnwritable is in the error of a write that the disk did not take.
var ErrUnwritable = errors.New("the store cannot be written")

// Open makes or recovers a store, and holds its folder until Close. The error for
// one that is held is [durable.ErrLocked].
func Open(o Options) (*Store, error) {
	lock, err := o.hold()
	if err != nil {
		return nil, err
	}
	s := &Store{Options: o, lock: lock}
	if err := s.open(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Check returns the error that Open would give for the wrong keys or version. It
// writes nothing, and passes a store that is in use or not there.
func Check(o Options) error {
	db, err := openFile(o.path(), true)
	if err != nil {
		return nil // Open will say, if it matters
	}
	defer db.Close()
	_, err = o.readMeta(db)
	return err
}

func (o *Options) hold() (io.Closer, error) {
	if err := durable.MkdirAll(durable.OS, o.Dir); err != nil {
		return nil, err
	}
	return durable.Lock(durable.OS, o.Dir)
}

func (s *Store) open() (err error) {
	if s.db, err = openFile(s.path(), false); err != nil {
		return err
	}
	m, err := s.readMeta(s.db)
	if err != nil {
		return err
	}
	if s.ledger, err = s.openLedger(); err != nil {
		return err
	}
	if err := s.checkLedger(m, s.ledger); err != nil {
		return err
	}
	s.Clock, s.behind = newClock(m.Clock, s.Now, s.Log), true
	if err := s.update(func(*tx) error { return nil }); err != nil {
		return err
	}
	return durable.SyncDir(durable.OS, s.Dir)
}

func openFile(path string, readOnly bool) (*bolt.DB, error) {
	options := &bolt.Options{Timeout: time.Second, ReadOnly: readOnly, FreelistType: bolt.FreelistMapType, NoStatistics: true}
	// To map more, bbolt waits for every reader, a backup too, while new ones queue.
	// Windows would make the file as large as the map.
	if runtime.GOOS != "windows" {
		options.InitialMmapSize = 1 << (strconv.IntSize/8 + 26)
	}
	db, err := bolt.Open(path, 0o600, options)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	db.AllocSize = 1 << 20 // or else the smallest store takes 16 MiB
	return db, nil
}

// SetCooling sets how long a number rests between two leases.
func (s *Store) SetCooling(d time.Duration) { s.cooling.Store(d.Milliseconds()) }

// Watch tells w of the sellers who are tracked now, and then of every change.
func (s *Store) Watch(w Watcher) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.watcher = w
	return s.view(func(t *tx) error {
		for lease := range t.trackingLeases {
			w.SetTracked(lease.User, true)
		}
		return nil
	})
}

// Close waits for the reads and writes under way.
func (s *Store) Close() (err error) {
	if s.db != nil {
		err = s.db.Close()
	}
	if s.ledger != nil {
		err = errors.Join(err, s.ledger.Close())
	}
	return errors.Join(err, s.lock.Close())
}

func (s *Store) view(read func(*tx) error) error {
	return s.db.View(func(btx *bolt.Tx) error {
		t := s.newTx(btx)
		return errors.Join(read(t), t.err)
	})
}

// update runs write in a transaction, and returns once that is on disk.
func (s *Store) update(write func(*tx) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.failed != nil {
		return s.failed
	}
	if s.behind {
		if err := s.commit(s.replay); err != nil {
			return err
		}
	}
	return s.commit(func(t *tx) error {
		if err := write(t); err != nil || t.err != nil {
			return err
		}
		return s.record(t)
	})
}

func (s *Store) commit(write func(*tx) error) error {
	btx, err := s.db.Begin(true)
	if err != nil {
		return err
	}
	defer btx.Rollback() //nolint:errcheck // it fails only after a commit
	t := s.newTx(btx)
	if err := t.begin(); err != nil {
		return err
	}
	if err := write(t); t.err != nil {
		return t.err
	} else if err != nil {
		return err
	}
	t.writeMeta(s.ledger.ID())
	tracked := t.trackedAmongChanged()
	if t.err != nil {
		return t.err
	}
	if err := btx.Commit(); err != nil {
		return s.refuse(err)
	}
	s.behind = false
	s.announce(t, tracked)
	return nil
}

// refuse stops all writing, unless the disk is only full or slow. After a failed
// sync, a later one could succeed and yet leave the lost pages unwritten.
func (s *Store) refuse(cause error) error {
	err := fmt.Errorf("%w: %w", ErrUnwritable, cause)
	if !errors.Is(cause, syscall.ENOSPC) && !errors.Is(cause, journal.ErrFull) {
		s.failed = fmt.Errorf("%w; mend the disk, and restart", err)
	}
	s.Log.Error("a write was refused", "error", err)
	return err
}

func (s *Store) announce(t *tx, tracked map[string]bool) {
	if s.watcher == nil {
		return
	}
	for _, user := range t.changed.sellers {
		s.watcher.DropSeller(user)
	}
	for _, item := range t.changed.items {
		s.watcher.DropItem(item)
	}
	for user, on := range tracked {
		s.watcher.SetTracked(user, on)
	}
}

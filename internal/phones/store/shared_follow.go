package store

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

// The log is read more often while it is changing, since each write waits for that.
const idlePoll, busyPoll = 100 * time.Millisecond, 15 * time.Millisecond

// A follower is a replica's place in the log. One goroutine at a time moves it.
type follower struct {
	watcher    Watcher
	id         uuid // of its row among the replicas; zero if it has none
	hasRoster  bool
	seenBefore Mark // by an earlier run, until the database has been asked for it
	changedAt  time.Duration
	wake       chan struct{}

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

// Recall names a change that an earlier run had seen, and that the database should have.
func (s *Shared) Recall(seen Mark) { s.follower.seenBefore = seen }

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
		case s.follower.seenBefore != Mark{}:
			err = s.checkHistory(ctx)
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

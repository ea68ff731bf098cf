package journal

import (
	"errors"
	"fmt"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/durable"
)

const (
	retryEvery = 250 * time.Millisecond
	tidyEvery  = time.Minute
)

// committer is the one goroutine that touches the files.
type committer struct {
	*Journal
	store     *store
	unwritten []byte // the end of flushing.frames
	began     time.Time
	busy      bool // under the lock
	timer     *time.Timer
	watchdog  *time.Timer
}

func newCommitter(j *Journal, s *store) *committer {
	c := &committer{Journal: j, store: s, timer: time.NewTimer(tidyEvery)}
	c.watchdog = time.AfterFunc(j.opts.MaxStall, c.checkStall)
	return c
}

func (c *committer) run() {
	for {
		c.sleep(c.idleTime(), c.work)
		c.sleep(c.opts.Window-time.Since(c.began), c.hurry)

		c.mu.Lock()
		closing := c.closing
		c.mu.Unlock()

		c.commit()
		if closing {
			c.finish()
			return
		}
	}
}

func (c *committer) idleTime() time.Duration {
	switch {
	case errors.Is(c.fault, ErrFull):
		return retryEvery
	case c.opts.MaxAge > 0:
		return max(min(tidyEvery, c.opts.MaxAge/ageSteps), retryEvery)
	}
	return tidyEvery
}

func (c *committer) sleep(d time.Duration, wake <-chan struct{}) {
	if d <= 0 {
		return
	}
	c.timer.Reset(d)
	select {
	case <-wake:
	case <-c.timer.C:
	}
	c.timer.Stop()
}

// commit writes what has been appended, and deletes what is due. What a full disk
// did not take is kept for the next call.
func (c *committer) commit() {
	if errors.Is(c.fault, durable.ErrSync) {
		return
	}
	leave := c.begin()
	err := c.write()
	if !errors.Is(err, durable.ErrSync) {
		again, tidyErr := c.store.tidy(leave, err != nil)
		if err = errors.Join(err, tidyErr); again {
			signal(c.work)
		}
	}
	c.end(err)
}

func (c *committer) write() error {
	for len(c.unwritten) > 0 {
		n, err := c.store.write(c.unwritten)
		if err != nil {
			return err
		}
		c.unwritten = c.unwritten[n:]
		c.mu.Lock()
		c.announce()
		c.mu.Unlock()
	}
	return nil
}

// announce passes on the state of the files. The caller holds the lock.
func (c *committer) announce() {
	c.store.describe(&c.stats)
	c.stats.UnsyncedBytes = int64(len(c.unwritten) + len(c.filling.frames))
	c.review()
	c.flushing.synced.Broadcast()
}

func (c *committer) begin() leave {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.began, c.busy = time.Now(), true
	c.watchdog.Reset(c.opts.MaxStall)
	if len(c.unwritten) == 0 {
		c.flushing.frames = c.flushing.frames[:0]
		c.filling, c.flushing = c.flushing, c.filling
		c.unwritten, c.taken = c.flushing.frames, c.stats.Last
		c.review()
	}
	return c.leave
}

func (c *committer) end(err error) {
	c.watchdog.Stop()
	switch {
	case errors.Is(err, durable.ErrSync):
		c.opts.Log.Error("the journal takes no more records: check the disk, then restart", "error", err)
	case err != nil:
		err = fmt.Errorf("%w: %w", ErrFull, err)
		if c.fault == nil {
			c.opts.Log.Error("the journal cannot write, and keeps trying", "error", err)
		}
	case c.fault != nil:
		c.opts.Log.Info("the journal writes again")
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.fault, c.busy, c.stalled = err, false, false
	c.announce()
	if err != nil {
		c.filling.synced.Broadcast()
	} else if len(c.filling.frames) > 0 {
		signal(c.work) // its first signal may have gone to a retry
	}
}

// checkStall runs on the watchdog's goroutine, perhaps late.
func (c *committer) checkStall() {
	c.mu.Lock()
	stalled := c.busy && time.Since(c.began) >= c.opts.MaxStall
	if stalled {
		c.stalled = true
		c.review()
		c.flushing.synced.Broadcast()
		c.filling.synced.Broadcast()
	}
	c.mu.Unlock()
	if stalled {
		c.opts.Log.Warn("the journal refuses records until the disk answers", "waited", c.opts.MaxStall)
	}
}

func (c *committer) finish() {
	defer close(c.done)
	if c.Stats().UnsyncedBytes > 0 {
		c.commit() // the last one may have been a retry of an earlier group
	}
	failed := errors.Is(c.fault, durable.ErrSync)
	if failed || c.Stats().UnsyncedBytes > 0 {
		c.closeErr = c.fault
	}
	c.mu.Lock()
	discard := c.leave.all
	c.mu.Unlock()
	if !failed && discard {
		c.closeErr = errors.Join(c.closeErr, c.store.removeAll())
	} else if !failed {
		c.closeErr = errors.Join(c.closeErr, c.store.settle())
	}
	c.closeErr = errors.Join(c.closeErr, c.store.close())
}

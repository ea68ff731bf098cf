package sink

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/collector/spool"
	"github.com/evenkeel-go/evenkeel/internal/journal"
)

const (
	pollEvery = 50 * time.Millisecond
	saveEvery = time.Second
)

// A pump feeds one sink.
type pump struct {
	set  *Set
	name string
	log  *slog.Logger
	dead *spool.Spool

	// These are its goroutine's.
	reader, deadReader *spool.Reader
	splitter           event.Splitter
	saved              Cursor
	savedAt            time.Time
	lookedForReplay    time.Time
	dueAt              time.Time // when the oldest event will have lingered enough; zero if not known

	// Its goroutine reads spec and sent without the lock, being their only writer.
	mu        sync.Mutex
	spec      Spec
	successor *Spec // takes over at the next batch
	sent      position
	replayed  uint64
	sending   *batch
	abandon   context.CancelFunc // ends the Send under way
	cause     error              // of the pause, or nil
	counts    Counts
	shown     uint64        // the most that a Status has said was skipped
	prober    *spool.Reader // for Status
}

func newPump(set *Set, spec Spec) (*pump, error) {
	fsys := set.spool.FS
	p := &pump{set: set, name: spec.Name, spec: spec, log: set.log.With("sink", spec.Name)}
	cursor, err := LoadCursor(fsys, set.folder.Cursor(p.name))
	if errors.Is(err, ErrBadCursor) {
		p.log.Warn("events may be sent twice", "error", err)
	} else if err != nil {
		return nil, err
	}
	p.dead, err = spool.Open(fsys, set.folder.DeadLetters(p.name), journal.Options{MaxBytes: spec.MaxDeadLetterBytes, DropOldest: true, Log: p.log})
	if err != nil {
		return nil, err
	}
	p.reader, p.prober = spool.NewReader(fsys, set.spool.Dir), spool.NewReader(fsys, set.spool.Dir)
	p.deadReader = spool.NewReader(fsys, p.dead.Dir)
	p.saved, p.replayed = cursor, cursor.Replayed.within(p.dead.Journal).Seq
	p.dead.Release(p.replayed)
	p.sent.seq = max(cursor.Sent.within(set.spool.Journal).Seq, set.spool.Stats().First-1)

	backlog, err := set.spool.After(p.sent.seq, p.reader)
	if p.sent.ordinal = backlog.Before; err == nil && p.cursor() != cursor && cursor != (Cursor{}) {
		// A cursor that is past the end now would seem good once the spool had grown.
		err = p.save()
	}
	if err != nil {
		return nil, errors.Join(err, p.dead.Close())
	}
	return p, nil
}

func (p *pump) run(ctx context.Context) {
	timer := time.NewTimer(0)
	for failures := 0; ctx.Err() == nil; {
		wait := pollEvery
		switch more, err := p.step(ctx); {
		case errors.Is(err, context.Canceled):
			continue
		case err != nil:
			p.pause(err)
			wait = Backoff(failures)
			failures++
		case more:
			failures = 0
			continue
		}
		timer.Reset(wait)
		select {
		case <-ctx.Done():
		case <-timer.C:
		}
	}
}

// step sends what is due, and reports whether more is waiting.
func (p *pump) step(ctx context.Context) (more bool, err error) {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	p.begin(abandon)

	if more, err = p.forward(ctx); err == nil {
		err = p.replayIfAsked(ctx)
	}
	if time.Since(p.savedAt) >= saveEvery && p.cursor() != p.saved {
		// The sink goes on regardless: on a full disk, it is what makes room.
		if err := p.save(); err != nil {
			p.log.Warn("cannot save the cursor; after a restart, events may be sent twice", "error", err)
		}
	}
	return more, err
}

func (p *pump) begin(abandon context.CancelFunc) {
	p.mu.Lock()
	old, next := p.spec.Sink, p.successor
	if p.abandon, p.successor = abandon, nil; next != nil {
		p.spec, p.dueAt = *next, time.Time{}
	}
	p.mu.Unlock()
	if next != nil {
		old.Close()
	}
}

// forward sends the next batch of the spool.
func (p *pump) forward(ctx context.Context) (more bool, _ error) {
	s := p.set.spool
	synced, urgent := s.Stats().Synced, p.set.hurried.Load() || s.IsCrowded()
	if synced == p.sent.seq || !urgent && time.Now().Before(p.dueAt) {
		return false, nil
	}
	backlog, err := s.After(p.sent.seq, p.reader)
	if err != nil {
		return false, err
	}
	if linger := p.spec.Sink.Pace().Linger; !urgent && p.dueAt.IsZero() && linger > 0 {
		// Stored time can be ahead of a clock that was set back.
		p.dueAt = time.Now().Add(min(linger, linger-time.Since(backlog.Oldest)))
		return true, nil
	}

	b := &batch{ctx: ctx, pump: p, reader: p.reader, start: backlog.Oldest, from: p.sent, end: p.sent, limit: synced}
	p.mu.Lock()
	p.sending = b
	p.mu.Unlock()
	err = p.send(b)

	p.mu.Lock()
	if p.sending = nil; err == nil {
		p.sent, p.dueAt = b.end, time.Time{}
		p.counts.Skipped += b.skipped
	}
	p.mu.Unlock()
	p.set.spare()
	return b.end.seq > b.from.seq && b.end.seq < synced, err
}

// send sees a batch through: its events to the sink or the dead letters, and its
// damage to the log.
func (p *pump) send(b *batch) error {
	var err error
	if b.start.IsZero() {
		for range b.requests() { // there are none, but there may be damage to pass
			break
		}
	} else {
		err = p.spec.Sink.Send(b.ctx, b)
	}
	if err != nil {
		return err
	}
	if b.err != nil && b.end.seq == b.from.seq { // one that came later is met again by the next batch
		return b.err
	}
	buried, err := p.bury(b)
	if err != nil {
		return err
	}
	var damaged uint64
	for _, damage := range b.damage {
		damaged += damage.Records
		p.log.Error("damaged records are passed over, and their bytes set aside", "error", damage, "folder", p.set.folder.Damaged())
		if err := spool.SetAside(p.set.spool.FS, damage, p.set.folder.Damaged()); err != nil {
			p.log.Warn("cannot set damage aside", "error", err)
		}
	}
	if b.skipped > 0 {
		p.log.Warn("the sink was skipped forward, past events that the spool no longer has", "events", b.skipped)
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	p.counts.Sent += uint64(b.given - len(b.refusals))
	p.counts.Refused += uint64(buried)
	p.counts.Skipped += uint64(len(b.refusals) - buried)
	p.counts.DamagedRequests += damaged
	if p.cause != nil {
		p.cause = nil
		p.log.Info("the sink takes events again")
	}
	return nil
}

func (p *pump) pause(cause error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cause == nil {
		p.log.Error("the sink is paused, and keeps trying; its events wait in the spool", "error", cause)
	}
	if p.cause = cause; p.successor != nil {
		p.abandon()
	}
}

// replace has a new sink take over: after the batch under way, unless that is stuck.
func (p *pump) replace(spec Spec) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.successor = &spec; p.cause != nil {
		p.abandon()
	}
}

func (p *pump) cursor() Cursor {
	return Cursor{Place{p.set.spool.ID().String(), p.sent.seq}, Place{p.dead.ID().String(), p.replayed}}
}

func (p *pump) save() error {
	c := p.cursor()
	p.savedAt = time.Now()
	err := c.save(p.set.spool.FS, p.set.folder.Cursor(p.name))
	if err == nil {
		p.saved = c
	}
	return err
}

func (p *pump) close() (err error) {
	if p.spec.Sink.Close(); p.cursor() != p.saved {
		err = p.save()
	}
	return errors.Join(err, p.dead.Close())
}

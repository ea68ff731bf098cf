package journal

import (
	"fmt"
	"sync"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/durable"
)

// Journal is the one writer of a folder. Its methods are safe for concurrent use.
type Journal struct {
	id      ID
	opts    Options
	refusal refusal

	work, hurry chan struct{} // to the committer: there is something to do; do not wait for more
	done        chan struct{}

	mu       sync.Mutex
	filling  *group // takes appends
	flushing *group // the committer's, until it has synced all of it
	taken    uint64 // the last record that has left filling
	lastTime int64
	leave    leave
	stats    Stats
	fault    error // of the last commit
	stalled  bool
	saidFull time.Time // when the log last did
	closing  bool
	closeErr error
}

// group is the records of one commit, and those who wait for them.
type group struct {
	frames []byte
	synced sync.Cond
}

// Stats describes a journal. Its counts start at Open.
type Stats struct {
	First, Synced, Last uint64    // numbers of records: the oldest kept, the last synced, the last appended
	Oldest              time.Time // of the record First; zero if there is none
	Segments            int
	Bytes               int64 // of synced records and their headers
	UnsyncedBytes       int64

	Commits        uint64
	Refused        uint64 // appends
	Dropped        uint64 // records deleted for room: by DropOldest, or as spared
	Expired        uint64 // records deleted by MaxAge
	DamagedHeaders uint64 // found by Open; readers count damaged records
	ClockJumps     uint64
}

// Open makes or recovers the journal in dir, and holds the folder until Close. It
// reads each segment's header, and no records but those of the last commit.
func Open(fsys durable.FS, dir string, opts Options) (*Journal, error) {
	opts, err := opts.complete()
	if err != nil {
		return nil, err
	}
	opts.Log = opts.Log.With("journal", dir)
	s, err := openStore(fsys, dir, opts)
	if err != nil {
		return nil, err
	}
	last := s.active()
	j := &Journal{
		id: last.id, opts: opts, taken: last.next - 1, lastTime: last.newest,
		work: make(chan struct{}, 1), hurry: make(chan struct{}, 1), done: make(chan struct{}),
		filling: new(group), flushing: new(group),
	}
	j.filling.synced.L, j.flushing.synced.L = &j.mu, &j.mu
	j.stats.Last = j.taken
	c := newCommitter(j, s)
	c.commit() // so that Err and Stats are true from the start
	go c.run()
	return j, nil
}

// ID returns the journal's identity.
func (j *Journal) ID() ID { return j.id }

// Err returns nil if an Append would be taken now, and otherwise its error: one
// that holds [ErrFull], [ErrClosed] or, for good, [durable.ErrSync].
func (j *Journal) Err() error { return j.refusal.get() }

// Append copies a record into the next commit, and returns its number. It never
// waits for the disk, and allocates nothing once its buffers have grown.
func (j *Journal) Append(payload []byte) (seq uint64, err error) {
	if len(payload) > MaxPayload {
		return 0, ErrTooLarge
	}
	now := j.opts.Now().UnixNano()

	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.Err(); err != nil {
		j.stats.Refused++
		return 0, err
	}
	j.lastTime = max(j.lastTime, now)
	j.stats.Last++
	j.stats.UnsyncedBytes += int64(frameSize + len(payload))
	before := len(j.filling.frames)
	j.filling.frames = appendFrame(j.filling.frames, j.stats.Last, j.lastTime, payload)

	if before == 0 {
		signal(j.work)
	}
	if plenty := j.opts.BufferBytes / 4; before <= plenty && len(j.filling.frames) > plenty {
		signal(j.hurry)
	}
	if j.isBehind() || j.isAtBound() {
		j.review()
	}
	return j.stats.Last, nil
}

// Wait returns nil once a record is synced. It gives up if the disk is full,
// stalled or has failed, and the record may then be stored or not. It allocates
// nothing.
func (j *Journal) Wait(seq uint64) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	for seq > j.stats.Synced {
		switch {
		case seq > j.stats.Last:
			return fmt.Errorf("the journal has no record %d", seq)
		case j.fault != nil:
			return j.fault
		case j.stalled:
			return errStalled
		case seq > j.taken:
			j.filling.synced.Wait()
		default:
			j.flushing.synced.Wait()
		}
	}
	return nil
}

// Sync commits all that has been appended at once, and waits as [Journal.Wait] does.
func (j *Journal) Sync() error {
	j.mu.Lock()
	last := j.stats.Last
	if last > j.taken {
		signal(j.hurry)
	}
	j.mu.Unlock()
	return j.Wait(last)
}

// Release says that the records up to seq are no longer needed. Their segments
// are deleted soon after. It is forgotten at Close.
func (j *Journal) Release(seq uint64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.leave.released = max(j.leave.released, min(seq, j.stats.Synced))
	signal(j.work)
}

// Spare says that the records up to seq, which may be yet to come, can go once the
// journal or the disk is nearly full. Each call takes the place of the last.
func (j *Journal) Spare(seq uint64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.leave.spared != seq && j.Err() != nil {
		signal(j.work)
	}
	j.leave.spared = seq
}

// Discard is Close that first deletes every record. Their numbers stay used.
func (j *Journal) Discard() error {
	j.mu.Lock()
	j.leave.all = true
	j.mu.Unlock()
	return j.Close()
}

// Stats returns the journal's figures at one moment.
func (j *Journal) Stats() Stats {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.stats
}

// Close syncs what has been appended and frees the folder. It waits for a stalled
// disk, but not for room on a full one.
func (j *Journal) Close() error {
	j.mu.Lock()
	j.closing = true
	j.review()
	j.mu.Unlock()
	signal(j.work)
	signal(j.hurry)
	<-j.done
	return j.closeErr
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

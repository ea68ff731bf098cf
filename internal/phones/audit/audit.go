// Package audit keeps the trail of who was shown whose number. It holds no number.
//
// A request is one record of a journal. Each text is a byte of length, and its bytes:
//
//	record | version: 1 | via: 1 | token | viewer | entry … |
//	entry  | outcome: 1 | seller | item |
package audit

import (
	"log/slog"
	"math"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/journal"
	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
)

const (
	version = 1
	// window leaves the disk as long again, of the 100 ms in which a reveal is synced.
	window = 50 * time.Millisecond
	// spareDisk is left for the store, so that a full disk does not also stop erasures.
	spareDisk = 64 << 20
)

// A Via is the route by which a number was given out. Its values are stored.
type Via uint8

// The routes.
const (
	Reveal Via = iota + 1
	Ticket
	RealNumber
	Forward
	Callers
)

func (v Via) String() string {
	names := [...]string{"", "reveal", "ticket", "real", "forward", "calls"}
	return names[int(v)%len(names)]
}

// A Trail is safe for concurrent use.
type Trail struct {
	*journal.Journal
	fsys durable.FS
	dir  string
}

// Options are a trail's limits.
type Options struct {
	MaxBytes int64 // past which its oldest records go early
	Kept     time.Duration
	// Shared is for one that keeps only what it has yet to send, and so wants small files.
	Shared bool
	Log    *slog.Logger
}

// Open makes or recovers a trail.
func Open(fsys durable.FS, dir string, o Options) (*Trail, error) {
	options := journal.Options{
		MaxBytes: o.MaxBytes, DropOldest: true, MaxAge: o.Kept, MinFreeBytes: spareDisk, Window: window, Log: o.Log,
	}
	if o.Shared {
		options.SegmentBytes = min(8<<20, o.MaxBytes/8)
	}
	j, err := journal.Open(fsys, dir, options)
	if err != nil {
		return nil, err
	}
	return &Trail{j, fsys, dir}, nil
}

// A Record is built up for one request. Reuse one to avoid allocating.
type Record []byte

// Begin empties the record for a request.
func (r *Record) Begin(via Via, token string, viewer []byte) {
	*r = appendText(appendText(append((*r)[:0], version, byte(via)), token), viewer)
}

// Add notes what was shown for a listing.
func (r *Record) Add(outcome lookup.Outcome, seller, item []byte) {
	*r = appendText(appendText(append(*r, byte(outcome)), seller), item)
}

func appendText[T string | []byte](dst []byte, text T) []byte {
	text = text[:min(len(text), math.MaxUint8)]
	return append(append(dst, byte(len(text))), text...)
}

// Write adds a record, and waits until it is on disk if told to. It allocates nothing.
func (t *Trail) Write(r Record, wait bool) error {
	_, err := t.Append(r)
	if err == nil && wait {
		return t.Sync()
	}
	return err
}

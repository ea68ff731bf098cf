// Package sink moves events from the spool to where they are kept, at least once.
//
// Each [Sink] has a pump: a goroutine that reads a [Batch] from the sink's cursor,
// sends it, and only then moves the cursor. The spool is the only buffer. A [Set]
// runs the pumps, and tells the spool what none of them needs any more.
package sink

import (
	"context"
	"iter"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/collector/event"
)

// A Sink is somewhere that events go. One goroutine uses it.
type Sink interface {
	// Pace says how the sink likes its batches.
	Pace() Pace
	// Send returns nil once every event of the batch is safe, or refused. After an
	// error, the same events come again.
	Send(ctx context.Context, batch Batch) error
	// Close frees what Send has opened.
	Close()
}

// A Pace is when a batch starts and ends. It also ends with the hour, in UTC.
type Pace struct {
	Linger    time.Duration // how old the first event may get while others join it
	MaxBytes  int           // of events, roughly
	MaxEvents int           // give or take a request
}

// A Batch is events for one call of [Sink.Send].
type Batch interface {
	// Events can be ranged over once. Each event is good until the loop goes on.
	Events() iter.Seq[*event.Event]
	// Start returns when the first event came.
	Start() time.Time
	// Label names the sender: it is the same for all batches of one sink of one spool.
	Label() string
	// Refuse makes a dead letter of an event. The fault must be the event's own.
	Refuse(id event.ID, reason error)
	// Pause says why a Send that keeps trying is getting nowhere.
	Pause(cause error)
}

// A Spec is a sink, and what it is to be given.
type Spec struct {
	Name     string
	Sink     Sink
	Takes    [event.Sources]bool
	Optional bool // it is skipped forward, rather than let the spool fill

	MaxDeadLetterBytes int64
}

// Backoff returns how long to wait after some failures in a row.
func Backoff(failures int) time.Duration {
	return min(100*time.Millisecond<<min(failures, 6), 3*time.Second)
}

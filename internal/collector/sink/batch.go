package sink

import (
	"context"
	"iter"
	"sync/atomic"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/collector/spool"
	"github.com/evenkeel-go/evenkeel/internal/journal"
)

// A position is a place in a spool, in records and in events.
type position struct {
	seq     uint64 // the last record passed
	ordinal uint64 // of the next event
	adrift  bool   // damage has been passed, and with it an unknown number of events
}

// A batch reads whole requests, so that a cursor need never point within one.
type batch struct {
	ctx    context.Context
	pump   *pump
	reader *spool.Reader
	start  time.Time
	from   position
	limit  uint64 // the last record that it may take

	isReplay bool

	end      position
	read     atomic.Uint64 // events, whether or not the sink takes their source
	given    int
	bytes    int
	skipped  uint64
	damage   []*journal.DamageError
	refusals map[event.ID]string
	err      error
}

func (b *batch) Start() time.Time  { return b.start }
func (b *batch) Label() string     { return b.pump.name + "-" + b.pump.set.spool.ID().String() }
func (b *batch) Pause(cause error) { b.pump.pause(cause) }

func (b *batch) Refuse(id event.ID, reason error) {
	const longest = 1000
	if b.refusals == nil {
		b.refusals = map[event.ID]string{}
	}
	text := reason.Error()
	b.refusals[id] = text[:min(len(text), longest)]
}

func (b *batch) Events() iter.Seq[*event.Event] {
	return func(yield func(*event.Event) bool) {
		for r := range b.requests() {
			if !b.pump.spec.Takes[r.Source] && !b.isReplay {
				continue
			}
			for e := range b.pump.splitter.Events(&r.Request) {
				b.given++
				b.bytes += len(e.Data) + len(e.UserAgent) + len(e.Referer) + len(e.WriteKey)
				if !yield(e) {
					return
				}
			}
		}
	}
}

// requests moves the end past each request once the loop has been through it.
func (b *batch) requests() iter.Seq[*spool.Request] {
	return func(yield func(*spool.Request) bool) {
		pace, hour := b.pump.spec.Sink.Pace(), b.start.Truncate(time.Hour)
		b.reader.Reset(journal.Range{From: b.from.seq + 1})
		for r, err := range b.reader.Requests() {
			if damage := spool.Damage(err); damage != nil {
				b.damage = append(b.damage, damage)
				b.end.seq, b.end.adrift = damage.First+damage.Records-1, true
				continue
			}
			if b.err = err; err != nil || r.Seq > b.limit || !r.Time.Truncate(time.Hour).Equal(hour) {
				return
			}
			if r.Seq > b.end.seq+1 && !b.end.adrift {
				b.skipped += r.Before - min(r.Before, b.end.ordinal)
			}
			if b.read.Add(uint64(r.Count)); !yield(r) {
				return
			}
			b.end = position{seq: r.Seq, ordinal: r.Before + uint64(r.Count)}
			if b.bytes >= pace.MaxBytes || b.given >= pace.MaxEvents || b.ctx.Err() != nil {
				return
			}
		}
	}
}

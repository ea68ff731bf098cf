package collector

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/collector/sink"
	"github.com/evenkeel-go/evenkeel/internal/collector/spool"
	"github.com/evenkeel-go/evenkeel/internal/journal"
)

// Findings are what [Archive.Check] has read.
type Findings struct {
	Requests        uint64         `json:"requests"`
	Events          uint64         `json:"events"`
	Oldest          time.Time      `json:"oldest,omitzero"`
	Newest          time.Time      `json:"newest,omitzero"`
	DamagedRequests uint64         `json:"damaged_requests"`
	Sinks           []SinkFindings `json:"sinks"`
	Faults          []string       `json:"faults"`
}

// SinkFindings go by a sink's cursor as it was last saved.
type SinkFindings struct {
	Name        string `json:"name"`
	Unsent      uint64 `json:"unsent"`
	DeadLetters uint64 `json:"dead_letters"`

	sent uint64
}

// Check reads every header, record and cursor, and verifies their sums.
func (a *Archive) Check(ctx context.Context) (*Findings, error) {
	f := &Findings{Sinks: []SinkFindings{}, Faults: []string{}}
	names, err := a.Sinks("")
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if err := a.checkSink(ctx, f, name); err != nil {
			return nil, err
		}
	}
	f.DamagedRequests, err = a.scan(ctx, f, a.folder.Spool(), 0, func(r *spool.Request) {
		if f.Newest = r.Time.UTC(); f.Requests == 0 {
			f.Oldest = f.Newest
		}
		f.Requests++
		f.Events += uint64(r.Count)
		for i := range f.Sinks {
			if r.Seq > f.Sinks[i].sent {
				f.Sinks[i].Unsent += uint64(r.Count)
			}
		}
	})
	return f, err
}

func (a *Archive) checkSink(ctx context.Context, f *Findings, name string) error {
	cursor, err := sink.LoadCursor(a.fsys, a.folder.Cursor(name))
	if errors.Is(err, sink.ErrBadCursor) {
		f.Faults = append(f.Faults, err.Error())
	} else if err != nil {
		return err
	}
	found, dead := SinkFindings{Name: name, sent: cursor.Sent.In(a.fsys, a.folder.Spool())}, a.folder.DeadLetters(name)
	_, err = a.scan(ctx, f, dead, cursor.Replayed.In(a.fsys, dead)+1, func(*spool.Request) { found.DeadLetters++ })
	f.Sinks = append(f.Sinks, found)
	return err
}

// scan adds a spool's faults to f, and returns how many records they have cost.
func (a *Archive) scan(ctx context.Context, f *Findings, dir string, from uint64, visit func(*spool.Request)) (damaged uint64, _ error) {
	headers, err := journal.DamagedHeaders(a.fsys, dir)
	if err != nil {
		return 0, err
	}
	for _, path := range headers {
		f.Faults = append(f.Faults, fmt.Sprintf("%s: a copy of its header is damaged, which costs no record", path))
	}
	reader := spool.NewReader(a.fsys, dir)
	reader.Reset(journal.Range{From: from})
	for r, err := range reader.Requests() {
		if damage := spool.Damage(err); damage != nil {
			damaged += damage.Records
			f.Faults = append(f.Faults, damage.Error())
		} else if err = errors.Join(err, ctx.Err()); err != nil {
			return 0, err
		} else {
			visit(r)
		}
	}
	return damaged, nil
}

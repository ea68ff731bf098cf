package sink

import "time"

// Counts are of what a sink has done since it started.
type Counts struct {
	Sent            uint64 `json:"sent"`
	Refused         uint64 `json:"refused"`
	Skipped         uint64 `json:"skipped"`
	DamagedRequests uint64 `json:"damaged_requests"`
}

// A Status is how a sink stands.
type Status struct {
	Name     string `json:"name"`
	Optional bool   `json:"optional"`
	Counts
	LagEvents   uint64 `json:"unsent"`
	DeadLetters uint64 `json:"dead_letters"`
	PausedBy    string `json:"paused_by,omitempty"`

	Lag                time.Duration `json:"-"` // the age of the oldest event that it lacks
	CaughtUp           bool          `json:"-"`
	DeadLettersDropped uint64        `json:"-"`
}

// Status describes each sink, in the order of their specs.
func (s *Set) Status() []Status {
	all := make([]Status, len(s.pumps))
	for i, p := range s.pumps {
		all[i] = p.status()
	}
	return all
}

func (p *pump) status() Status {
	replaying := p.isReplayAsked()
	p.mu.Lock()
	defer p.mu.Unlock()
	stats, dead := p.set.spool.Stats(), p.dead.Stats()
	status := Status{
		Name: p.name, Optional: p.spec.Optional, Counts: p.counts, CaughtUp: p.sent.seq >= stats.Synced && !replaying,
		DeadLetters: dead.Synced - max(p.replayed, dead.First-1), DeadLettersDropped: dead.Dropped,
	}
	if p.cause != nil {
		status.PausedBy = p.cause.Error()
	}

	backlog, err := p.set.spool.After(p.sent.seq, p.prober)
	if err != nil { // the pump meets it too, and pauses
		backlog.Before, backlog.Events = p.sent.ordinal, p.set.spool.Events()-min(p.sent.ordinal, p.set.spool.Events())
	}
	if status.LagEvents = backlog.Events; !backlog.Oldest.IsZero() {
		status.Lag = max(time.Since(backlog.Oldest), 0)
	}

	// A sink that is down learns what it has missed only when it is back.
	if p.sent.seq+1 < stats.First && !p.sent.adrift {
		held := p.sent.ordinal
		if p.sending != nil {
			held += p.sending.read.Load()
		}
		status.Skipped += backlog.Before - min(held, backlog.Before)
	}
	p.shown = max(p.shown, status.Skipped)
	status.Skipped = p.shown
	return status
}

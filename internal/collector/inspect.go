package collector

import (
	"context"
	"errors"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/collector/sink"
	"github.com/evenkeel-go/evenkeel/internal/collector/spool"
	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/journal"
)

// Unready says that a sync has failed, after which only a restart can take events again.
// A full spool is no cause: it recovers by itself.
func (s *Service) Unready() *access.Problem {
	if !errors.Is(s.spool.Err(), durable.ErrSync) {
		return nil
	}
	return &access.Problem{Status: http.StatusServiceUnavailable, Detail: "the collector's disk failed a sync, so it takes no events; check the disk, and restart"}
}

// A Status is how the spool and the sinks stand.
type Status struct {
	Accepted    uint64       `json:"accepted"` // events, since the start
	Bytes       int64        `json:"bytes"`
	MaxBytes    int64        `json:"max_bytes"`
	FullSeconds *float64     `json:"full_seconds"`      // at the last minute's growth; nil if it has not grown
	Refusal     string       `json:"refusal,omitempty"` // why the spool takes no events
	Sinks       []SinkStatus `json:"sinks"`
}

// A SinkStatus is how one sink stands.
type SinkStatus struct {
	sink.Status
	LagSeconds float64 `json:"lag_seconds"`
}

// Status may be called between Start and Stop, like the rest of this file.
func (s *Service) Status() Status {
	status := Status{Bytes: s.spool.Stats().Bytes, MaxBytes: s.spool.MaxBytes, Sinks: []SinkStatus{}}
	for source := range s.accepted {
		status.Accepted += s.accepted[source].Load()
	}
	if seconds := s.trend.secondsToFill(s.spool.Room()); !math.IsInf(seconds, 1) {
		status.FullSeconds = &seconds
	}
	if err := s.spool.Err(); err != nil {
		status.Refusal = err.Error()
	}
	for _, one := range s.sinks.Status() {
		status.Sinks = append(status.Sinks, SinkStatus{one, one.Lag.Seconds()})
	}
	return status
}

// The most events that are glimpsed at once, and the most of each one's JSON.
const (
	maxGlimpses     = 100
	maxGlimpseBytes = 16 << 10
)

// A Glimpse is an event as it is stored, cut to a size that is fit to show.
type Glimpse struct {
	ID     string    `json:"id"`
	Time   time.Time `json:"time"`
	Source string    `json:"source"`
	Data   string    `json:"data"` // the start of that field
	JSON   string    `json:"json"`
	Cut    bool      `json:"cut,omitempty"`
	Reason string    `json:"reason,omitempty"` // why a sink refused it
}

func glimpseOf(e *event.Event) Glimpse {
	const preview = 300
	start := func(text []byte, most int) string {
		return strings.ToValidUTF8(string(text[:min(len(text), most)]), "")
	}
	whole := e.AppendJSON(nil)
	return Glimpse{
		ID: string(e.ID.AppendTo(nil)), Time: e.Time, Source: e.Source.String(), Reason: start(e.Reason, maxGlimpseBytes),
		Data: start(e.Data, preview), JSON: start(whole, maxGlimpseBytes), Cut: len(whole) > maxGlimpseBytes,
	}
}

// A Tail is the latest events, oldest first.
type Tail struct {
	Events []Glimpse `json:"events"`
	Last   uint64    `json:"last"` // to pass as after, for those that follow
}

// Tail returns the latest events after a record. Its work does not grow with their rate.
func (s *Service) Tail(ctx context.Context, after uint64) (Tail, error) {
	stats, events := s.spool.Stats(), s.spool.Events()
	if after > stats.Synced { // of another spool
		after = 0
	}
	from := max(after+1, stats.First, stats.Synced+1-min(stats.Synced, maxGlimpses))
	// Events counts those that await a sync, so in a flood it may say to pass over all.
	wanted := func(r *spool.Request) bool {
		return r.Seq == stats.Synced || r.Before+uint64(r.Count)+maxGlimpses > events
	}
	glimpses, err := s.glimpse(ctx, s.folder.Spool(), from, stats.Synced, wanted)
	return Tail{glimpses, stats.Synced}, err
}

// DeadLetters returns the oldest events that a sink has refused, and has not been sent again.
func (s *Service) DeadLetters(ctx context.Context, name string) ([]Glimpse, error) {
	if err := s.findSink(name); err != nil {
		return nil, err
	}
	want, err := (&Archive{func(error) {}, s.fsys, s.folder}).unreplayed(name)
	if err != nil {
		return nil, err
	}
	dir := s.folder.DeadLetters(name)
	for record, err := range journal.Read(s.fsys, dir, want) { // for the first that is still kept
		if err == nil {
			return s.glimpse(ctx, dir, record.Seq, record.Seq+maxGlimpses-1, func(*spool.Request) bool { return true })
		} else if spool.Damage(err) == nil {
			return nil, err
		}
	}
	return []Glimpse{}, nil
}

// Replay has a sink's dead letters sent again, within a second or so.
func (s *Service) Replay(name string) error {
	if err := s.findSink(name); err != nil {
		return err
	}
	return sink.AskForReplay(s.fsys, s.folder, name)
}

func (s *Service) findSink(name string) error {
	if !slices.ContainsFunc(s.policy.Load().specs, func(spec sink.Spec) bool { return spec.Name == name }) {
		return access.NotFound("there is no sink called %.80q", name)
	}
	return nil
}

// glimpse returns the last events of the wanted requests, among some records of a journal.
func (s *Service) glimpse(ctx context.Context, dir string, from, to uint64, wanted func(*spool.Request) bool) ([]Glimpse, error) {
	glimpses := []Glimpse{}
	if from > to {
		return glimpses, nil
	}
	var splitter event.Splitter
	reader := spool.NewReader(s.fsys, dir)
	reader.Reset(journal.Range{From: from})
	for r, err := range reader.Requests() {
		if spool.Damage(err) != nil {
			continue
		} else if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		if r.Seq > to {
			break
		}
		if !wanted(r) {
			continue
		}
		left := r.Count
		for e := range splitter.Events(&r.Request) {
			if left--; left < maxGlimpses {
				glimpses = append(glimpses, glimpseOf(e))
			}
		}
	}
	return glimpses[max(len(glimpses)-maxGlimpses, 0):], nil
}

// Package kafka is the sink that produces a message for each event.
package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/collector/row"
	"github.com/evenkeel-go/evenkeel/internal/collector/sink"
)

const (
	maxEvents  = 50_000
	stuckAfter = 2 * time.Second
)

// A Sink connects when it first has something to send.
type Sink struct {
	options []kgo.Opt
	encoder *encoder
	client  *kgo.Client // or nil

	mu     sync.Mutex
	failed []failure
}

type failure struct {
	message *kgo.Record
	err     error
}

// New checks the settings against the sources that the sink takes, and the schema,
// which may be nil.
func New(c Config, takes [event.Sources]bool, schema *row.Schema) (*Sink, error) {
	encoder, err := newEncoder(c, takes, schema)
	if err != nil {
		return nil, err
	}
	options, err := c.options()
	return &Sink{options: options, encoder: encoder}, err
}

// Pace implements [sink.Sink].
func (*Sink) Pace() sink.Pace { return sink.Pace{MaxBytes: 16 << 20, MaxEvents: maxEvents} }

// Send implements [sink.Sink]. It sends again only the messages that failed, so that
// one topic's trouble puts no copies in another.
func (s *Sink) Send(ctx context.Context, batch sink.Batch) (err error) {
	defer func() {
		if err != nil { // the client may still hold messages
			s.Close()
			s.encoder.forget()
		}
	}()
	if err := s.connect(); err != nil {
		return err
	}
	s.encoder.reset()
	note := s.note
	for e := range batch.Events() {
		if message, err := s.encoder.encode(e); err != nil {
			batch.Refuse(e.ID, err)
		} else {
			s.client.Produce(context.Background(), message, note)
		}
	}
	failed, err := s.await(ctx, batch)
	for failures := 0; err == nil && len(failed) > 0; failures++ {
		if failed, err = s.isolate(ctx, batch, failed, false); err == nil && len(failed) > 0 {
			failed, err = s.retry(ctx, batch, failed, sink.Backoff(failures))
		}
	}
	return err
}

// isolate finds the messages that are themselves at fault, and returns those that
// failed for another cause. Kafka refuses whole batches, so a message is refused for
// good only if it has failed alone. Halving finds it in few tries.
func (s *Sink) isolate(ctx context.Context, batch sink.Batch, failed []failure, wasAlone bool) (rest []failure, _ error) {
	var suspects []failure
	for _, f := range failed {
		if s.mayBeOwnFault(f.err) {
			suspects = append(suspects, f)
		} else {
			rest = append(rest, f)
		}
	}
	if wasAlone && len(suspects) == 1 {
		batch.Refuse(idOf(suspects[0].message), fmt.Errorf("topic %s: %w", suspects[0].message.Topic, suspects[0].err))
		return nil, nil
	}
	for _, half := range [][]failure{suspects[:len(suspects)/2], suspects[len(suspects)/2:]} {
		if len(half) == 0 {
			continue
		}
		again, err := s.resend(ctx, batch, half)
		if err == nil {
			again, err = s.isolate(ctx, batch, again, len(half) == 1)
		}
		if err != nil {
			return nil, err
		}
		rest = append(rest, again...)
	}
	return rest, nil
}

// mayBeOwnFault knows that a compacted topic calls a message with no key invalid. If
// no message has one, that is the fault of the settings.
func (s *Sink) mayBeOwnFault(err error) bool {
	return errors.Is(err, kerr.MessageTooLarge) || errors.Is(err, kerr.RecordListTooLarge) ||
		errors.Is(err, kerr.InvalidRecord) && s.encoder.key != nil
}

// retry uses a new client, since the old one may have given up on a topic or its producer ID.
func (s *Sink) retry(ctx context.Context, batch sink.Batch, failed []failure, after time.Duration) ([]failure, error) {
	batch.Pause(fmt.Errorf("topic %s: %w", failed[0].message.Topic, failed[0].err))
	s.Close()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(after):
	}
	if err := s.connect(); err != nil {
		return nil, err
	}
	return s.resend(ctx, batch, failed)
}

func (s *Sink) resend(ctx context.Context, batch sink.Batch, failed []failure) ([]failure, error) {
	for _, f := range failed {
		m := f.message
		*m = kgo.Record{Topic: m.Topic, Key: m.Key, Value: m.Value, Headers: m.Headers}
		s.client.Produce(context.Background(), m, s.note)
	}
	return s.await(ctx, batch)
}

// note is told the outcome of each message, on the client's goroutine.
func (s *Sink) note(message *kgo.Record, err error) {
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.failed = append(s.failed, failure{message, err})
	}
}

var errSilent = errors.New("the brokers answer, but have not confirmed what was sent")

// await waits until every message has an outcome. The client outlasts brokers that
// are down in silence, so when that takes long, await asks one why.
func (s *Sink) await(ctx context.Context, batch sink.Batch) ([]failure, error) {
	for left := s.client.BufferedProduceRecords(); briefly(ctx, s.client.Flush) != nil; {
		if now := s.client.BufferedProduceRecords(); now < left {
			left = now
			continue // slow, and not stuck
		}
		cause := cmp.Or(briefly(ctx, s.client.Ping), errSilent)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		batch.Pause(fmt.Errorf("no broker takes events: %v", cause)) //nolint:errorlint // its deadline is not the caller's
	}
	return s.takeFailed(), nil
}

func briefly(ctx context.Context, do func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, stuckAfter)
	defer cancel()
	return do(ctx)
}

func (s *Sink) takeFailed() []failure {
	s.mu.Lock()
	defer s.mu.Unlock()
	failed := s.failed
	s.failed = nil
	return failed
}

func (s *Sink) connect() (err error) {
	if s.client == nil {
		s.client, err = kgo.NewClient(s.options...)
	}
	return err
}

// Close implements [sink.Sink].
func (s *Sink) Close() {
	if s.client != nil {
		s.client.Close()
		_ = briefly(context.Background(), s.client.Flush) // closing fails what is left, and this waits to be told
		s.client = nil
		s.takeFailed()
	}
}

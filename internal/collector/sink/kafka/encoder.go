package kafka

import (
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/collector/row"
)

// An encoder makes the messages of one batch, in memory that the next uses again.
type encoder struct {
	topics [event.Sources]string
	values [event.Sources]func(dst []byte, e *event.Event) ([]byte, error)
	key    *event.Path // or nil

	now      time.Time
	messages []*message
	used     int
	arena    []byte
	scratch  []byte
}

type message struct {
	kgo.Record
	headers [1]kgo.RecordHeader
}

func newEncoder(c Config, takes [event.Sources]bool, schema *row.Schema) (*encoder, error) {
	switch {
	case c.Format == formatThrift && schema != nil:
		return nil, errors.New("the format thrift takes no schema")
	case c.Format == formatFlatBuffers && schema == nil:
		return nil, errors.New("the format flatbuffers needs the sink to have a schema")
	}
	enc := &encoder{key: c.Key}
	for source := range event.Source(event.Sources) {
		topic := c.topicOf(source)
		switch {
		case !takes[source]:
		case topic == "":
			return nil, fmt.Errorf("the source %v has no topic; set topic, or topics.%[1]v", source)
		case c.Format == formatThrift && source != event.Snowplow && topic == c.topicOf(event.Snowplow):
			return nil, fmt.Errorf("only Snowplow's events can be Thrift, so the source %v needs another topic than %q; "+
				"write, say, `topic: events, topics: {snowplow: %[2]s}`", source, topic)
		}
		enc.topics[source], enc.values[source] = topic, valueOf(c.Format, source, schema)
	}
	return enc, nil
}

func valueOf(format string, source event.Source, schema *row.Schema) func([]byte, *event.Event) ([]byte, error) {
	switch {
	case schema != nil && format == formatJSON:
		return schema.AppendJSON
	case schema != nil:
		return schema.AppendRecord
	case format == formatThrift && source == event.Snowplow:
		return func(dst []byte, e *event.Event) ([]byte, error) { return e.AppendThrift(dst), nil }
	}
	return func(dst []byte, e *event.Event) ([]byte, error) { return e.AppendJSON(dst), nil }
}

// reset starts a batch. The client must be done with the last.
func (enc *encoder) reset() { enc.now, enc.used, enc.arena = time.Now(), 0, enc.arena[:0] }

// forget leaves the memory to a client that may not be done with it.
func (enc *encoder) forget() { enc.messages, enc.arena = nil, nil }

func (enc *encoder) encode(e *event.Event) (_ *kgo.Record, err error) {
	if enc.scratch, err = enc.values[e.Source](enc.scratch[:0], e); err != nil {
		return nil, err
	}
	if enc.used == len(enc.messages) {
		enc.messages = append(enc.messages, new(message))
	}
	m := enc.messages[enc.used]
	enc.used++

	m.Record = kgo.Record{Topic: enc.topics[e.Source], Value: enc.keep(enc.scratch), Headers: m.headers[:], Timestamp: enc.now}
	m.headers[0] = kgo.RecordHeader{Key: "id", Value: enc.keep(e.ID.AppendTo(enc.scratch[:0]))}
	if enc.key != nil {
		if enc.scratch = enc.key.AppendText(enc.scratch[:0], e); len(enc.scratch) > 0 {
			m.Key = enc.keep(enc.scratch)
		}
	}
	return &m.Record, nil
}

// keep copies bytes into the arena. One that is full is left to the messages that
// point into it, for another of twice the size.
func (enc *encoder) keep(b []byte) []byte {
	if len(b) > cap(enc.arena)-len(enc.arena) {
		enc.arena = make([]byte, 0, max(2*cap(enc.arena), len(b), 64<<10))
	}
	enc.arena = append(enc.arena, b...)
	return enc.arena[len(enc.arena)-len(b):]
}

func idOf(m *kgo.Record) event.ID {
	id, _ := event.ParseID(m.Headers[0].Value)
	return id
}

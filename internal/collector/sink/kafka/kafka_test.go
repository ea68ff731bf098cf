package kafka

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"iter"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/collector/row"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A batch is a request for each query string. One that has e= is Snowplow's.
type batch struct {
	queries []string
	onPause func(cause error)

	ids     []event.ID
	refused []int
}

func (*batch) Start() time.Time { return time.Time{} }
func (*batch) Label() string    { return "" }

func (b *batch) Refuse(id event.ID, _ error) { b.refused = append(b.refused, slices.Index(b.ids, id)) }

func (b *batch) Pause(cause error) {
	if b.onPause != nil {
		b.onPause(cause)
	}
}

func (b *batch) Events() iter.Seq[*event.Event] {
	return func(yield func(*event.Event) bool) {
		for _, query := range b.queries {
			r := event.Request{Body: []byte(query), Time: time.Now()}
			if r.Identify(); strings.HasPrefix(query, "e=") {
				r.Source = event.Snowplow
			}
			for e := range new(event.Splitter).Events(&r) {
				if b.ids = append(b.ids, e.ID); !yield(e) {
					return
				}
			}
		}
	}
}

type cluster struct {
	*kfake.Cluster
	t *testing.T
}

func newCluster(t *testing.T, options ...kfake.Opt) cluster {
	t.Parallel()
	c, err := kfake.NewCluster(append(options, kfake.NumBrokers(1), kfake.SeedTopics(1, "events"))...)
	must(t, err)
	t.Cleanup(c.Close)
	return cluster{c, t}
}

func (c cluster) sink(settings string, schema *row.Schema) *Sink {
	var cfg Config
	must(c.t, config.Decode(fmt.Appendf(nil, "brokers: [%q]\ntopic: events\n%s", c.ListenAddrs()[0], settings), &cfg))
	s, err := New(cfg, [event.Sources]bool{true, true, true}, schema)
	must(c.t, err)
	c.t.Cleanup(s.Close)
	return s
}

// read returns all of a topic, which must be count messages.
func (c cluster) read(topic string, count int) (messages []*kgo.Record) {
	c.t.Helper()
	if end := c.PartitionInfo(topic, 0).HighWatermark; end != int64(count) {
		c.t.Fatalf("%s has %d messages, want %d", topic, end, count)
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(c.ListenAddrs()...), kgo.ConsumeTopics(topic))
	must(c.t, err)
	defer client.Close()
	for len(messages) < count {
		fetches := client.PollFetches(c.t.Context())
		must(c.t, fetches.Err())
		messages = append(messages, fetches.Records()...)
	}
	return messages
}

func TestMessages(t *testing.T) {
	c := newCluster(t, kfake.SeedTopics(1, "raw"))
	weak := c.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Observe: true, Count: -1, When: func(r kmsg.Request) bool {
		return r.(*kmsg.ProduceRequest).Acks != -1
	}})
	s := c.sink("topics: {snowplow: raw}\nformat: thrift\nkey: data.user", nil)
	first := &batch{queries: []string{"user=7", "e=pv"}}
	must(t, errors.Join(s.Send(t.Context(), first), s.Send(t.Context(), &batch{queries: []string{"n=2"}})))

	events, raw := c.read("events", 2), c.read("raw", 1)[0]
	if m := events[0]; string(m.Key) != "7" || idOf(m) != first.ids[0] || !strings.HasSuffix(string(m.Value), `"data":{"user":"7"}}`) || events[1].Key != nil {
		t.Errorf("got %+v and %+v", m, events[1])
	}
	if !strings.Contains(string(raw.Value), "CollectorPayload") || raw.ProducerID < 0 || weak.Hits() > 0 {
		t.Errorf("got %+v, and %d requests for fewer than all acks", raw, weak.Hits())
	}
}

func TestTypedRows(t *testing.T) {
	c := newCluster(t)
	schema, err := row.Load(filepath.Join(testenv.Folder(t, map[string]string{"a.fbs": "table Row { n: int; } root_type Row;"}), "a.fbs"))
	must(t, err)
	b := &batch{queries: []string{"n=many", "n=1234567"}}
	must(t, c.sink("", schema).Send(t.Context(), b))
	if value := c.read("events", 1)[0].Value; !strings.Contains(string(value), "\x87\xd6\x12\x00") || !slices.Equal(b.refused, []int{0}) {
		t.Errorf("got %q, and refused %v", value, b.refused)
	}
}

func TestOnlyTheMessageThatIsTooLargeIsRefused(t *testing.T) {
	for name, settings := range map[string]string{"by the broker": "topics: {events: small}", "by the client": "topics: {events: small}\nmax_message_size: 4KB"} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t)
			must(t, c.CreateTopic("small", 1, map[string]string{"max.message.bytes": "4000"}))
			b := new(batch)
			for n := range 100 {
				query := "n=" + strconv.Itoa(n)
				for n%40 == 7 && len(query) < 10_000 {
					query += rand.Text()
				}
				b.queries = append(b.queries, query)
			}
			must(t, c.sink(settings, nil).Send(t.Context(), b))
			if c.read("small", 97); !slices.Equal(b.refused, []int{7, 47, 87}) {
				t.Errorf("refused %v", b.refused)
			}
		})
	}
}

func TestTheTopicsFaultsPause(t *testing.T) {
	for _, cause := range []*kerr.Error{kerr.UnknownTopicOrPartition, kerr.TopicAuthorizationFailed, kerr.InvalidRecord} {
		t.Run(cause.Message, func(t *testing.T) {
			c := newCluster(t)
			mend := func() { must(t, c.CreateTopic("raw", 1, nil)) }
			if cause != kerr.UnknownTopicOrPartition {
				mend()
				mend = c.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Topic: "raw", Err: cause, Count: -1}).Remove
			}
			pauses := 0
			b := &batch{queries: []string{"a=1", "e=pv", "e=se", "a=2"}, onPause: func(err error) {
				if errors.Is(err, cause) {
					if pauses++; pauses == 2 {
						mend()
					}
				}
			}}
			must(t, c.sink("topics: {snowplow: raw}", nil).Send(t.Context(), b))
			c.read("events", 2)
			if c.read("raw", 2); len(b.refused) > 0 || pauses < 2 {
				t.Errorf("refused %v, and paused %d times", b.refused, pauses)
			}
		})
	}
}

func TestTLSAndSASL(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	lender.Close()
	ca := filepath.Join(t.TempDir(), "ca.pem")
	testenv.WriteFile(t, ca, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	trusting := fmt.Sprintf("{ca_file: %q}", ca)

	for _, tt := range []struct {
		mechanism, password, tls string
		works                    bool
	}{
		{"PLAIN", "right", trusting, true},
		{"SCRAM-SHA-256", "right", trusting, true},
		{"SCRAM-SHA-512", "right", trusting, true},
		{"SCRAM-SHA-512", "wrong", trusting, false},
		{"PLAIN", "right", "{}", false},
	} {
		t.Run(tt.mechanism, func(t *testing.T) {
			c := newCluster(t, kfake.TLS(&tls.Config{Certificates: lender.TLS.Certificates}), kfake.EnableSASL(), kfake.Superuser(tt.mechanism, "shop", "right"))
			s := c.sink(fmt.Sprintf("tls: %s\nsasl: {mechanism: %s, username: shop, password: %s}", tt.tls, tt.mechanism, tt.password), nil)
			ctx, giveUp := context.WithCancel(t.Context())
			defer giveUp()
			b := &batch{queries: []string{"a=1"}, onPause: func(cause error) {
				if t.Log(cause); !tt.works {
					giveUp()
				}
			}}
			err := s.Send(ctx, b)
			if stored := c.PartitionInfo("events", 0).HighWatermark == 1; stored != tt.works || (err == nil) != tt.works || len(b.refused) > 0 {
				t.Errorf("stored %t, refused %v: %v", stored, b.refused, err)
			}
		})
	}
}

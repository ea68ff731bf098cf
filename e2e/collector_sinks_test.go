//go:build unix

package e2e

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func consumeAll(t *testing.T, broker *testenv.Broker, topic string) (values []string) {
	t.Helper()
	count, err := broker.Messages(topic)
	if err != nil {
		t.Fatal(err)
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(broker.Addr), kgo.ConsumeTopics(topic))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	for len(values) < int(count) {
		for message := range client.PollFetches(t.Context()).RecordsAll() {
			values = append(values, string(message.Value))
		}
	}
	return values
}

func TestRealKafka(t *testing.T) {
	t.Parallel()
	const lag, paused = `sink_lag_events{sink="kafka"}`, `sink_paused{sink="kafka"}`
	broker := testenv.Kafka(t)
	createTopic := func(name string, partitions int32) {
		if err := broker.CreateTopic(name, partitions, map[string]*string{"max.message.bytes": new("200000")}); err != nil {
			t.Fatal(err)
		}
	}
	createTopic("events", 3)
	r, c := serveCollector(t, fmt.Sprintf(`sinks: [{files: {dir: %q, every: 0s}},
  {kafka: {brokers: [%q], topic: events, topics: {snowplow: raw}, format: thrift, key: event_id}}]`, t.TempDir(), broker.Addr)), new(crowd)

	// While the broker is down, events are taken, the other sink goes on, and the server can be restarted.
	c.during(r, 2000, func() {
		testenv.Eventually(t, "Kafka to have some", func() bool { return r.metric(`sink_events_total{result="sent",sink="kafka"}`) > 0 })
		broker.Kill()
	})
	c.during(r, 1000, func() {})
	r.awaitMetric(paused, 1)
	r.awaitMetric(`sink_lag_events{sink="files"}`, 0)
	if r.metric(lag) < 1000 || r.metric(`sink_lag_seconds{sink="kafka"}`) == 0 {
		t.Errorf("the lag is %v events", r.metric(lag))
	}
	r.end(syscall.SIGTERM)
	if said := r.events(1, "drain", "--config", r.configFile(), "--timeout", "1ms"); !strings.Contains(said, "The spool is kept") {
		t.Errorf("with no broker, drain said %s", said)
	}
	r.start()
	if err := broker.Start(); err != nil {
		t.Fatal(err)
	}
	r.awaitMetric(lag, 0)

	// An event that is too large is refused for good; a missing topic is waited for.
	large := make([]byte, 200_000)
	rand.Read(large)
	testenv.Do(t, "POST", r.URL+"/v1/events", fmt.Sprintf(`[{},{"event_id":"large","pad":"%x"},{}]`, large)).Expect(t, 204)
	r.awaitMetric(`dead_letters{sink="kafka"}`, 1)
	if letter := r.events(0, "dead-letters"); !strings.Contains(letter, "MESSAGE_TOO_LARGE") || !strings.Contains(letter, `"event_id":"large"`) {
		t.Errorf("got %.500s", letter)
	}
	const user = "01234567-89ab-4def-8123-456789abcdef"
	testenv.Get(t, r.URL+"/i?e=pv&page=a%20b", "Cookie: sp="+user, "User-Agent: agent", "Referer: https://shop.example/").Expect(t, 200)
	testenv.Do(t, "POST", r.URL+"/com.snowplowanalytics.snowplow/tp2", `{"schema":"s","data":[{"e":"pv"},{"e":"ü"}]}`, "SP-Anonymous: *", "User-Agent: agent").Expect(t, 200)
	r.awaitMetric(paused, 1)
	createTopic("raw", 1)
	r.awaitMetric(lag, 0)

	var events []collected
	for _, e := range jsonLinesOf[collected](t, strings.Join(consumeAll(t, broker, "events"), "\n")) {
		if e.EventID != "" {
			events = append(events, e)
		}
	}
	c.expectAllIn(t, events)
	expectThrift(t, consumeAll(t, broker, "raw"), user)
}

// expectThrift has Apache's own library read the payloads.
func expectThrift(t *testing.T, payloads []string, user string) {
	args := []string{"testdata/trackers/thrift_fields.py"}
	for _, payload := range payloads {
		args = append(args, hex.EncodeToString([]byte(payload)))
	}
	got := jsonLinesOf[map[int]any](t, testenv.Python(t, args...))
	posted := func(item string) map[int]any {
		return map[int]any{
			100: "unknown", 320: "/com.snowplowanalytics.snowplow/tp2", 340: `{"schema":"s","data":[` + item + `]}`,
			360: "application/json", 410: "00000000-0000-0000-0000-000000000000",
		}
	}
	want := []map[int]any{{100: "127.0.0.1", 310: "https://shop.example/", 320: "/i", 330: "e=pv&page=a%20b", 410: user}, posted(`{"e":"pv"}`), posted(`{"e":"ü"}`)}
	for _, fields := range want {
		fields[31337] = "iglu:com.snowplowanalytics.snowplow/CollectorPayload/thrift/1-0-0"
		fields[210], fields[220], fields[300], fields[400] = "UTF-8", "evenkeel", "agent", "127.0.0.1"
	}
	for _, fields := range got {
		if millis, _ := fields[200].(float64); millis > 1e12 && millis < 1e13 {
			delete(fields, 200)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestDuckDBReadsTheFiles(t *testing.T) {
	dir := testenv.Folder(t, map[string]string{"order.fbs": `
		enum Size: byte { Small, Large }
		struct Point { x: float; y: double; }
		table Item { sku: string; tags: [string]; count: ushort = 1; }
		table Order { received_at: long; total: ulong; change: byte; paid: bool; size: Size; at: Point; items: [Item]; note: string; }
		root_type Order;`})
	r := serveCollector(t, strings.ReplaceAll(`sinks: [{name: a, files: {dir: "DIR/lines"}}, {name: b, files: {dir: "DIR/columns", format: parquet}},
  {name: c, schema: "DIR/order.fbs", files: {dir: "DIR/typed", format: parquet}}]`, "DIR", dir))
	testenv.Do(t, "POST", r.URL+"/v1/events", `
		{"event_id":1,"total":18446744073709551615,"change":-3,"paid":true,"size":"Large","at":{"x":0.5,"y":-2},
			"items":[{"sku":"a","tags":["x","y"]},{"tags":[]},{"sku":"c","count":65535,"tags":["z"]}]}
		{"event_id":2,"items":[],"note":"half \ud83d"}
		{"event_id":3,"total":"much"}`).Expect(t, 204)
	testenv.Get(t, r.URL+"/v1/events?event_id=4&total=7&note=caf%E9&tag=a&tag=b").Expect(t, 204)
	r.end(syscall.SIGTERM)

	const recent = "epoch(now()) - epoch(received_at::timestamptz) between 0 and 600"
	const untyped = `[('1', None, None, True), ('2', 'half �ED�A0�BD', None, True), ('3', None, None, True), ('4', 'caf�E9', 'b', True)]`
	queries, want := []string{
		"select event_id, data.note, data.tag[2], " + recent + " from read_json('lines/*/*/*.jsonl.gz') order by 1",
		"select event_id, data->>'note', data->>'$.tag[1]', " + recent + " from 'columns/*/*/*.parquet' where hour::int < 24 and write_key is null order by 1",
		"select * exclude (received_at, date, hour) from 'typed/*/*/*.parquet' where " + recent + " order by total desc",
	}, []string{
		untyped, untyped,
		`[(18446744073709551615, -3, True, 'Large', {'x': 0.5, 'y': -2.0}, ` +
			`[{'sku': 'a', 'tags': ['x', 'y'], 'count': 1}, {'sku': None, 'tags': [], 'count': 1}, {'sku': 'c', 'tags': ['z'], 'count': 65535}], None), ` +
			`(7, 0, False, 'Small', None, None, 'caf�E9'), (0, 0, False, 'Small', None, [], 'half �ED�A0�BD')]`,
		"",
	}
	const script = `import duckdb, os, sys
os.chdir(sys.argv[1])
duckdb.sql("set autoinstall_known_extensions = false")
for query in sys.argv[2:]: print(duckdb.sql(query).fetchall())`
	got := testenv.Python(t, append([]string{"-X", "utf8", "-c", script, filepath.Clean(dir)}, queries...)...)
	if diff := cmp.Diff(want, strings.Split(got, "\n")); diff != "" {
		t.Error(diff)
	}
	if said := r.events(0, "replay"); !strings.Contains(said, "Queued 1 dead letter") {
		t.Errorf("replay said %s", said)
	}
}

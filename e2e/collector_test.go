//go:build unix

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3filter"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// A replica is a collector's folder and config, and the server that runs on them.
type replica struct {
	*testenv.Server
	t                 *testing.T
	dataDir, settings string
}

// serveCollector takes what is within the collector section, as one line.
func serveCollector(t *testing.T, section string) *replica {
	r := &replica{t: t, dataDir: t.TempDir()}
	r.settings = fmt.Sprintf("data_dir: %q\ncollector: {%s}\n", r.dataDir, section)
	r.start()
	return r
}

func (r *replica) start() { r.Server = testenv.Serve(r.t, r.settings) }

func (r *replica) end(sig syscall.Signal) {
	r.t.Helper()
	r.Signal(r.t, sig)
	if status := r.Wait(r.t); sig == syscall.SIGTERM && status != 0 {
		r.t.Fatalf("exit status %d", status)
	}
}

func (r *replica) configFile() string {
	return filepath.Join(testenv.Folder(r.t, map[string]string{"c.yaml": testenv.WithPorts(r.settings)}), "c.yaml")
}

// events runs "evenkeel events COMMAND DATA_DIR", and returns all that it printed.
func (r *replica) events(status int, command string, flags ...string) string {
	r.t.Helper()
	cmd := exec.Command(testenv.Binary(r.t), append([]string{"events", command, r.dataDir}, flags...)...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		r.t.Fatalf("events %s: %v, want status %d\n%.2000s", command, err, status, out)
	}
	return string(out)
}

// metric takes a name without the prefix, with its labels. One that is not there is 0.
func (r *replica) metric(name string) (value float64) {
	text := testenv.Get(r.t, r.AdminURL+"/metrics").Body
	if match := regexp.MustCompile(`(?m)^(?:evenkeel_)?(?:collector_)?` + regexp.QuoteMeta(name) + ` (.+)$`).FindStringSubmatch(text); match != nil {
		value, _ = strconv.ParseFloat(match[1], 64)
	}
	return value
}

func (r *replica) awaitMetric(name string, want float64) {
	r.t.Helper()
	testenv.Eventually(r.t, fmt.Sprint(name, " to be ", want), func() bool {
		time.Sleep(20 * time.Millisecond)
		return r.metric(name) == want
	})
}

type collected struct {
	ID            string
	EventID       string `json:"event_id"`
	WriteKey      string `json:"write_key"`
	IP            string
	NetworkUserID string `json:"network_user_id"`
	Data          struct{ Event, Page string }
}

func jsonLinesOf[T any](t *testing.T, text string) (all []T) {
	t.Helper()
	for line := range strings.Lines(text) {
		var v T
		if err := json.Unmarshal([]byte(line), &v); err != nil {
			t.Fatalf("%v: %s", err, line)
		}
		all = append(all, v)
	}
	return all
}

// A crowd sends numbered events, and remembers which were acknowledged.
type crowd struct {
	sent, count  atomic.Int64
	acknowledged sync.Map
}

// during sends from many connections until more events have been acknowledged, and
// goes on while interrupt runs.
func (c *crowd) during(r *replica, more int64, interrupt func()) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 32}}
	defer client.CloseIdleConnections()
	var senders sync.WaitGroup
	defer senders.Wait()
	var done atomic.Bool
	defer done.Store(true)
	url, goal := r.URL, c.count.Load()+more
	for range 32 {
		senders.Go(func() {
			for !done.Load() {
				n := strconv.FormatInt(c.sent.Add(1), 10)
				reply, err := client.Get(url + "/v1/events?event_id=" + n + "&pad=" + strings.Repeat(n, 50))
				if err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusNoContent {
					c.acknowledged.Store(n, true)
					c.count.Add(1)
				}
			}
		})
	}
	testenv.Eventually(r.t, "events to be acknowledged", func() bool { return c.count.Load() >= goal })
	interrupt()
}

// expectAllIn fails unless each acknowledged event is there, and has one ID, its own.
func (c *crowd) expectAllIn(t *testing.T, events []collected) {
	t.Helper()
	ids, owners := map[string]string{}, map[string]string{}
	for _, e := range events {
		if id, seen := ids[e.EventID]; seen && id != e.ID || !seen && owners[e.ID] != "" {
			t.Fatalf("event %s has the ID %s; it had %q, and that was event %q's", e.EventID, e.ID, id, owners[e.ID])
		}
		ids[e.EventID], owners[e.ID] = e.ID, e.EventID
	}
	for n := range c.acknowledged.Range {
		if ids[n.(string)] == "" {
			t.Fatalf("event %s was acknowledged, and is lost", n)
		}
	}
}

func TestCollectorKilledUnderLoad(t *testing.T) {
	out := t.TempDir()
	r, c := serveCollector(t, fmt.Sprintf("spool: {max_size: 1MiB}, sinks: [{files: {dir: %q, every: 100ms}}]", out)), new(crowd)
	for round := range int64(8) {
		c.during(r, 500+137*round, func() { r.end(syscall.SIGKILL) })
		r.start()
	}
	r.events(0, "check")
	if said := r.events(1, "drain", "--config", r.configFile()); !strings.Contains(said, "stop the server first") {
		t.Errorf("beside a server, drain said %s", said)
	}
	c.during(r, 500, func() { r.end(syscall.SIGKILL) })
	r.events(0, "drain", "--config", r.configFile())
	if left := r.events(0, "export"); left != "" {
		t.Errorf("the drained spool has %.200s", left)
	}

	files, _ := filepath.Glob(out + "/*/*/*.jsonl.gz")
	text, err := exec.Command("gzip", append([]string{"-dc"}, files...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	c.expectAllIn(t, jsonLinesOf[collected](t, string(text)))
}

func TestCollectorBesideOtherProcesses(t *testing.T) {
	r, c := serveCollector(t, ""), new(crowd)
	tail := testenv.Start(t, "events", "tail", r.dataDir, "--since", "1h")
	c.during(r, 300, func() {
		second := testenv.Start(t, "serve", "--config", r.configFile())
		if status := second.Wait(t); status != 1 || !strings.Contains(second.Log.String(), "in use by another process") {
			t.Errorf("a second server ended with %d: %s", status, &second.Log)
		}
		r.events(0, "check")
	})
	exported := r.events(0, "export")
	events := jsonLinesOf[collected](t, exported)
	c.expectAllIn(t, events)

	testenv.Eventually(t, "tail to catch up", func() bool { return len(tail.Stdout.String()) >= len(exported) })
	if tail.Signal(t, syscall.SIGINT); tail.Wait(t) != 0 || tail.Stdout.String() != exported {
		t.Errorf("tail printed %d bytes, and export %d", len(tail.Stdout.String()), len(exported))
	}
}

func TestCollectorRefusesClientsThatTrickle(t *testing.T) {
	t.Parallel()
	const clients = 600 // which announce 600 MB
	r := serveCollector(t, "")
	var conns []net.Conn
	for range clients {
		conn, err := net.Dial("tcp", strings.TrimPrefix(r.URL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		if _, err := io.WriteString(conn, "POST /v1/events HTTP/1.1\r\nHost: h\r\nContent-Length: 1000000\r\n\r\n{"); err != nil {
			t.Fatal(err)
		}
		conns = append(conns, conn)
	}
	testenv.Do(t, "POST", r.URL+"/v1/events", `{"meanwhile":1}`).Expect(t, 204)
	if heap := r.metric("go_memstats_heap_inuse_bytes"); heap == 0 || heap > 400e6 {
		t.Errorf("the heap is %v bytes", heap)
	}
	for _, conn := range conns {
		if status := readStatus(t, bufio.NewReader(conn)); status != http.StatusRequestTimeout && status != http.StatusServiceUnavailable {
			t.Fatalf("status %d", status)
		}
	}
}

func TestCollectorRepliesAreAsOpenAPIDescribes(t *testing.T) {
	openapi3filter.RegisterBodyDecoder("image/gif", openapi3filter.FileBodyDecoder)
	api := describedAPI(t, serveCollector(t, "").URL)
	api.try("POST /v1/batch", `{"batch":1}`, 400)
	for operation := range api.untried {
		request, body, status := strings.Replace(operation, "{key}", "k", 1), "", 200
		if strings.HasPrefix(request, "POST") {
			body = `{"batch":[{}],"data":[{}]}`
		}
		if strings.HasSuffix(request, "/v1/events") {
			status = 204
		}
		if operation != "GET /openapi.json" {
			api.try(request, body, status)
		}
	}
}

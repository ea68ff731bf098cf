package collector

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"math"
	"net"
	"net/http"
	"os"
	"path"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/durable/crashfs"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// A fixture is a started service on a disk in memory, called with no socket.
type fixture struct {
	*Service
	tb      testing.TB
	disk    *crashfs.FS
	server  *httpd.Server
	logs    testenv.Log
	stopped bool
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func start(tb testing.TB, settings string) *fixture { return startOn(tb, crashfs.New(), settings) }

func startOn(tb testing.TB, disk *crashfs.FS, settings string) *fixture {
	tb.Helper()
	f := &fixture{tb: tb, disk: disk}
	f.Service = New("data", slog.New(slog.NewJSONHandler(&f.logs, nil)))
	f.fsys = disk
	must(tb, f.configure(settings))
	must(tb, f.Start(tb.Context()))
	f.server = httpd.New(f.Routes(), new(access.Guard), f.log)
	tb.Cleanup(func() { _ = f.stop() }) // some tests leave the disk broken
	return f
}

func (f *fixture) configure(settings string) error {
	var cfg Config
	if err := config.Decode([]byte(settings), &cfg); err != nil {
		return err
	}
	commit, _, err := f.Prepare(context.Background(), cfg, false)
	if err == nil {
		commit()
	}
	return err
}

func (f *fixture) stop() error {
	if f.stopped {
		return nil
	}
	f.stopped = true
	return f.Stop()
}

// do takes a request such as "GET /i?e=pv", from 192.0.2.77.
func (f *fixture) do(request, body string, headers ...string) testenv.Reply {
	f.tb.Helper()
	var ctx fasthttp.RequestCtx
	ctx.Init2(peer{}, nil, false)
	head := append([]string{request + " HTTP/1.1", "Host: t.shop.example:8080", "Content-Length: " + strconv.Itoa(len(body))}, headers...)
	must(f.tb, ctx.Request.Header.Read(bufio.NewReader(strings.NewReader(strings.Join(head, "\r\n")+"\r\n\r\n"))))
	ctx.Request.SetBodyString(body)
	f.server.Handle(&ctx)

	reply := testenv.Reply{Status: ctx.Response.StatusCode(), Header: http.Header{}, Body: string(ctx.Response.Body())}
	for name, value := range ctx.Response.Header.All() {
		reply.Header.Add(string(name), string(value))
	}
	return reply
}

type peer struct{ net.Conn }

func (peer) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.ParseIP("192.0.2.77")} }

// send has events acknowledged, whose event_id counts from first.
func (f *fixture) send(first, count int) {
	f.tb.Helper()
	for n := first; n < first+count; n++ {
		f.try(n).Expect(f.tb, 204)
	}
}

func (f *fixture) try(n int) testenv.Reply {
	return f.do("GET /v1/events?event_id="+strconv.Itoa(n)+"&pad="+strings.Repeat("x", 300), "")
}

// A line is an event as it leaves.
type line struct {
	ID            string          `json:"id"`
	EventID       string          `json:"event_id"`
	ReceivedAt    time.Time       `json:"received_at"`
	Source        string          `json:"source"`
	WriteKey      string          `json:"write_key"`
	IP            string          `json:"ip"`
	UserAgent     string          `json:"user_agent"`
	Referer       string          `json:"referer"`
	NetworkUserID string          `json:"network_user_id"`
	Data          json.RawMessage `json:"data"`
}

func decodeAll[T any](tb testing.TB, r io.Reader) (all []T) {
	tb.Helper()
	for d := json.NewDecoder(r); ; {
		var v T
		err := d.Decode(&v)
		if errors.Is(err, io.EOF) {
			return all
		}
		must(tb, err)
		all = append(all, v)
	}
}

func (f *fixture) archive() *Archive { return &Archive{func(error) {}, f.disk, f.folder} }

func (f *fixture) export() []line {
	f.tb.Helper()
	var out bytes.Buffer
	must(f.tb, f.archive().Export(context.Background(), &out, time.Time{}, time.Time{}))
	return decodeAll[line](f.tb, &out)
}

func (f *fixture) last() line {
	f.tb.Helper()
	lines := f.export()
	if len(lines) == 0 {
		f.tb.Fatal("nothing was stored")
	}
	return lines[len(lines)-1]
}

type letter struct {
	Sink, Reason string
	Event        line
}

func (f *fixture) letters() []letter {
	f.tb.Helper()
	var out bytes.Buffer
	must(f.tb, f.archive().DeadLetters(context.Background(), &out, "files"))
	return decodeAll[letter](f.tb, &out)
}

// filesUnder returns the paths of the files in a tree.
func (f *fixture) filesUnder(dir string) (paths []string) {
	names, err := f.disk.List(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return []string{dir}
	}
	for _, name := range names {
		paths = append(paths, f.filesUnder(path.Join(dir, name))...)
	}
	return paths
}

func (f *fixture) read(path string) []byte {
	f.tb.Helper()
	file, err := f.disk.OpenFile(path, os.O_RDONLY, 0)
	must(f.tb, err)
	defer file.Close()
	content, err := io.ReadAll(io.NewSectionReader(file, 0, math.MaxInt32))
	must(f.tb, err)
	return content
}

func (f *fixture) write(path string, content []byte) {
	f.tb.Helper()
	must(f.tb, durable.WriteFile(f.disk, path, 0o600, func(w io.Writer) error { _, err := w.Write(content); return err }))
}

// written returns what a sink has put in gzipped files, all of which must be whole.
func written[T any](f *fixture, dir string) (all []T) {
	f.tb.Helper()
	for _, path := range f.filesUnder(dir) {
		if strings.HasSuffix(path, ".jsonl.gz") {
			unzipped, err := gzip.NewReader(bytes.NewReader(f.read(path)))
			must(f.tb, err)
			all = append(all, decodeAll[T](f.tb, unzipped)...)
		}
	}
	return all
}

// wantRun fails unless the lines are just those of send(first, count), in order.
func wantRun(tb testing.TB, lines []line, first, count int) {
	tb.Helper()
	for i, l := range lines {
		if l.EventID != strconv.Itoa(first+i) {
			tb.Fatalf("line %d is event %s, want %d", i, l.EventID, first+i)
		}
	}
	if len(lines) != count {
		tb.Fatalf("got %d events, want %d", len(lines), count)
	}
}

// metric takes a name without the prefix, and its labels' values in the order of their names.
func (f *fixture) metric(name string, labels ...string) float64 {
	f.tb.Helper()
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(f.Service)
	families, err := registry.Gather()
	must(f.tb, err)
	for _, family := range families {
		for _, m := range family.Metric {
			found := family.GetName()
			for _, label := range m.Label {
				found += " " + label.GetValue()
			}
			if found == strings.Join(append([]string{"evenkeel_collector_" + name}, labels...), " ") {
				return m.GetGauge().GetValue() + m.GetCounter().GetValue()
			}
		}
	}
	f.tb.Fatalf("there is no metric %s %v", name, labels)
	return 0
}

func (f *fixture) wantMetric(want float64, name string, labels ...string) {
	f.tb.Helper()
	if got := f.metric(name, labels...); got != want {
		f.tb.Errorf("%s %v is %v, want %v", name, labels, got, want)
	}
}

func zipped(text string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text)) // a Builder takes all
	w.Close()
	return out.String()
}

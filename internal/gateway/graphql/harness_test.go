package graphql

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// A rig is an endpoint, and back ends that answer from a table.
type rig struct {
	*Endpoint
	t      testing.TB
	client Client
	// replies are by "METHOD TARGET BODY". One may start with a status, or with "slow".
	replies map[string]string

	mu    sync.Mutex
	calls []string
}

func open(t testing.TB, schema string, o Options) (*Endpoint, error) {
	return Open(filepath.Join(testenv.Folder(t, map[string]string{"schema.graphql": schema}), "schema.graphql"), Setting{
		Options: o, Routes: map[string]Route{"shop": {}, "readonly": {Methods: []string{"GET"}}},
		HasAuth: true, Timeout: time.Minute, Log: slog.New(slog.DiscardHandler),
	})
}

func newRig(t testing.TB, schema string, replies map[string]string) *rig {
	e, err := open(t, schema, Options{})
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{Endpoint: e, t: t, replies: replies}
	r.client = Client{Address: "192.0.2.1", Call: r.call}
	return r
}

func (r *rig) call(ctx context.Context, c Call) (*message.Reply, *access.Problem) {
	line := strings.TrimSpace(c.Method + " " + c.Target + " " + string(c.Body))
	body, ok := r.replies[line]
	for _, f := range c.Header {
		if f.Value != "application/json" {
			line += " " + f.Name + ":" + f.Value
		}
	}
	r.mu.Lock()
	r.calls = append(r.calls, line)
	r.mu.Unlock()

	body, slow := strings.CutPrefix(body, "slow ")
	if slow {
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return nil, &access.Problem{Status: 499}
		}
	}
	status := map[bool]int{true: 200, false: 404}[ok]
	if rest, failed := strings.CutPrefix(body, "500 "); failed {
		status, body = 500, rest
	}
	return message.NewReply(status, nil, []byte(body)), nil
}

func (r *rig) serve(method, target, body string, headers ...string) testenv.Reply {
	req := &message.Request{Method: method, Target: target, Body: []byte(body)}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Add(name, value)
	}
	reply := r.Serve(context.Background(), req, &r.client)
	defer reply.Body.Close()
	text, _ := io.ReadAll(reply.Body)
	header := http.Header{}
	reply.Header.AddTo(header)
	if !json.Valid(text) {
		r.t.Errorf("the response is not JSON: %s", text)
	}
	return testenv.Reply{Status: reply.Status, Header: header, Body: string(text)}
}

func (r *rig) post(body string) testenv.Reply {
	return r.serve(http.MethodPost, "/", body, "Content-Type: application/json")
}

func (r *rig) ask(query string, variables ...string) testenv.Reply {
	return r.post(`{"query":` + string(appendString(nil, query)) + `,"variables":` + append(variables, "null")[0] + `}`)
}

// expect compares the data, and each error's path and code.
func (r *rig) expect(want, query string, variables ...string) {
	r.t.Helper()
	response := split(r.ask(query, variables...).Body)
	got := response.member("data").String()
	for _, e := range response.member("errors").each() {
		got += " " + e.member("path").String() + e.at(trailOf("extensions.code")).String()
	}
	if got = strings.TrimSpace(got); got != want {
		r.t.Errorf("%.200s\n got %.500s\nwant %s\n  in %.500s", query, got, want, response.text)
	}
}

// expectCalls compares those since it was last called, in any order.
func (r *rig) expectCalls(want ...string) {
	r.t.Helper()
	if slices.Sort(r.calls); !slices.Equal(r.calls, want) {
		r.t.Errorf("the calls were %q\nwant %q", r.calls, want)
	}
	r.calls = nil
}

package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
)

// A fake is a service that serves one word. It has no section in settings, so
// its word is the name of a token: "books=red" turns the fake "books" on.
type fake struct {
	prometheus.Gauge
	name string
	word atomic.Value

	entered, release chan struct{} // for whatever is "slow"
}

func newFake(name string) *fake {
	return &fake{
		Gauge:   prometheus.NewGauge(prometheus.GaugeOpts{Name: "evenkeel_" + name + "_commits"}),
		name:    name,
		entered: make(chan struct{}),
		release: make(chan struct{}),
	}
}

func (f *fake) offering() offering {
	section := func(s *settings) *string {
		for _, token := range s.Tokens {
			if word, ok := strings.CutPrefix(token.Name, f.name+"="); ok {
				return &word
			}
		}
		return nil
	}
	return offer(f.name, f.name+": {}", section, func(host) *fake { return f })
}

type listError []string

func (listError) Error() string      { return "the word is faulty" }
func (e listError) Faults() []string { return e }

func (f *fake) Prepare(ctx context.Context, word string, force bool) (func(), any, error) {
	switch {
	case word == "faulty":
		return nil, nil, listError{"line 1: bad", "line 2: worse"}
	case word == "shrunk" && !force:
		return nil, nil, errors.New("the word has shrunk")
	case word == "fatal":
		panic("a bug")
	case word == "slow":
		f.entered <- struct{}{}
		select {
		case <-f.release:
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		}
	}
	return func() {
		f.word.Store(word)
		f.Inc()
	}, word, nil
}

func (f *fake) Routes() []httpd.Route {
	word := func(ctx *fasthttp.RequestCtx) error {
		return httpd.Reply(ctx, "text/plain", func(dst []byte) []byte { return fmt.Append(dst, f.word.Load()) })
	}
	slow := func(ctx *fasthttp.RequestCtx) error {
		f.entered <- struct{}{}
		<-f.release
		return word(ctx)
	}
	return []httpd.Route{
		{Method: "GET", Path: "/" + f.name, Handle: word},
		{Method: "GET", Path: "/" + f.name + "/slow", Handle: slow},
		{Method: "GET", Path: "/" + f.name + "/private", Handle: word, Scope: access.AdminScope},
	}
}

func (f *fake) OpenAPI() []byte {
	return fmt.Appendf(nil, `{
		"tags": [{"name": %[1]q}],
		"paths": {"/%[1]s": {"get": {
			"security": [{"token": []}],
			"parameters": [{"$ref": "#/components/parameters/%[1]s"}],
			"responses": {"default": {"$ref": "#/components/responses/Problem"}}}}},
		"components": {"parameters": {%[1]q: {"name": "q", "in": "query", "schema": {"type": "string"}}}}
	}`, f.name)
}

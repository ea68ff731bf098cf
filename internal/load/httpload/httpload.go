// Package httpload makes an HTTP service the target of a load test.
//
//	                   ┌─ loop: plain HTTP/1.1 on Linux, on one epoll thread a lane ─┐
//	script ─ request ─►┼─ pool: HTTP/1.1 anywhere, with TLS or without ──────────────┼─► checks ─► Outcome
//	                   └─ streams: HTTP/2 ───────────────────────────────────────────┘
//
// Every driver connects only to the URL's host, and sends each request once: it
// follows no redirect, retries nothing, and uses no proxy.
package httpload

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net/url"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/load/tape"
)

// Options describe the requests to a service, and what makes a reply good.
type Options struct {
	URL    string
	Method string        // for requests that name none; GET, or POST with a body
	Header []tape.Header // these replace a tape's of the same name
	Body   string        // for requests that have none
	Tape   []tape.Request

	TLS         *tls.Config
	HTTP2       bool // with no fallback, and by prior knowledge on an http URL
	NoKeepAlive bool
	BusyPoll    bool // never sleep; only for the epoll driver

	Checks

	portable bool // do without epoll
}

// A Service is a target that keeps its connections from run to run, until it is closed.
type Service struct {
	*load.Target
	close func()
}

// Close closes the connections. No run may be under way.
func (s *Service) Close() { s.close() }

// Open looks the host up, and sends it nothing. A host that does not exist is no
// error: as with any dead target, its requests fail.
func Open(ctx context.Context, options Options) (*Service, error) {
	base, err := ParseURL(options.URL)
	if err != nil {
		return nil, err
	}
	script, err := newScript(base, &options)
	if err != nil {
		return nil, err
	}
	options.MaxBody = cmp.Or(options.MaxBody, defaultMaxBody)
	c := &client{script: script, checks: new(options.Checks), dialer: newDialer(ctx, base, &options), keepAlive: !options.NoKeepAlive}
	s := c.service(&options)
	s.Name, s.Routes, s.Route = base.redacted(), script.routes, script.routeOf
	if options.Tape != nil {
		s.Tape = &load.Tape{Requests: len(script.requests), Distinct: script.distinct}
	}
	return s, nil
}

// A client is what every driver works from.
type client struct {
	script    *script
	checks    *Checks
	dialer    *dialer
	keepAlive bool
}

func (c *client) service(options *Options) *Service {
	if options.HTTP2 {
		s := newStreams(c)
		return &Service{load.Func("", s.call), s.close}
	}
	if c.dialer.tls == nil && c.dialer.err == nil && !options.portable {
		if s := c.loopService(options.BusyPoll); s != nil {
			return s
		}
	}
	p := &pool{client: c}
	return &Service{load.Func("", p.call), p.close}
}

// A URL is a service's address, and the path and query to ask it for.
type URL struct {
	origin *url.URL
	target string // as it was written, placeholders and all
}

// ParseURL reads an http or https URL. Its errors do not quote it.
func ParseURL(text string) (URL, error) {
	first, _ := tape.SplitURL(text)
	origin, err := url.Parse(first)
	if err != nil || origin.Hostname() == "" || origin.Scheme != "http" && origin.Scheme != "https" {
		return URL{}, errors.New("expected a URL such as http://127.0.0.1:8080/path")
	}
	u := URL{origin: origin}
	if u.port() == 0 || strings.HasSuffix(origin.Host, ":") { // as an unset $PORT leaves it
		return URL{}, errors.New("the URL's port must be from 1 to 65535")
	}
	u.target, err = tape.ParseTarget(text)
	return u, err
}

// join puts a tape's target under the URL's path, unless it is there already, and adds the URL's query.
func (u URL) join(target string) string {
	prefix, query, _ := strings.Cut(u.target, "?")
	prefix = strings.TrimRight(prefix, "/")
	if rest, under := strings.CutPrefix(target, prefix); !under || rest != "" && rest[0] != '/' && rest[0] != '?' {
		target = prefix + target
	}
	switch {
	case query == "":
		return target
	case strings.Contains(target, "?"):
		return target + "&" + query
	}
	return target + "?" + query
}

// redacted leaves out every part in which people put credentials: the user, the
// query, and any segment that could be a token.
func (u URL) redacted() string {
	path := maskSegments(u.target, isToken)
	if strings.Contains(u.target, "?") {
		path += "?…"
	}
	return u.origin.Scheme + "://" + u.origin.Host + path
}

// Package source gets numbers, and the set of tracked sellers, from a company's
// own HTTP services. Its errors quote nothing that a service has sent.
package source

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// Settings are those of a service that may change while it is in use.
type Settings struct {
	Headers map[string]string
	Timeout time.Duration
}

// A client calls one service. It uses no proxy, and follows no redirect, either of
// which could send personal data or a secret elsewhere.
type client struct {
	transport *http.Transport
	settings  atomic.Pointer[Settings]
}

func newClient(connections int) *client {
	return &client{transport: &http.Transport{MaxIdleConnsPerHost: connections, IdleConnTimeout: time.Minute, ForceAttemptHTTP2: true}}
}

// Configure must be called before any other method.
func (c *client) Configure(s Settings) { c.settings.Store(&s) }

// Close closes the connections that are idle.
func (c *client) Close() { c.transport.CloseIdleConnections() }

type statusError int

func (e statusError) Error() string { return fmt.Sprintf("it answered with status %d", int(e)) }

const maxReplyBytes = 32 << 20

// fields say where each field of a reply is decoded to.
type fields map[string]any

// decode refuses any other field, which may be saying that something went wrong.
func (f fields) decode(text []byte) error {
	var found map[string]json.RawMessage
	if json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &found) != nil {
		return errors.New("its reply is not a JSON object")
	}
	for name, value := range found {
		if f[name] == nil && string(value) != "null" {
			return fmt.Errorf("its reply has a field besides %s", strings.Join(slices.Sorted(maps.Keys(f)), ", "))
		} else if f[name] != nil && json.Unmarshal(value, f[name]) != nil {
			return fmt.Errorf("the %s of its reply is not of the expected shape", name)
		}
	}
	return nil
}

// call posts body or, if there is none, gets; and decodes the reply.
func (c *client) call(ctx context.Context, target string, body []byte, reply fields) error {
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(ctx, method, target, bytes.NewReader(body))
	if err != nil {
		return withoutURL(err)
	}
	// The key, which is not sent, lets a call that meets a closed connection be made again.
	req.Header = http.Header{"Accept": {"application/json"}, "Content-Type": {"application/json"}, "Idempotency-Key": nil}
	for name, value := range c.settings.Load().Headers {
		req.Header.Set(name, value)
	}
	req.Host = req.Header.Get("Host")

	client := http.Client{Transport: c.transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	resp, err := client.Do(req)
	if err != nil {
		return withoutURL(err)
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes+1))
	switch {
	case resp.StatusCode != http.StatusOK:
		return statusError(resp.StatusCode)
	case err != nil:
		return withoutURL(err)
	case len(text) > maxReplyBytes:
		return fmt.Errorf("its reply is over %d bytes", maxReplyBytes)
	}
	return reply.decode(text)
}

// withoutURL drops the URL, which may hold a secret, and whatever net/http quotes
// of a reply that it could not parse.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if before, _, quotes := bytes.Cut([]byte(err.Error()), []byte(`"`)); quotes {
		return errors.New(string(bytes.TrimRight(before, ": ")))
	}
	return err
}

// A scalar is a JSON string or number, as text. Anything else leaves it empty.
type scalar string

func (s *scalar) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, (*string)(s))
	}
	if '0' <= text[0] && text[0] <= '9' {
		*s = scalar(text)
	}
	return nil
}

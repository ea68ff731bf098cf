// Package capture reads a Go program through its stock net/http/pprof handlers.
package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	maxReplyBytes = 256 << 20
	patience      = 10 * time.Second
)

// A Port is where a program serves pprof. No error of its methods holds a secret of its URL.
type Port struct {
	index  *url.URL
	client *http.Client
}

// NewPort takes the address of a program, or of its /debug/pprof. A user and
// password in it are sent as basic authentication, and a password alone, as in
// http://:TOKEN@host, as a bearer token. It makes no request.
func NewPort(address string, transport http.RoundTripper) (*Port, error) {
	index, err := url.Parse(address)
	if err != nil || index.Host == "" || index.Scheme != "http" && index.Scheme != "https" {
		return nil, errors.New("expected a URL such as http://127.0.0.1:6060")
	}
	if prefix, _, found := strings.Cut(index.Path, "/debug/pprof"); found || !strings.HasSuffix(strings.TrimRight(prefix, "/"), "/pprof") {
		index.Path = strings.TrimRight(prefix, "/") + "/debug/pprof"
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Port{index, &http.Client{Transport: transport, CheckRedirect: stay}}, nil
}

// get passes read the reply of one handler, which takes lasts to answer.
func (p *Port) get(ctx context.Context, name, query string, lasts time.Duration, read func(io.Reader) error) error {
	ctx, cancel := context.WithTimeout(ctx, lasts+patience)
	defer cancel()
	address := p.index.JoinPath(name)
	address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+query, "&")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return errors.New("the pprof URL is not valid")
	}
	if token, set := address.User.Password(); set && address.User.Username() == "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	reply, err := p.client.Do(request)
	if err != nil {
		return fmt.Errorf("pprof %s: %w", name, errors.Unwrap(err)) // the outer error spells the URL
	}
	defer reply.Body.Close()
	switch {
	case reply.StatusCode == http.StatusInternalServerError && name == "profile":
		return errors.New("pprof profile: status 500; another CPU profile may be running")
	case reply.StatusCode != http.StatusOK:
		return fmt.Errorf("pprof %s: status %d", name, reply.StatusCode)
	}
	if err := read(io.LimitReader(reply.Body, maxReplyBytes)); err != nil {
		return fmt.Errorf("pprof %s: %w", name, err)
	}
	return nil
}

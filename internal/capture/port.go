// Package capture reads a Go program through its stock net/http/pprof handlers,
// and keeps what it read.
package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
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

	Header http.Header // is sent with every request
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
	return &Port{index: index, client: &http.Client{Transport: transport, CheckRedirect: stay}}, nil
}

// String is the port's address, without the parts that may be secret.
func (p *Port) String() string {
	return (&url.URL{Scheme: p.index.Scheme, Host: p.index.Host, Path: p.index.Path}).String()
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
	maps.Copy(request.Header, p.Header)
	request.Host = cmp.Or(p.Header.Get("Host"), request.Host)
	reply, err := p.client.Do(request)
	if err != nil {
		return fmt.Errorf("pprof %s: %w", name, errors.Unwrap(err)) // the outer error spells the URL
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("pprof %s: status %d%s", name, reply.StatusCode, explain(name, reply))
	}
	if err := read(io.LimitReader(reply.Body, maxReplyBytes)); err != nil {
		return fmt.Errorf("pprof %s: %w", name, err)
	}
	return nil
}

// explain returns the likely cause of a refusal, to follow its status.
func explain(name string, reply *http.Response) string {
	switch status := reply.StatusCode; {
	case status == http.StatusInternalServerError && name == "profile":
		return "; another CPU profile may be running"
	case status == http.StatusInternalServerError && name == "trace":
		return "; another trace may be running"
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return "; it needs a token or password, or refuses the one given"
	case status == http.StatusNotFound:
		return "; the program does not serve it, or does so under another path"
	case status == http.StatusBadRequest && reply.Header.Get("X-Go-Pprof") != "":
		return "; the server's WriteTimeout may be shorter than the seconds asked for"
	}
	return ""
}

package cli

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/capture"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/load/httpload"
	"github.com/evenkeel-go/evenkeel/internal/load/tape"
)

type loadRequestFlags struct {
	Tape       string      `placeholder:"FILE" help:"Go round these requests: URL lines, JSON lines, vegeta targets, an access log, HAR or Yandex.Tank ammo, gzipped or not. - is standard input."`
	TapeFormat tape.Format `enum:"auto,urls,jsonl,vegeta,log,har,ammo" default:"auto" help:"One of ${enum}."`
	Method     string      `short:"X" placeholder:"GET" help:"The method, where a tape names none; POST if there is a body."`
	Header     []string    `short:"H" sep:"none" placeholder:"'NAME: VALUE'" help:"A header for every request. Repeat it for more."`
	Body       string      `xor:"body" placeholder:"TEXT" help:"The body, where a tape has none."`
	BodyFile   string      `xor:"body" placeholder:"FILE" help:"The same, from a file."`
}

type loadCheckFlags struct {
	ExpectStatus *httpload.Statuses `placeholder:"2xx,3xx" help:"The statuses of a good reply."`
	ExpectBody   string             `placeholder:"TEXT" help:"A good reply holds this text."`
	RejectBody   string             `placeholder:"TEXT" help:"A good reply does not hold this text."`
	MaxBody      config.Size        `default:"256MiB" help:"Give up on a reply that is longer."`
}

type loadLinkFlags struct {
	HTTP2     bool     `name:"http2" help:"Speak HTTP/2, and not HTTP/1.1. On an http URL, it is spoken in the clear."`
	KeepAlive bool     `default:"true" negatable:"" help:"Keep connections; without it, each request opens its own."`
	TLS       tlsFlags `embed:""`
	BusyPoll  bool     `help:"Never sleep: spend whole CPUs on the most exact times (plain HTTP/1.1 on Linux)."`
}

// options returns as much as the flags alone decide.
func (c *loadRunCommand) options() (httpload.Options, error) {
	options := httpload.Options{
		URL: c.URL, Method: c.Request.Method, Body: c.Request.Body,
		HTTP2: c.Link.HTTP2, NoKeepAlive: !c.Link.KeepAlive, BusyPoll: c.Link.BusyPoll,
		Checks: httpload.Checks{
			Statuses: c.Checks.ExpectStatus, BodyHas: []byte(c.Checks.ExpectBody), BodyLacks: []byte(c.Checks.RejectBody), MaxBody: int64(c.Checks.MaxBody),
		},
	}
	for _, text := range c.Request.Header {
		h, err := tape.ParseHeader(text)
		switch name := strings.ToLower(h.Name); {
		case err != nil:
			return options, inFlag("header", err)
		case name == "connection" && strings.EqualFold(h.Value, "close"):
			options.NoKeepAlive = true
		case name == "accept-encoding" && h.Value != "identity" && c.Checks.ExpectBody+c.Checks.RejectBody != "":
			return options, errors.New("a compressed body cannot be checked; leave out the Accept-Encoding header")
		}
		options.Header = append(options.Header, h)
	}
	_, urlErr := httpload.ParseURL(c.URL)
	_, methodErr := tape.ParseMethod(c.Request.Method)
	return options, cmp.Or(c.Link.TLS.check(), urlErr, inFlag("method", methodErr))
}

func (c *loadRunCommand) readFiles(options *httpload.Options, out *output) (err error) {
	if options.TLS, err = c.Link.TLS.config(); err != nil {
		return err
	}
	if c.Request.BodyFile != "" {
		if options.Body, err = readRequestBody(c.Request.BodyFile); err != nil {
			return inFlag("body-file", err)
		}
	}
	if c.Request.Tape != "" {
		options.Tape, err = c.Request.readTape(out)
	}
	return err
}

func (f *loadRequestFlags) readTape(out *output) ([]tape.Request, error) {
	bodies := map[string]string{}
	options := tape.Options{Format: f.TapeFormat, ReadBody: func(name string) (body string, err error) {
		if _, err := os.Stat(name); err != nil && !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(f.Tape), name)
		}
		if _, known := bodies[name]; !known {
			bodies[name], err = readRequestBody(name)
		}
		return bodies[name], err
	}}
	read, err := readInput(f.Tape, out.stdin, func(from io.Reader) (*tape.Tape, error) { return tape.Read(from, options) })
	if err != nil {
		return nil, err
	}
	if read.Skipped > 0 {
		fmt.Fprintf(out.stderr, "%s: left out %s with no HTTP request to send\n", f.Tape, count(read.Skipped, "record"))
	}
	return read.Requests, nil
}

func readRequestBody(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	body, err := io.ReadAll(io.LimitReader(file, tape.MaxBody+1))
	if len(body) > tape.MaxBody {
		return "", fmt.Errorf("%s is over %d MiB, the most that a body can be", name, tape.MaxBody>>20)
	}
	return string(body), err
}

// pprofPort returns nil if there is none.
func (c *loadRunCommand) pprofPort(settings *tls.Config) (port *capture.Port, err error) {
	if c.Pprof != "" {
		if port, err = capture.NewPort(c.Pprof, &http.Transport{TLSClientConfig: settings.Clone()}); err != nil {
			return nil, usageError{"--pprof: " + err.Error()}
		}
	}
	return port, nil
}

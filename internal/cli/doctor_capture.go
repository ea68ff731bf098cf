package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/capture"
	"github.com/evenkeel-go/evenkeel/internal/load/tape"
)

const usualCaptureSeconds, mostCaptureSeconds = 10, 300

type doctorCaptureFlags struct {
	Seconds *int     `placeholder:"10" help:"How long to watch."`
	ForceGC bool     `name:"force-gc" help:"Run one collection, so that its cost shows even if the program's own are rare."`
	Token   string   `env:"EVENKEEL_PPROF_TOKEN" placeholder:"SECRET" help:"Send this bearer token."`
	Header  []string `short:"H" sep:"none" placeholder:"'NAME: VALUE'" help:"A header for every request. Repeat it for more."`
	TLS     tlsFlags `embed:""`
}

func (f *doctorCaptureFlags) seconds() int { return *cmp.Or(f.Seconds, new(usualCaptureSeconds)) }

func (f *doctorCaptureFlags) check(target []string) error {
	switch live := pprofAddress(target) != ""; {
	case f.seconds() < 1 || f.seconds() > mostCaptureSeconds:
		return fmt.Errorf("--seconds must be from 1 to %d", mostCaptureSeconds)
	case !live && slices.ContainsFunc(target, func(one string) bool { return pprofAddress([]string{one}) != "" }):
		return errors.New("give one URL, or else files")
	case !live && (f.Seconds != nil || f.ForceGC):
		return errors.New("--seconds and --force-gc are for a running program, whose URL starts with http:// or https://")
	}
	return f.TLS.check()
}

var hostAndPort = regexp.MustCompile(`^(\[[\da-fA-F:]+\]|[\w.-]*):\d{2,5}(/|$)`)

// pprofAddress returns the URL that a target is, or nothing if it is files. It may be
// written as the program's own source has it: localhost:6060, or :6060.
func pprofAddress(target []string) string {
	if len(target) != 1 {
		return ""
	}
	address := target[0]
	switch _, err := os.Stat(address); {
	case strings.Contains(address, "://"):
		return address
	case err == nil || !hostAndPort.MatchString(address):
		return ""
	case address[0] == ':':
		return "http://127.0.0.1" + address
	}
	return "http://" + address
}

// captureOf takes a capture, which Ctrl-C cuts short, or opens one.
func (f *doctorCaptureFlags) captureOf(target []string, out *output) (*capture.Capture, error) {
	address := pprofAddress(target)
	if address == "" {
		return capture.Open(target...)
	}
	port, err := f.port(address)
	if err != nil {
		return nil, err
	}
	if !out.json {
		fmt.Fprintf(out.stderr, "Watching %s for %d s.\n", port, f.seconds())
	}
	ctx, release := untilStopped()
	defer release()
	return port.Take(ctx, capture.Plan{Seconds: f.seconds(), ForceGC: f.ForceGC})
}

func (f *doctorCaptureFlags) port(address string) (*capture.Port, error) {
	settings, err := f.TLS.config()
	if err != nil {
		return nil, err
	}
	port, err := capture.NewPort(address, &http.Transport{TLSClientConfig: settings})
	if err != nil {
		return nil, usageError{err.Error()}
	}
	port.Header = http.Header{}
	for _, text := range f.Header {
		h, err := tape.ParseHeader(text)
		if err != nil {
			return nil, usageError{inFlag("header", err).Error()}
		}
		port.Header.Add(h.Name, h.Value)
	}
	if token := strings.TrimSpace(f.Token); token != "" && port.Header["Authorization"] == nil {
		port.Header.Set("Authorization", "Bearer "+strings.TrimPrefix(token, "Bearer "))
	}
	return port, nil
}

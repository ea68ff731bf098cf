package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

// A program is started by a line of shell, in a folder that holds its files. In those,
// PORT is where it serves, and OTHER and THIRD are free ports.
type program struct {
	part, name string
	command    string
	files      map[string]string
	pprof      string   // its port
	path       string   // of the request
	seed       string   // if set, the request goes there once, first
	flags      []string // of "evenkeel load"
}

const evenkeelConfig = `
listen: 127.0.0.1:THIRD
admin: {listen: "127.0.0.1:OTHER"}
delivery: {tariffs: book}
gateway: {listen: "127.0.0.1:PORT", routes: [{path: /, to: ["http://127.0.0.1:THIRD"]}]}`

var programs = []program{
	{
		part: "caddy", name: "Caddy", command: "caddy run --config Caddyfile", pprof: "OTHER", path: "/page.html",
		files: map[string]string{
			"Caddyfile": "{\nadmin 127.0.0.1:OTHER\nauto_https off\n}\nhttp://:PORT {\nbind 127.0.0.1\ntemplates\nfile_server\n}\n",
			"page.html": strings.Repeat("<p>{{.Req.URL.Path}} is a listing.</p>\n", 20),
		},
	},
	{
		part: "prometheus", name: "Prometheus", command: "prometheus --web.listen-address 127.0.0.1:PORT --config.file config.yaml", pprof: "PORT",
		path:  "/api/v1/query?query=%7B__name__%3D~%22go_.%2B%22%7D",
		flags: []string{"--expect-body", "go_goroutines"},
		files: map[string]string{"config.yaml": "scrape_configs: [{job_name: self, scrape_interval: 1s, static_configs: [{targets: ['127.0.0.1:PORT']}]}]"},
	},
	{
		part: "etcd", name: "etcd", pprof: "PORT", path: "/v3/kv/range", seed: "/v3/kv/put",
		flags:   []string{"--body", `{"key":"bGlzdGluZw=="}`},
		command: "etcd --enable-pprof --listen-client-urls http://127.0.0.1:PORT --advertise-client-urls http://127.0.0.1:PORT --listen-peer-urls http://127.0.0.1:OTHER",
	},
	evenkeel("evenkeel", "Evenkeel", ""),
	evenkeel("untuned", "Evenkeel with GOGC=100", `env "GOGC=${GOGC:-100}" `),
}

func evenkeel(part, name, prefix string) program {
	return program{
		part: part, name: name, command: prefix + `"$EVENKEEL" serve`, pprof: "OTHER", files: map[string]string{"evenkeel.yaml": evenkeelConfig},
		path: "/v1/delivery/quotes?from_lat=59.437&from_lon=24.745&bbox=26.6,58.3,26.8,58.4&weight_kg=1.5",
	}
}

type server struct {
	*measure.Server
	program
}

// start returns the program warm, with those NAME=VALUE in its environment.
func (b *bench) start(p program, environment ...string) (*server, error) {
	dir, dirErr := os.MkdirTemp(b.Dir, p.part)
	ports, err := freePorts("PORT", "OTHER", "THIRD")
	if err := errors.Join(dirErr, err, os.CopyFS(filepath.Join(dir, "book"), os.DirFS("../internal/starter/tariffs"))); err != nil {
		return nil, err
	}
	for name, text := range p.files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(ports.Replace(text)), 0o600); err != nil {
			return nil, err
		}
	}
	script := ports.Replace(fmt.Sprintf(`echo '{"services":"http://127.0.0.1:PORT","admin":"http://127.0.0.1:%s"}'; cd; exec %s >log 2>&1`, p.pprof, p.command))
	started, err := measure.Start(measure.ServerCPU, slices.Concat([]string{"env", "HOME=" + dir, "EVENKEEL=" + b.Binary}, environment, []string{"sh", "-c", script})...)
	if err != nil {
		return nil, err
	}
	s := &server{started, p}
	for began := time.Now(); time.Since(began) < 30*time.Second; {
		if err = b.warm(s); err == nil {
			return s, nil
		}
	}
	s.Stop()
	log, _ := os.ReadFile(filepath.Join(dir, "log")) // it is only a hint
	return nil, fmt.Errorf("%w\n%s", err, log)
}

func (b *bench) warm(s *server) error {
	if s.seed != "" {
		result, err := b.Generator().Run(s.Services+s.seed, slices.Concat(s.flags, []string{"--clients", "1", "--requests", "1"})...)
		if err != nil || result.Err() != nil {
			return errors.New("it takes no write")
		}
	}
	_, err := b.load(s, 1)
	return err
}

func freePorts(names ...string) (*strings.Replacer, error) {
	var pairs []string
	for _, name := range names {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer free.Close()
		pairs = append(pairs, name, fmt.Sprint(free.Addr().(*net.TCPAddr).Port))
	}
	return strings.NewReplacer(pairs...), nil
}

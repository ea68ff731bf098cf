package measure

import (
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Unless a benchmark says otherwise, the server has one CPU, and all that it talks to has the other.
const (
	ServerCPU = "0"
	LoadCPU   = "1"
)

// The exit statuses of a benchmark.
const (
	ExitMissed = 1
	ExitFailed = 2
)

// A Suite is one benchmark program.
type Suite struct {
	Rounds int // the default of -rounds
	Parts  []Part
	// Roles are what the program can be in place of the benchmark, such as a peer. See [Role].
	Roles map[string]func(arg string) error
	// SetUp comes before the first part, and Finish after the last. Both may be nil.
	SetUp, Finish func() error
	NoBinary      bool // it measures a package, so Evenkeel is not built
}

// A Part can be run alone, by -only.
type Part struct {
	Name string
	Run  func() error
}

// A Bench is what a suite's parts share. [Bench.Main] fills it.
type Bench struct {
	*Scorecard
	Dir    string // is removed at the end
	Binary string // Evenkeel
	Rounds int

	deferred []func()
}

// Defer has f run at the end, even if a part fails.
func (b *Bench) Defer(f func()) { b.deferred = append(b.deferred, f) }

// Main parses the flags, runs the parts, prints their results as Markdown, and exits.
func (b *Bench) Main(s Suite) {
	var names []string
	for _, part := range s.Parts {
		names = append(names, part.Name)
	}
	only := flag.String("only", "", "run just these `parts`, of "+strings.Join(names, ","))
	charts := flag.String("charts", "", "draw charts into this `folder`")
	role := flag.String("role", "", "be this `child` of the benchmark")
	flag.IntVar(&b.Rounds, "rounds", s.Rounds, "how many times to measure each side")
	if !s.NoBinary {
		flag.StringVar(&b.Binary, "binary", "", "measure this `evenkeel`, and build none")
		flag.StringVar(&profileDir, "profiles", "", "save its CPU profiles in this `folder`, which slows it a little")
	}
	flag.Parse()

	var err error
	if name, arg, _ := strings.Cut(*role, "="); s.Roles[name] != nil {
		err = s.Roles[name](arg)
	} else if s.Parts, err = choose(s.Parts, *only); err == nil {
		b.Scorecard = NewScorecard(os.Stdout)
		b.chartDir = *charts
		err = b.run(s)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(ExitFailed)
	} else if b.Scorecard != nil && b.missed {
		fmt.Fprintln(os.Stderr, ErrMissed)
		os.Exit(ExitMissed)
	}
}

func choose(parts []Part, only string) (chosen []Part, _ error) {
	if only == "" {
		return parts, nil
	}
	for name := range strings.SplitSeq(only, ",") {
		i := slices.IndexFunc(parts, func(p Part) bool { return p.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no part %q; see -help", name)
		}
		chosen = append(chosen, parts[i])
	}
	return chosen, nil
}

func (b *Bench) run(s Suite) (err error) {
	if b.Rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	if profileDir != "" {
		if err := os.MkdirAll(profileDir, 0o755); err != nil {
			return err
		}
	}
	if b.Dir, err = os.MkdirTemp("", "evenkeel-bench-"); err != nil {
		return err
	}
	defer func() {
		for _, f := range slices.Backward(b.deferred) {
			f()
		}
		err = errors.Join(err, os.RemoveAll(b.Dir))
	}()
	if b.Binary == "" && !s.NoBinary {
		b.Binary = filepath.Join(b.Dir, "evenkeel")
		if err := Build(b.Binary); err != nil {
			return err
		}
	}
	for _, part := range slices.Concat([]Part{{"setting up", s.SetUp}}, s.Parts, []Part{{"finishing", s.Finish}}) {
		if part.Run != nil {
			if err := part.Run(); err != nil {
				return fmt.Errorf("%s: %w", part.Name, err)
			}
		}
	}
	return b.drawCharts()
}

// Generator sends load from the other CPU.
func (b *Bench) Generator() Generator { return Generator{Binary: b.Binary, CPUs: LoadCPU} }

// BeTheLoad moves this process to the other CPU, for a benchmark that sends its own load.
func BeTheLoad() error {
	defer runtime.GOMAXPROCS(2) // one polls, and would keep the other's timers waiting
	return PinSelf(LoadCPU)
}

// Configure writes NAME.yaml, with free ports, a quiet log and [Bench.DataDir] added to the settings.
func (b *Bench) Configure(name, settings string) (file string, _ error) {
	const common = "listen: 127.0.0.1:0\nadmin: {listen: '127.0.0.1:0'}\nlog: {level: error}\ndata_dir: %q\n%s\n"
	file = filepath.Join(b.Dir, name+".yaml")
	return file, os.WriteFile(file, fmt.Appendf(nil, common, b.DataDir(name), settings), 0o600)
}

// DataDir is that of the server of this name.
func (b *Bench) DataDir(name string) string { return filepath.Join(b.Dir, "data", name) }

// Serve starts Evenkeel with those settings.
func (b *Bench) Serve(cpus, name, settings string) (*Server, error) {
	file, err := b.Configure(name, settings)
	if err != nil {
		return nil, err
	}
	return Start(cpus, b.Binary, "serve", "--json", "--config", file)
}

// Role returns the command that runs this program as one of its [Suite.Roles].
func Role(name, arg string, flags ...string) []string {
	self, _ := os.Executable() // starting "" will say
	return append([]string{self, "-role", name + "=" + arg}, flags...)
}

// Announce has a role serve on a free port, which it tells to [Start].
func Announce(serve func(net.Listener) error) error {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("{\"services\":\"http://%s\",\"admin\":\"http://%[1]s\"}\n", ln.Addr())
	return serve(ln)
}

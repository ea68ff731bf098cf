// Package cli is the command line: one file a command, flags in and output out.
//
// A command is a field of root, with the methods
//
//	Help() string          // what --help adds to the summary, with examples
//	Run(out *output) error // an error is printed, and the exit status is 1
//
// and, for flags that make no sense together, a Validate() error, whose error
// is one of usage.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
)

const (
	exitOK    = 0
	exitFault = 1
	exitUsage = 2
)

// errReported ends a command that has printed its own faults.
var errReported = errors.New("faults were reported")

// A usageError is a wrong flag that shows only once its command runs.
type usageError struct{ message string }

func (e usageError) Error() string { return e.message }

type root struct {
	JSON bool `help:"Print results as JSON."`

	Demo   demoCommand  `cmd:"" help:"Run a small shop on made-up data, and print its link."`
	Init   initCommand  `cmd:"" help:"Write a config, a small tariff book, a key and tokens, ready to serve."`
	Serve  serveCommand `cmd:"" help:"Run the services that a config file turns on."`
	Config struct {
		Check configCheckCommand `cmd:"" help:"Validate a config file, and all that it names, without serving."`
	} `cmd:"" help:"Work with a config file."`
	Delivery   deliveryCommands  `cmd:"" help:"Work with a tariff book."`
	Phones     phonesCommands    `cmd:"" help:"Work with the phones service's keys and data."`
	Events     eventsCommands    `cmd:"" help:"Read, check and drain collected events."`
	GraphQL    graphqlCommands   `cmd:"" name:"graphql" help:"Work with the gateway's GraphQL schema."`
	Load       loadCommands      `cmd:"" help:"Load-test any HTTP service."`
	Doctor     doctorCommands    `cmd:"" help:"Say why a Go service is slow, down to the line."`
	Escapes    escapesCommand    `cmd:"" help:"List the lines of a Go package that allocate, and why."`
	Pool       poolCommands      `cmd:"" help:"Check and size the pools in front of any PostgreSQL."`
	Record     recordCommands    `cmd:"" help:"Convert records to and from JSON, and check a change of schema."`
	Completion completionCommand `cmd:"" help:"Print a shell's completion script."`
	Version    versionCommand    `cmd:"" help:"Print the version."`
}

const description = `Evenkeel serves a marketplace's busiest requests.

The exit status is 0 for success, 1 for a fault or a failed check, and 2 for wrong usage.`

// password is one in a URL or a connection string, which a usage error would quote.
var password = regexp.MustCompile(`(://[^ /:@]*:)\S*(@)|(password=)\S*`)

// Main runs the command that args name, and returns the exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		Main([]string{"--help"}, stdin, stderr, stderr)
		return exitUsage
	}
	if args[0] == "help" {
		args = slices.Concat(args[1:], []string{"--help"})
	}
	var commands root
	helped := false
	parser := newParser(&commands, stdout, stderr, func(int) { helped = true })
	if args[0] == completeWord {
		printOffer(stdout, parser.Model.Node, args[1:])
		return exitOK
	}
	parsed, err := parser.Parse(args)
	if helped {
		return exitOK
	}
	if err != nil {
		fmt.Fprintf(stderr, "evenkeel: %v\nRun \"%s --help\" for usage.\n", password.ReplaceAllString(err.Error(), "$1$3…$2"), commandOf(err))
		return exitUsage
	}
	return exitStatus(parsed.Run(&output{stdin: stdin, stdout: stdout, stderr: stderr, json: commands.JSON}), stderr)
}

func newParser(commands any, stdout, stderr io.Writer, exit func(int)) *kong.Kong {
	return kong.Must(commands,
		kong.Name("evenkeel"),
		kong.Description(description),
		kong.Writers(stdout, stderr),
		kong.Exit(exit),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true, WrapUpperBound: 100}),
		kong.WithHyphenPrefixedParameters(true), // --from -33.9,18.4
	)
}

// commandOf returns as much of the command as was understood.
func commandOf(err error) string {
	if failed, ok := errors.AsType[*kong.ParseError](err); ok && failed.Context != nil && failed.Context.Selected() != nil {
		return failed.Context.Selected().FullPath()
	}
	return "evenkeel"
}

func exitStatus(err error, stderr io.Writer) int {
	if err == nil {
		return exitOK
	}
	if err == context.Canceled { //nolint:errorlint // one that is wrapped says what was under way
		err = errors.New("interrupted")
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(stderr, "evenkeel:", strings.ReplaceAll(err.Error(), "\n", "\n          "))
	}
	if _, ok := errors.AsType[usageError](err); ok {
		return exitUsage
	}
	return exitFault
}

// helpOfDefault makes a group's --help show the flags of its default command, where kong would only list the commands.
func helpOfDefault(parsed *kong.Context) error {
	if node := parsed.Selected(); node != nil && node.DefaultCmd != nil {
		parsed.Path = append(parsed.Path, &kong.Path{Parent: node, Command: node.DefaultCmd, Flags: node.DefaultCmd.Flags})
	}
	return nil
}

// untilStopped returns a context that the first SIGTERM or Ctrl-C ends. A second
// one kills the process.
func untilStopped() (context.Context, context.CancelFunc) {
	signalled, release := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithCancel(context.Background())
	context.AfterFunc(signalled, func() {
		release()
		cancel()
	})
	return ctx, release
}

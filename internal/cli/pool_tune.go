package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/pool/params"
	"github.com/evenkeel-go/evenkeel/internal/pool/tune"
)

type poolTuneCommand struct {
	Target poolTarget `embed:""`

	Query    string        `required:"" placeholder:"FILE" help:"One statement, with its parameters as $$1, :name or @name."`
	Tape     string        `placeholder:"FILE" help:"The parameters: CSV, XLSX, JSON lines, or any tape of \"evenkeel load\". - is standard input."`
	Params   []string      `placeholder:"NAME" help:"The tape's column for each of $$1, $$2 and so on, if not all of them in order."`
	Sizes    tune.Sizes    `placeholder:"LIST" help:"The pools to try, as 2,4,6 or as 1..64, which doubles. The default is 1..32."`
	Duration time.Duration `default:"4s" help:"The length of each test of each size."`
	Rate     float64       `placeholder:"N" help:"Queries a second in the open test. The default is 70% of the top speed."`
	Timeout  time.Duration `default:"2s" help:"The limit on a query, and on its wait for a connection."`
	Report   string        `placeholder:"FILE.html" help:"Write charts, as one page that works offline."`
}

func (*poolTuneCommand) Help() string {
	return `It runs the database flat out, so aim it at a copy, or pick a quiet hour. Each query has a
read-only transaction of its own, which is rolled back. Every size gets a closed test, for its top
speed, and an open one, for what users would wait. Ctrl-C prints what has been measured.

Examples:

  evenkeel pool tune "$DATABASE_URL" --query listing.sql --tape ids.csv --report pool.html
  evenkeel pool tune "$DATABASE_URL" --query search.sql --tape access.log.gz --params city,page --sizes 4..128`
}

func (c *poolTuneCommand) Validate() error {
	switch {
	case c.Duration < 20*time.Millisecond || c.Duration > time.Hour:
		return errors.New("--duration must be from 20ms to 1h")
	case c.Timeout < time.Millisecond || c.Timeout > time.Hour:
		return errors.New("--timeout must be from 1ms to 1h")
	case !(c.Rate >= 0 && c.Rate <= load.MaxRate): // NaN too
		return fmt.Errorf("--rate must be from 0 to %d", load.MaxRate)
	case c.Query == "-" && c.Tape == "-":
		return errors.New("only one of --query and --tape can be standard input")
	}
	return nil
}

func (c *poolTuneCommand) Run(out *output) (err error) {
	opts := tune.Options{Sizes: c.Sizes, Rate: c.Rate, Duration: c.Duration, Timeout: c.Timeout}
	if opts.Database, err = c.Target.address(); err != nil {
		return err
	}
	if opts.Query, err = readPoolInput(c.Query, out, tune.ReadQuery); err != nil {
		return err
	}
	if c.Report != "" {
		if err := checkWritable(c.Report, []string{c.Query, c.Tape}); err != nil {
			return inFlag("report", err)
		}
	}
	ctx, release := untilStopped()
	defer release()
	if err := c.describe(ctx, &opts); err != nil {
		return err
	}
	if opts.Tape, err = c.readTape(opts.Query, out); err != nil {
		return err
	}

	var live load.Plan
	clearView := showLive(&live, out)
	opts.Watch = live.Watch
	result, err := tune.Run(ctx, opts)
	clearView()
	if _, ofQuery := errors.AsType[*tune.QueryError](err); ofQuery {
		return fmt.Errorf("%s: %w", c.Query, err)
	} else if err != nil {
		return err
	}
	err = errors.Join(inFlag("report", writeResult(c.Report, result.Page().Write)), out.result(result, result.WriteText))
	if err == nil && result.Recommended == 0 {
		return errReported
	}
	return err
}

func (c *poolTuneCommand) describe(ctx context.Context, opts *tune.Options) error {
	session, err := opts.Database.Connect(ctx, tune.LoginTimeout)
	if err != nil {
		return err
	}
	defer session.Close()
	if session.IsConsole() {
		return usageError{"the URL is that of pgbouncer's console; name a database"}
	}
	if err := opts.Query.Describe(ctx, session, tune.LoginTimeout); err != nil {
		return fmt.Errorf("%s: %w", c.Query, err)
	}
	return nil
}

func (c *poolTuneCommand) readTape(query *tune.Query, out *output) (*params.Tape, error) {
	wanted := params.Wanted{Types: query.Types, Names: query.Names}
	if c.Params != nil {
		wanted.Names = c.Params
	}
	takes := c.Query + " takes " + count(len(wanted.Types), "parameter")
	switch {
	case wanted.Names != nil && len(wanted.Names) != len(wanted.Types):
		return nil, usageError{fmt.Sprintf("%s, and --params names %d", takes, len(wanted.Names))}
	case len(wanted.Types) == 0 && c.Tape == "":
		return nil, nil
	case len(wanted.Types) == 0:
		return nil, usageError{takes + ", so the tape would not be used; write them as $1, :name or @name"}
	case c.Tape == "":
		return nil, usageError{takes + "; give a file of them with --tape"}
	}
	tape, err := readPoolInput(c.Tape, out, func(from io.Reader) (*params.Tape, error) { return params.Read(from, wanted) })
	if err == nil && tape.Skipped > 0 {
		fmt.Fprintf(out.stderr, "%s: left out %s without those parameters\n", c.Tape, count(tape.Skipped, "request"))
	}
	return tape, err
}

func readPoolInput[T any](name string, out *output, read func(io.Reader) (*T, error)) (*T, error) {
	from := out.stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		from = file
	}
	found, err := read(from)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return found, nil
}

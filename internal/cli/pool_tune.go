package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/pool/params"
	"github.com/evenkeel-go/evenkeel/internal/pool/tune"
)

type poolTuneCommand struct {
	Target poolTarget `embed:""`

	Query    string          `required:"" placeholder:"FILE" help:"One statement, with its parameters as $$1, :name or @name."`
	Tape     string          `placeholder:"FILE" help:"The parameters: CSV, XLSX, JSON lines, or any tape of \"evenkeel load\". - is standard input."`
	Params   []string        `placeholder:"NAME" help:"The tape's column for each of $$1, $$2 and so on, if not all of them in order."`
	Sizes    tune.Sizes      `placeholder:"LIST" help:"The pools to try, as 2,4,6 or as 1..64, which doubles. The default is 1..32."`
	Duration config.Duration `default:"4s" help:"The length of each test of each size."`
	Rate     rate            `placeholder:"RATE" help:"Queries a second in the open test, such as 500 or 5k. The default is 70% of the top speed."`
	Timeout  config.Duration `default:"2s" help:"The limit on a query, and on its wait for a connection."`
	Report   string          `placeholder:"FILE.html" help:"Write charts, as one page that works offline."`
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
	switch duration, timeout := time.Duration(c.Duration), time.Duration(c.Timeout); {
	case duration < 20*time.Millisecond || duration > time.Hour:
		return errors.New("--duration must be from 20ms to 1h")
	case timeout < time.Millisecond || timeout > time.Hour:
		return errors.New("--timeout must be from 1ms to 1h")
	case c.Rate > load.MaxRate:
		return fmt.Errorf("--rate must be from 0 to %d", load.MaxRate)
	case c.Query == "-" && c.Tape == "-":
		return errors.New("only one of --query and --tape can be standard input")
	}
	return nil
}

func (c *poolTuneCommand) Run(out *output) (err error) {
	opts := tune.Options{Sizes: c.Sizes, Rate: float64(c.Rate), Duration: time.Duration(c.Duration), Timeout: time.Duration(c.Timeout)}
	if opts.Database, err = c.Target.address(); err != nil {
		return err
	}
	if opts.Query, err = readInput(c.Query, out.stdin, tune.ReadQuery); err != nil {
		return err
	}
	if err := checkWritable(c.Report, c.Query, c.Tape); err != nil {
		return inFlag("report", err)
	}
	ctx, release := untilStopped()
	defer release()
	if err := c.describe(ctx, &opts); err != nil {
		return err
	}
	if opts.Tape, err = c.readTape(opts.Query, out); err != nil {
		return err
	}

	watch, clearView := showLive(out)
	opts.Watch = watch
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
	tape, err := readInput(c.Tape, out.stdin, func(from io.Reader) (*params.Tape, error) { return params.Read(from, wanted) })
	if err == nil && tape.Skipped > 0 {
		fmt.Fprintf(out.stderr, "%s: left out %s without those parameters\n", c.Tape, count(tape.Skipped, "request"))
	}
	return tape, err
}

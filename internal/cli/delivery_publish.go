package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/evenkeel-go/evenkeel/internal/app"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/delivery"
	"github.com/evenkeel-go/evenkeel/internal/delivery/bookdb"
)

// publisherFlags are the flags of every command that reaches the published books.
type publisherFlags struct {
	Config string `short:"c" default:"evenkeel.yaml" placeholder:"FILE" help:"The config file that names the database (${default})."`
}

// with ends its context at Ctrl-C, which rolls back whatever is under way.
func (f publisherFlags) with(do func(context.Context, delivery.Publisher) error) error {
	p, err := app.DeliveryPublisher(f.Config)
	if err != nil {
		return err
	}
	defer p.DB.Close()
	ctx, release := untilStopped()
	defer release()
	return do(ctx, p)
}

func summaryOf(v bookdb.Version) delivery.Summary {
	return delivery.Summary{Book: v.Book, Currency: v.Currency, Rows: v.Rows, Warnings: v.Warnings}
}

type deliveryPublishCommand struct {
	Book  string `arg:"" help:"A folder of tables, or a workbook."`
	Force bool   `help:"Publish it though it has lost over a tenth of a table's rows."`
	publisherFlags
}

func (*deliveryPublishCommand) Help() string {
	return `It checks the book as "delivery check" does, with its dates in delivery.timezone. It makes or
migrates the tables if need be, and stores the book as a new version in one transaction. Every
replica with "store: postgres" then swaps to it.

Examples:

  evenkeel delivery publish ./tariffs --config evenkeel.yaml
  evenkeel delivery publish prices.xlsx --config evenkeel.yaml --force --json`
}

func (c *deliveryPublishCommand) Run(out *output) error {
	return c.with(func(ctx context.Context, p delivery.Publisher) error {
		book, report, err := p.Read(ctx, c.Book)
		if report == nil {
			return err
		} else if book == nil {
			return printVerdict(out, book, report)
		}
		source, _ := filepath.Abs(c.Book) // only its last name is kept
		done, err := p.Publish(ctx, book, report, filepath.Base(source), c.Force)
		if _, lost := errors.AsType[delivery.LossError](err); lost {
			return fmt.Errorf("%w; if that is meant, add --force", err)
		} else if err != nil {
			return err
		}
		if p.Config.Store != config.Postgres {
			fmt.Fprintf(out.stderr, "note: a server on %s will not use it until its delivery section has `store: postgres`\n", c.Config)
		}
		result := struct {
			OK bool `json:"ok"`
			bookdb.Switch
			Slips []delivery.Finding `json:"warnings"`
		}{true, done, delivery.Judge(book, report).Warnings}
		return out.result(result, func(w io.Writer) {
			printFindings(w, "warning: ", report.Warnings, report.WarningCount)
			fmt.Fprintf(w, "Published version %d, %v\n", done.Number, summaryOf(done.Version))
		})
	})
}

type deliveryVersionsCommand struct{ publisherFlags }

func (*deliveryVersionsCommand) Help() string {
	return `The newest comes first. As many are kept as delivery.keep_versions says.

Examples:

  evenkeel delivery versions --config evenkeel.yaml
  evenkeel delivery versions --config evenkeel.yaml --json`
}

func (c *deliveryVersionsCommand) Run(out *output) error {
	return c.with(func(ctx context.Context, p delivery.Publisher) error {
		versions, err := p.Versions(ctx)
		if err != nil {
			return err
		}
		return out.result(map[string]any{"versions": versions}, func(w io.Writer) { printVersions(w, versions) })
	})
}

func printVersions(w io.Writer, versions []bookdb.Version) {
	if len(versions) == 0 {
		fmt.Fprintln(w, "No book is published.")
		return
	}
	t := newTable(w, "Version", "State", "Book", "Published", "By", "From", "Points", "Tariffs", "Routes", "Rates", "Fees")
	for _, v := range versions {
		state := map[bool]string{true: "live"}[v.Live]
		t.AppendRow(table.Row{
			v.Number, state, printable(v.Book), v.Published.Format(time.RFC3339), printable(v.By), printable(v.Source),
			v.Rows.Points, v.Rows.Tariffs, v.Rows.Routes, v.Rows.Rates, v.Rows.Fees,
		})
	}
	t.Render()
}

type deliveryRollbackCommand struct {
	Number *int64 `arg:"" optional:"" name:"version" help:"The version to put live; by default, the one that the live version replaced."`
	To     *int64 `placeholder:"VERSION" help:"The same, as a flag."`
	publisherFlags
}

func (*deliveryRollbackCommand) Help() string {
	return `Each rollback undoes one more publish. Name a version to go straight to it, or forward again.

Examples:

  evenkeel delivery rollback --config evenkeel.yaml
  evenkeel delivery rollback 7 --config evenkeel.yaml`
}

func (c *deliveryRollbackCommand) Run(out *output) error {
	var number int64
	for _, given := range []*int64{c.Number, c.To} {
		if given != nil && (*given < 1 || number != 0) {
			return usageError{`name one version, by its number in "delivery versions"`}
		} else if given != nil {
			number = *given
		}
	}
	return c.with(func(ctx context.Context, p delivery.Publisher) error {
		done, err := p.Rollback(ctx, number)
		if err != nil {
			return err
		}
		return out.result(done, func(w io.Writer) {
			if done.Was == done.Number {
				fmt.Fprintf(w, "Version %d was live already.\n", done.Number)
			} else {
				fmt.Fprintf(w, "In place of version %d, the live one is version %d, %v\n", done.Was, done.Number, summaryOf(done.Version))
			}
		})
	})
}

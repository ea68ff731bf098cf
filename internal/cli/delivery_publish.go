package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/delivery"
	"github.com/evenkeel-go/evenkeel/internal/delivery/bookdb"
)

type deliveryPublishCommand struct {
	Book  string `arg:"" help:"A folder of tables, or a workbook."`
	Force bool   `help:"Publish it though it has lost over a tenth of a table's rows."`
	configFlag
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
	return withPublisher(c.configFlag, func(ctx context.Context, p delivery.Publisher) error {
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

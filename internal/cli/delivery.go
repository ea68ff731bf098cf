package cli

import (
	"context"
	"errors"

	"github.com/evenkeel-go/evenkeel/internal/app"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/delivery"
	"github.com/evenkeel-go/evenkeel/internal/delivery/bookdb"
	"github.com/evenkeel-go/evenkeel/internal/delivery/bookfile"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

type deliveryCommands struct {
	Check    deliveryCheckCommand    `cmd:"" help:"List a book's faults and likely slips."`
	Quote    deliveryQuoteCommand    `cmd:"" help:"Quote from a book, with no server."`
	Diff     deliveryDiffCommand     `cmd:"" help:"Show what a new book changes."`
	Publish  deliveryPublishCommand  `cmd:"" help:"Check a book, and put it live on every replica, through PostgreSQL."`
	Versions deliveryVersionsCommand `cmd:"" help:"List the published books."`
	Rollback deliveryRollbackCommand `cmd:"" help:"Put an earlier published book live."`
	Generate deliveryGenerateCommand `cmd:"" help:"Write a made-up book, and a tape of requests."`
}

// bookFlags are the flags of every command that reads a book.
type bookFlags struct {
	Timezone config.Timezone `placeholder:"ZONE" help:"The zone of the book's dates, as in delivery.timezone (UTC)."`
}

func (f bookFlags) load(path string) (*tariff.Book, *tariff.Report, error) {
	return bookfile.Load(context.Background(), path, bookfile.Options{Timezone: f.Timezone.Location()})
}

// loadSound is for a command that has no use for a faulty book.
func (f bookFlags) loadSound(path string) (*tariff.Book, error) {
	book, _, err := f.load(path)
	if err != nil {
		if _, faulty := errors.AsType[bookfile.FaultError](err); faulty {
			err = errors.New(report.Printable(path + ": " + err.Error()))
		}
	}
	return book, err
}

// withPublisher runs a command on the published books. Ctrl-C ends its context, which rolls back whatever is under way.
func withPublisher(config configFlag, run func(context.Context, delivery.Publisher) error) error {
	p, err := app.DeliveryPublisher(config.Config)
	if err != nil {
		return err
	}
	defer p.DB.Close()
	ctx, stop := untilStopped()
	defer stop()
	return run(ctx, p)
}

func summaryOf(v bookdb.Version) delivery.Summary {
	return delivery.Summary{Book: v.Book, Currency: v.Currency, Rows: v.Rows, Warnings: v.Warnings}
}

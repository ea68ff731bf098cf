package cli

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/delivery/bookfile"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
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
			err = errors.New(printable(path + ": " + err.Error()))
		}
	}
	return book, err
}

// printable keeps text from a book to one line that cannot steer a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/evenkeel-go/evenkeel/record"
)

type recordCheckCommand struct {
	Old string `arg:"" help:"The schema that the records were stored under."`
	New string `arg:"" help:"The schema that is to read them."`
}

func (*recordCheckCommand) Help() string {
	return `It lists each change that would make a stored record fail, or read differently, and exits 1 if
there is one.

Examples:

  evenkeel record check released/listing.fbs listing.fbs
  evenkeel record check <(git show HEAD:listing.fbs) listing.fbs --json`
}

type schemaVerdict struct {
	OK     bool     `json:"ok"`
	Breaks []string `json:"breaks"`
}

func (c *recordCheckCommand) Run(out *output) error {
	older, olderErr := parseSchema(c.Old)
	newer, newerErr := parseSchema(c.New)
	if err := errors.Join(olderErr, newerErr); err != nil {
		return err
	}
	verdict := schemaVerdict{OK: true, Breaks: []string{}}
	if joined, ok := record.Compatible(older, newer).(interface{ Unwrap() []error }); ok {
		verdict.OK = false
		for _, change := range joined.Unwrap() {
			verdict.Breaks = append(verdict.Breaks, change.Error())
		}
	}
	err := out.result(verdict, func(w io.Writer) {
		for _, change := range verdict.Breaks {
			fmt.Fprintln(w, change)
		}
		if verdict.OK {
			fmt.Fprintf(w, "records of %s read the same under %s\n", c.Old, c.New)
		} else {
			fmt.Fprintln(w, count(len(verdict.Breaks), "breaking change"))
		}
	})
	if err == nil && !verdict.OK {
		return errReported
	}
	return err
}

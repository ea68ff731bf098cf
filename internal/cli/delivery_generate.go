package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/evenkeel-go/evenkeel/internal/delivery"
	"github.com/evenkeel-go/evenkeel/internal/delivery/sample"
)

type deliveryGenerateCommand struct {
	Dir   string `arg:"" help:"The folder to write into."`
	Scale string `enum:"small,large" default:"small" help:"small has 2,000 points; large has 40,000, in 4,000 areas, and takes 400 MB."`
	Seed  uint64 `default:"1" help:"The same seed gives the same files."`
	Force bool   `help:"Overwrite a book that is in the folder."`
}

func (*deliveryGenerateCommand) Help() string {
	return `It writes points.csv, tariffs.csv, routes.csv, rates.csv and fees.csv, and tape.txt with 150,000
distinct request paths, whose replies have about 75 points on average.

Examples:

  evenkeel delivery generate ./tariffs
  evenkeel delivery generate /tmp/large --scale large`
}

func (c *deliveryGenerateCommand) Run(out *output) error {
	for _, name := range sample.Files {
		if _, err := os.Lstat(filepath.Join(c.Dir, name)); err == nil && !c.Force {
			return fmt.Errorf("%s already holds %s; name another folder, or overwrite it with --force", c.Dir, name)
		}
	}
	spec := map[string]sample.Spec{"small": sample.Small, "large": sample.Large}[c.Scale]
	spec.Seed = c.Seed
	country := sample.New(spec)
	if err := country.WriteBook(c.Dir); err != nil {
		return err
	}
	book, report, err := bookFlags{}.load(c.Dir)
	if err != nil {
		return err
	}
	if err := country.WriteTape(c.Dir, book); err != nil {
		return err
	}
	result := struct {
		delivery.Summary
		Tape    string `json:"tape"`
		Example string `json:"example"`
	}{delivery.Summarize(book, report), filepath.Join(c.Dir, sample.TapeFile), country.Example()}
	return out.result(result, func(w io.Writer) {
		fmt.Fprintf(w, "Wrote %v\nWrote %d requests to %s\nTry %s\n", result.Summary, sample.TapeLength, result.Tape, result.Example)
	})
}

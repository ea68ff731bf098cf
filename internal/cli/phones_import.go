package cli

import (
	"fmt"
	"io"

	"github.com/evenkeel-go/evenkeel/internal/phones"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

type phonesImportCommand struct {
	File  string `arg:"" help:"A CSV, TSV or XLSX file."`
	Sheet string `help:"The sheet of a workbook (the first)."`
	configFlag
	serverFlag
}

func (*phonesImportCommand) Help() string {
	return `Sellers have the columns user and phone, and may have label. Leases have user, number and kind
(tracking or anonymous); an anonymous one also item and until; and may have label and record.
Import the sellers first.

Sound rows are stored, and the others are listed, with exit status 1. It is safe to run again.

Examples:

  evenkeel phones import sellers.csv --config evenkeel.yaml
  evenkeel phones import leases.xlsx --server http://127.0.0.1:8080`
}

func (c *phonesImportCommand) Run(out *output) error {
	ctx, stop := untilStopped()
	defer stop()
	found, err := withSite(c.configFlag, c.serverFlag, out, func(site *phones.Site) (phones.ImportReport, error) {
		return site.Import(ctx, c.File, c.Sheet)
	})
	if err != nil {
		return err
	}
	err = out.result(found, func(w io.Writer) {
		for _, r := range found.Rejected {
			fmt.Fprintf(w, "%s line %d: %s\n", c.File, r.Line, report.Printable(r.Reason))
		}
		fmt.Fprintf(w, "Imported %s of %s, and rejected %d\n", count(found.Imported, "row"), found.Of, len(found.Rejected))
	})
	if err == nil && len(found.Rejected) > 0 {
		return errReported
	}
	return err
}

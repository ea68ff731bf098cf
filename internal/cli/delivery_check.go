package cli

import (
	"fmt"
	"io"

	"github.com/evenkeel-go/evenkeel/internal/delivery"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

type deliveryCheckCommand struct {
	Book string `arg:"" help:"A folder of tables, or a workbook."`
	bookFlags
}

func (*deliveryCheckCommand) Help() string {
	return `Each fault comes with its file, its line and its mend. It exits 1 on any fault; warnings alone
leave the status 0.

Examples:

  evenkeel delivery check ./tariffs
  evenkeel delivery check prices.xlsx --timezone Europe/Tallinn --json`
}

func (c *deliveryCheckCommand) Run(out *output) error {
	book, found, err := c.load(c.Book)
	if found == nil {
		return err
	}
	return printVerdict(out, book, found)
}

// printVerdict returns errReported for a book with faults.
func printVerdict(out *output, book *tariff.Book, found *tariff.Report) error {
	verdict := delivery.Judge(book, found)
	err := out.result(verdict, func(w io.Writer) {
		printFindings(w, "warning: ", found.Warnings, found.WarningCount)
		printFindings(w, "", found.Faults, found.FaultCount)
		if verdict.OK {
			fmt.Fprintln(w, verdict.Summary)
		} else {
			fmt.Fprintln(w, count(found.FaultCount, "fault"))
		}
	})
	if err == nil && !verdict.OK {
		return errReported
	}
	return err
}

func printFindings(w io.Writer, prefix string, list []tariff.Finding, total int) {
	for _, f := range list {
		fmt.Fprintln(w, prefix+report.Printable(f.String()))
	}
	if total > len(list) {
		fmt.Fprintf(w, "%sand %d more\n", prefix, total-len(list))
	}
}

package cli

import (
	"fmt"
	"io"

	"github.com/evenkeel-go/evenkeel/internal/delivery"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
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
	book, report, err := c.load(c.Book)
	if report == nil {
		return err
	}
	return printVerdict(out, book, report)
}

// printVerdict returns errReported for a book with faults.
func printVerdict(out *output, book *tariff.Book, report *tariff.Report) error {
	verdict := delivery.Judge(book, report)
	err := out.result(verdict, func(w io.Writer) {
		printFindings(w, "warning: ", report.Warnings, report.WarningCount)
		printFindings(w, "", report.Faults, report.FaultCount)
		if verdict.OK {
			fmt.Fprintln(w, verdict.Summary)
		} else {
			fmt.Fprintln(w, count(report.FaultCount, "fault"))
		}
	})
	if err == nil && !verdict.OK {
		return errReported
	}
	return err
}

func printFindings(w io.Writer, prefix string, list []tariff.Finding, total int) {
	for _, f := range list {
		fmt.Fprintln(w, prefix+printable(f.String()))
	}
	if total > len(list) {
		fmt.Fprintf(w, "%sand %d more\n", prefix, total-len(list))
	}
}

package cli

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/delivery"
	"github.com/evenkeel-go/evenkeel/internal/delivery/bookdb"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

type deliveryVersionsCommand struct{ configFlag }

func (*deliveryVersionsCommand) Help() string {
	return `The newest comes first. As many are kept as delivery.keep_versions says.

Examples:

  evenkeel delivery versions --config evenkeel.yaml
  evenkeel delivery versions --config evenkeel.yaml --json`
}

func (c *deliveryVersionsCommand) Run(out *output) error {
	return withPublisher(c.configFlag, func(ctx context.Context, p delivery.Publisher) error {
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
	t := report.Table{Columns: append(
		[]report.Column{{Name: "VERSION", Numeric: true}, {Name: "STATE"}, {Name: "BOOK"}, {Name: "PUBLISHED"}, {Name: "BY"}},
		report.Numbers("FROM", "POINTS", "TARIFFS", "ROUTES", "RATES", "FEES")...)}
	for _, v := range versions {
		state := map[bool]string{true: "live"}[v.Live]
		row := []string{fmt.Sprint(v.Number), state, v.Book, v.Published.Format(time.RFC3339), v.By, v.Source}
		for _, n := range []int{v.Rows.Points, v.Rows.Tariffs, v.Rows.Routes, v.Rows.Rates, v.Rows.Fees} {
			row = append(row, strconv.Itoa(n))
		}
		t.Rows = append(t.Rows, row)
	}
	t.WithoutEmptyColumns().WriteText(w)
}

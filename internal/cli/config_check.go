package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/evenkeel-go/evenkeel/internal/app"
)

type configCheckCommand struct {
	File string `arg:"" default:"evenkeel.yaml" help:"The config file (${default})."`
}

func (*configCheckCommand) Help() string {
	return `It loads what serve would, but opens no port. It lists every fault, and exits 1 on any.

Examples:

  evenkeel config check
  SHOP_TOKEN=placeholder evenkeel config check deploy/evenkeel.yaml --json`
}

type configVerdict struct {
	OK     bool     `json:"ok"`
	File   string   `json:"file"`
	Faults []string `json:"faults"`
	app.Report
}

func (c *configCheckCommand) Run(out *output) error {
	report, err := app.Check(context.Background(), c.File)
	verdict := configVerdict{OK: err == nil, File: c.File, Faults: app.Faults(err), Report: report}
	if err := out.result(verdict, verdict.print); err != nil {
		return err
	}
	if !verdict.OK {
		return errReported
	}
	return nil
}

func (v configVerdict) print(w io.Writer) {
	for _, name := range slices.Sorted(maps.Keys(v.Services)) {
		fmt.Fprintf(w, "%s: %s\n", name, describeSummary(v.Services[name]))
	}
	for _, warning := range v.Warnings {
		fmt.Fprintln(w, "warning:", warning)
	}
	for _, fault := range v.Faults {
		fmt.Fprintln(w, fault)
	}
	if v.OK {
		fmt.Fprintln(w, v.File, "is valid")
	} else {
		fmt.Fprintln(w, count(len(v.Faults), "fault"))
	}
}

func describeSummary(summary any) string {
	if _, ok := summary.(fmt.Stringer); !ok {
		if text, err := json.Marshal(summary); err == nil {
			return string(text)
		}
	}
	return fmt.Sprint(summary)
}

package cli

import (
	"context"
	"errors"
	"io"

	"github.com/evenkeel-go/evenkeel/internal/doctor"
	"github.com/evenkeel-go/evenkeel/internal/doctor/view"
)

type doctorCompareCommand struct {
	Before      string `arg:"" help:"A saved capture, a flight recording, a folder of profiles, or what --json printed."`
	After       string `arg:"" help:"Another."`
	FailIfWorse bool   `help:"Exit with status 1 if a warning, or worse, is new or has grown."`
}

func (*doctorCompareCommand) Help() string {
	return `Take both under the same load.

Examples:

  evenkeel doctor compare before.zip after.zip
  evenkeel doctor compare main.json branch.json --fail-if-worse`
}

func (c *doctorCompareCommand) Run(out *output) error {
	before, beforeErr := doctor.Open(context.Background(), c.Before)
	after, afterErr := doctor.Open(context.Background(), c.After)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return err
	}
	comparison := doctor.Compare(before, after)
	err := out.result(comparison, func(w io.Writer) { view.Comparison(w, comparison) })
	if err == nil && c.FailIfWorse && comparison.Worse {
		return errors.New("the second capture is worse")
	}
	return err
}

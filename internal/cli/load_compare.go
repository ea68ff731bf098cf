package cli

import (
	"errors"
	"io"

	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/load/view"
)

type loadCompareCommand struct {
	Before      string `arg:"" help:"A result, from --json or --save."`
	After       string `arg:"" help:"Another."`
	FailIfWorse bool   `help:"Exit with status 1 if any figure is worse beyond noise."`
}

func (*loadCompareCommand) Help() string {
	return `Each change is judged against how much its figure varies within the two runs.

Examples:

  evenkeel load compare before.json after.json
  evenkeel load compare main.json branch.json --fail-if-worse`
}

func (c *loadCompareCommand) Run(out *output) error {
	runs, err := readLoadResults(c.Before, c.After)
	if err != nil {
		return err
	}
	comparison := load.Compare(runs[0], runs[1])
	err = out.result(comparison, func(w io.Writer) { view.Comparison(w, comparison) })
	if err == nil && c.FailIfWorse && comparison.Worse() {
		return errors.New("the second run is worse")
	}
	return err
}

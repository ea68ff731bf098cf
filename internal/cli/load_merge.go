package cli

import "github.com/evenkeel-go/evenkeel/internal/load"

type loadMergeCommand struct {
	Runs    []string        `arg:"" help:"Results, from --json or --save."`
	Results loadResultFlags `embed:""`
}

func (*loadMergeCommand) Help() string {
	return `Counts and histograms add exactly, so the percentiles are those of all the requests. Runs are laid
side by side by their machines' clocks. Given one run, it shows that again.

Examples:

  evenkeel load merge east.json west.json --slo 'p99<50ms' --save all.json
  evenkeel load merge run.json --report run.html`
}

func (c *loadMergeCommand) Run(out *output) error {
	runs, err := readLoadResults(c.Runs...)
	if err != nil {
		return err
	}
	if err := checkResultFiles(c.Results.Save, c.Results.Report, c.Runs...); err != nil {
		return err
	}
	merged, err := load.Merge(runs, c.Results.SLO)
	if err != nil {
		return err
	}
	return c.Results.deliver(merged, out)
}

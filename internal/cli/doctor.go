package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/alecthomas/kong"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/doctor"
	"github.com/evenkeel-go/evenkeel/internal/doctor/view"
)

type doctorCommands struct {
	Examine doctorRunCommand     `cmd:"" name:"run" default:"withargs" help:"Say why a Go service is slow, down to the line. The word \"run\" may be left out."`
	Compare doctorCompareCommand `cmd:"" help:"Say whether a mend worked."`
}

func (*doctorCommands) BeforeReset(parsed *kong.Context) error { return helpOfDefault(parsed) }

type doctorRunCommand struct {
	Target []string `arg:"" help:"The URL of a pprof port; or a saved capture, a flight recording, or profiles and traces."`

	Live doctorCaptureFlags `embed:"" group:"Capture"`

	Source      string      `group:"The program" placeholder:"DIR" help:"Its module, to show each line and say why it allocates."`
	CPUQuota    float64     `group:"The program" name:"cpu-quota" placeholder:"CORES" help:"Its container's CPU limit, which pprof does not show."`
	MemoryLimit config.Size `group:"The program" placeholder:"SIZE" help:"Its GOMEMLIMIT, which pprof does not show."`

	Save   string          `group:"Results" short:"o" placeholder:"FILE" help:"Keep the capture, for later or for a colleague."`
	Report string          `group:"Results" placeholder:"FILE.html" help:"Write the findings, a timeline and flame graphs, as one page that works offline."`
	FailOn doctor.Severity `group:"Results" placeholder:"SEVERITY" help:"Exit with status 1 on a finding that is this bad: note, warning or critical."`
}

func (*doctorRunCommand) Help() string {
	return `It needs only the stock net/http/pprof handlers. Run it while the service is under load.

Examples:

  evenkeel doctor http://127.0.0.1:6060
  evenkeel doctor http://127.0.0.1:6060 --source . --report doctor.html --save before.zip
  evenkeel doctor run https://shop.internal/admin --token "$TOKEN" --cpu-quota 2 --fail-on warning
  evenkeel doctor data/flight
  evenkeel doctor cpu.pprof heap.pprof trace.out
  evenkeel doctor compare before.zip after.zip`
}

func (c *doctorRunCommand) Validate() error {
	switch {
	case c.FailOn != "" && !c.FailOn.AtLeast(doctor.Note):
		return fmt.Errorf("--fail-on: %q is not note, warning or critical", c.FailOn)
	case c.CPUQuota < 0 || c.CPUQuota > math.MaxUint16 || math.IsNaN(c.CPUQuota):
		return errors.New("--cpu-quota is a number of cores, such as 0.5 or 4")
	}
	return c.Live.check(c.Target)
}

func (c *doctorRunCommand) Run(out *output) error {
	if err := doctor.CheckSource(c.Source); err != nil {
		return inFlag("source", err)
	}
	if err := checkResultFiles(c.Save, c.Report, c.Target...); err != nil {
		return err
	}
	taken, err := c.Live.captureOf(c.Target, out)
	if err != nil {
		return err
	}
	defer taken.Close()
	if c.CPUQuota > 0 {
		taken.CPUQuota = c.CPUQuota
	}
	if c.MemoryLimit > 0 {
		taken.MemoryLimit = int64(c.MemoryLimit)
	}
	saveErr := inFlag("save", writeResult(c.Save, taken.Save))

	options := doctor.Options{Source: c.Source}
	if pprofAddress(c.Target) != "" { // so that the answer comes in less time than the capture took
		options.TraceTime = time.Duration(c.Live.seconds()) * time.Second * 7 / 10
	}
	ctx, release := untilStopped()
	defer release()
	r, err := doctor.Examine(ctx, taken, options)
	if err != nil {
		return errors.Join(saveErr, err)
	}
	return errors.Join(
		saveErr,
		inFlag("report", writeResult(c.Report, view.Page(r).Write)),
		out.result(r, func(w io.Writer) { view.Summary(w, r) }),
		c.judge(r),
	)
}

// judge does not let a program pass for want of evidence.
func (c *doctorRunCommand) judge(r *doctor.Report) error {
	switch {
	case c.FailOn == "":
		return nil
	case r.Worst().AtLeast(c.FailOn):
		return fmt.Errorf("the worst finding is of severity %s", r.Worst())
	case r.State == doctor.Unknown:
		return errors.New("too little could be examined to pass the program")
	}
	return nil
}

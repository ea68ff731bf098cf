package cli

import (
	"errors"
	"io"

	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/load/view"
)

type loadResultFlags struct {
	SLO    load.SLO `name:"slo" placeholder:"GOALS" help:"Exit with status 1 unless these hold, as in 'p99<50ms,errors<0.1%,rate>900'."`
	Save   string   `short:"o" aliases:"output" placeholder:"FILE.json" help:"Also write what --json prints, for compare and merge."`
	Report string   `placeholder:"FILE.html" help:"Write charts, as one page that works offline."`
}

// deliver saves first, since a closed pipe on standard output ends the process.
func (f *loadResultFlags) deliver(r *load.Result, out *output) error {
	err := errors.Join(
		inFlag("save", writeResult(f.Save, func(w io.Writer) error { return writeJSON(w, r) })),
		inFlag("report", writeResult(f.Report, func(w io.Writer) error { return view.Page(r).Write(w) })),
		out.result(r, func(w io.Writer) { view.Summary(w, r) }),
	)
	if err == nil && r.MissedSLO() {
		return errors.New("the SLO was missed")
	}
	return err
}

func readLoadResults(names ...string) (results []*load.Result, err error) {
	for _, name := range names {
		result, err := readFile(name, load.ReadResult)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

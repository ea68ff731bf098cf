package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/load/view"
)

type loadResultFlags struct {
	SLO    load.SLO `name:"slo" placeholder:"GOALS" help:"Exit with status 1 unless these hold, as in 'p99<50ms,errors<0.1%,rate>900'."`
	Save   string   `short:"o" aliases:"output" placeholder:"FILE.json" help:"Also write what --json prints, for compare and merge."`
	Report string   `placeholder:"FILE.html" help:"Write charts, as one page that works offline."`
}

// checkFiles finds out before a test, and not after it, that its results cannot be kept.
func (f *loadResultFlags) checkFiles(inputs ...string) error {
	if f.Save != "" && f.Save == f.Report {
		return usageError{"--save and --report name the same file"}
	}
	for flag, name := range map[string]string{"save": f.Save, "report": f.Report} {
		if name != "" {
			if err := checkWritable(name, inputs); err != nil {
				return inFlag(flag, err)
			}
		}
	}
	return nil
}

func checkWritable(name string, inputs []string) error {
	existing, statErr := os.Stat(name)
	for _, input := range inputs {
		if read, err := os.Stat(input); err == nil && statErr == nil && os.SameFile(existing, read) {
			return fmt.Errorf("%s is also read by this command; name another file", name)
		}
	}
	if statErr == nil && existing.Mode()&fs.ModeNamedPipe != 0 {
		return nil // its reader would take a trial for the end
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if err = file.Close(); errors.Is(statErr, fs.ErrNotExist) {
		return os.Remove(name)
	}
	return err
}

// deliver saves first, since a closed pipe on standard output ends the process.
func (f *loadResultFlags) deliver(r *load.Result, out *output) error {
	err := errors.Join(
		inFlag("save", writeResult(f.Save, func(w io.Writer) error { return json.NewEncoder(w).Encode(r) })),
		inFlag("report", writeResult(f.Report, func(w io.Writer) error { return view.Page(r).Write(w) })),
		out.result(r, func(w io.Writer) { view.Summary(w, r) }),
	)
	if err == nil && r.MissedSLO() {
		return errors.New("the SLO was missed")
	}
	return err
}

func writeResult(name string, write func(io.Writer) error) error {
	if name == "" {
		return nil
	}
	var text bytes.Buffer
	if err := write(&text); err != nil {
		return err
	}
	return os.WriteFile(name, text.Bytes(), 0o666)
}

func readLoadResults(names ...string) (results []*load.Result, err error) {
	for _, name := range names {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		result, err := load.ReadResult(file)
		if err = errors.Join(err, file.Close()); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		results = append(results, result)
	}
	return results, nil
}

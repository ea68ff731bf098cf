package cli

import (
	"os"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// A rowBar shows how many rows are done, from the first that are, and only on a terminal.
type rowBar struct {
	terminal *os.File // or nil
	progress *mpb.Progress
	bar      *mpb.Bar
}

func newRowBar(out *output) *rowBar { return &rowBar{terminal: out.terminal()} }

// set takes a total of 0 for one that is not known.
func (b *rowBar) set(done, total int) {
	if b.terminal == nil {
		return
	}
	if b.bar == nil {
		b.progress = mpb.New(mpb.WithOutput(b.terminal), mpb.WithWidth(40))
		if total == 0 {
			b.bar = b.progress.AddSpinner(0, mpb.BarWidth(1), mpb.AppendDecorators(decor.CurrentNoUnit("%d rows")))
		} else {
			b.bar = b.progress.AddBar(int64(total), mpb.BarRemoveOnComplete(),
				mpb.AppendDecorators(decor.CountersNoUnit("%d of %d rows, "), decor.AverageETA(decor.ET_STYLE_GO), decor.Name(" left")))
		}
	}
	b.bar.SetCurrent(int64(done))
}

func (b *rowBar) close() {
	if b.bar != nil {
		b.bar.Abort(true)
		b.progress.Wait()
	}
}

package flight

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"time"
)

// Never turns a cause of saves off, when given as [Options].Slow or Every.
const Never time.Duration = -1

// Options say what to record, and when to save it. Only Dir is needed.
type Options struct {
	// Dir is the folder of recordings, and is created if need be. Give each process
	// its own. Other files in it are left alone.
	Dir string

	// Slow is the time from which a request is worth a save: 500 ms by default.
	Slow time.Duration
	// Every is the time between scheduled saves: an hour by default.
	Every time.Duration
	// Gap is the least time between two saves for slow requests, and between two
	// that are asked for: a minute by default.
	Gap time.Duration

	// Window is how much trace is kept in memory: 5 s by default. A busy program
	// keeps less, since the trace is also held to about 16 MiB, or a quarter of
	// MaxBytes if that is less. The runtime keeps at least the last second or so,
	// whatever its size, and a recording that is larger than MaxBytes fails.
	Window time.Duration

	// MaxBytes and Keep bound the size and the number of the recordings in Dir: 256 MiB
	// and 100 by default. The oldest are deleted before a new one is written.
	MaxBytes int64
	Keep     int

	// Log is told of each save, and of each that fails. It is slog.Default() by default.
	Log *slog.Logger
}

const (
	maxTraceBytes = 16 << 20
	leastMaxBytes = 64 << 10
)

func (o Options) withDefaults() (Options, error) {
	var errs []error
	refuse := func(wrong bool, format string, args ...any) {
		if wrong {
			errs = append(errs, fmt.Errorf("flight: "+format, args...))
		}
	}
	refuse(o.Dir == "", "Dir is empty; name a folder for the recordings")
	refuse(o.Slow < Never, "Slow is %v; give a time above zero, or Never", o.Slow)
	refuse(o.Every < Never, "Every is %v; give a time above zero, or Never", o.Every)
	refuse(o.Every > 0 && o.Every < time.Millisecond, "Every is %v; give it a unit, as in time.Hour", o.Every)
	refuse(o.Gap < 0, "Gap is %v; give a time above zero", o.Gap)
	refuse(o.Window < 0, "Window is %v; give a time above zero", o.Window)
	refuse(o.MaxBytes != 0 && o.MaxBytes < leastMaxBytes, "MaxBytes is %d, which holds no recording; give some megabytes, such as 256 << 20", o.MaxBytes)
	refuse(o.Keep < 0, "Keep is %d; give at least 1", o.Keep)

	o.Slow = cmp.Or(o.Slow, 500*time.Millisecond)
	o.Every = cmp.Or(o.Every, time.Hour)
	o.Gap = cmp.Or(o.Gap, time.Minute)
	o.Window = cmp.Or(o.Window, 5*time.Second)
	o.MaxBytes = cmp.Or(o.MaxBytes, 256<<20)
	o.Keep = cmp.Or(o.Keep, 100)
	o.Log = cmp.Or(o.Log, slog.Default())
	return o, errors.Join(errs...)
}

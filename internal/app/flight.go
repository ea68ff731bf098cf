package app

import (
	"cmp"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/evenkeel-go/evenkeel/flight"
	"github.com/evenkeel-go/evenkeel/internal/config"
)

// flightSettings is the section "flight", as docs/flight.md describes it.
type flightSettings struct {
	Dir     config.Path      `yaml:"dir"`
	Slow    *config.Duration `yaml:"slow"`
	Every   *config.Duration `yaml:"every"`
	Gap     *config.Duration `yaml:"gap"`
	Window  *config.Duration `yaml:"window"`
	MaxSize *config.Size     `yaml:"max_size"`
	Keep    *int             `yaml:"keep"`
}

// Validate refuses the zeros that the package would take for its defaults.
func (s *flightSettings) Validate() error {
	var errs []error
	refuse := func(wrong bool, message string) {
		if wrong {
			errs = append(errs, errors.New(message))
		}
	}
	every := s.Every.Or(0)
	refuse(every > 0 && every < time.Second, "every must be at least 1s, or 0s for no scheduled saves")
	refuse(s.Gap.Or(1) == 0, "gap must be above 0s, such as 1m")
	refuse(s.Window.Or(1) == 0, "window must be above 0s, such as 5s")
	refuse(s.MaxSize != nil && *s.MaxSize < 1e6, "max_size must be at least 1MB, such as 256MiB")
	refuse(s.Keep != nil && *s.Keep < 1, "keep must be at least 1")
	return errors.Join(errs...)
}

// flightOptions are zero if the recorder is off.
func (s *settings) flightOptions() flight.Options {
	f := s.Flight
	if f == nil {
		return flight.Options{}
	}
	zeroIsNever := func(d *config.Duration) time.Duration {
		if d != nil && *d == 0 {
			return flight.Never
		}
		return d.Or(0)
	}
	return flight.Options{
		Dir:      cmp.Or(string(f.Dir), s.folderOf("flight")),
		Slow:     zeroIsNever(f.Slow),
		Every:    zeroIsNever(f.Every),
		Gap:      f.Gap.Or(0),
		Window:   f.Window.Or(0),
		MaxBytes: int64(*cmp.Or(f.MaxSize, new(config.Size))),
		Keep:     *cmp.Or(f.Keep, new(int)),
	}
}

// startRecorder leaves p.recorder nil if the recorder is off.
func (p *process) startRecorder(s *settings) error {
	if s.Flight == nil {
		return nil
	}
	opts := s.flightOptions()
	opts.Log = p.log
	recorder, err := flight.Start(opts)
	if err != nil {
		return err
	}
	p.recorder = recorder
	for outcome, count := range map[string]func() uint64{
		"saved":   func() uint64 { return recorder.Stats().Saved },
		"skipped": func() uint64 { return recorder.Stats().Skipped },
		"failed":  func() uint64 { return recorder.Stats().Failed },
	} {
		p.metrics.registry.MustRegister(prometheus.NewCounterFunc(prometheus.CounterOpts{
			Name:        "evenkeel_flight_saves_total",
			Help:        "Flight recordings that were saved, were skipped by the rate limit, or failed.",
			ConstLabels: prometheus.Labels{"outcome": outcome},
		}, func() float64 { return float64(count()) }))
	}
	return nil
}

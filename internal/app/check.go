package app

import (
	"context"
	"log/slog"

	"github.com/evenkeel-go/evenkeel/internal/access"
)

// Check loads a config file and all that it names, as [Run] would, but opens no
// port and writes nothing.
func Check(ctx context.Context, configFile string) (Report, error) {
	return check(ctx, configFile, catalogue)
}

func check(ctx context.Context, configFile string, offerings []offering) (Report, error) {
	nothing, quiet := Report{Services: map[string]any{}, Warnings: []string{}}, slog.New(slog.DiscardHandler)
	s, err := loadSettings(configFile, offerings)
	if err != nil {
		return nothing, err
	}
	db, err := s.openPool(quiet)
	if err != nil {
		return nothing, err
	}
	defer db.Close()
	shared := host{db: db, log: quiet, guard: new(access.Guard), spareMemory: func() func() { return func() {} }}
	_, report, err := prepareAll(ctx, buildServices(offerings, s, shared), s, false)
	return report, err
}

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
	s, err := loadSettings(configFile, offerings)
	if err != nil {
		return Report{Services: map[string]any{}, Warnings: []string{}}, err
	}
	_, report, err := prepareAll(ctx, buildServices(offerings, s, slog.New(slog.DiscardHandler), new(access.Guard)), s, false)
	return report, err
}

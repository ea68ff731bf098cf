package app

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/evenkeel-go/evenkeel/internal/collector"
)

// CollectorSummary checks that section of a config file, and loads nothing of another
// service, whose fault would be no reason to keep events waiting.
func CollectorSummary(ctx context.Context, configFile string) (collector.Summary, error) {
	s, err := loadSettings(configFile, nil)
	if err != nil {
		return collector.Summary{}, err
	}
	if s.Collector == nil {
		return collector.Summary{}, fmt.Errorf("%s has no collector section", configFile)
	}
	_, found, err := collector.New(s.folderOf("collector"), slog.New(slog.DiscardHandler)).Prepare(ctx, *s.Collector, false)
	summary, _ := found.(collector.Summary)
	return summary, err
}

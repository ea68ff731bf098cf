package app

import (
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/evenkeel-go/evenkeel/internal/config"
)

func newLogger(w io.Writer, level slog.Leveler) *slog.Logger {
	opts := &slog.HandlerOptions{Level: level}
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		return slog.New(slog.NewTextHandler(w, opts))
	}
	return slog.New(slog.NewJSONHandler(w, opts))
}

// A logLevel is a slog.Level that takes only the four names.
type logLevel slog.Level

func (l *logLevel) UnmarshalText(text []byte) error {
	names := []string{"debug", "info", "warn", "error"}
	if !slices.Contains(names, strings.ToLower(string(text))) {
		return config.Unknown("level", string(text), names)
	}
	return (*slog.Level)(l).UnmarshalText(text)
}

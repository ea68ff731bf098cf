package doctor

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/evenkeel-go/evenkeel/flight"
	"github.com/evenkeel-go/evenkeel/internal/capture"
)

const (
	reportVersion  = 1 // fields may be added within a version
	maxReportBytes = 16 << 20
)

var errNotJSON = errors.New("it is not JSON")

// Open reads a report from its JSON, or makes one of whatever [capture.Open] reads.
func Open(ctx context.Context, path string) (*Report, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() && filepath.Base(path) != flight.ManifestFile {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		switch r, err := readReport(file); {
		case err == nil:
			return r, nil
		case !errors.Is(err, errNotJSON):
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	c, err := capture.Open(path)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	return Examine(ctx, c, Options{})
}

// readReport allows for PowerShell, which redirects output as UTF-16.
func readReport(r io.Reader) (*Report, error) {
	text := bufio.NewReader(transform.NewReader(io.LimitReader(r, maxReportBytes), unicode.BOMOverride(transform.Nop)))
	if head, _ := text.Peek(256); !bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) {
		return nil, errNotJSON
	}
	var report Report
	switch err := json.NewDecoder(text).Decode(&report); {
	case report.State != "" && report.Version > reportVersion:
		return nil, fmt.Errorf("the report is of version %d, and this program reads version %d; upgrade to read it", report.Version, reportVersion)
	case err != nil:
		return nil, fmt.Errorf("it is not what doctor --json prints: %w", err)
	case !slices.Contains([]State{Sick, Healthy, Idle, Unknown}, report.State) || report.Findings == nil || (report.State == Sick) != report.Worst().AtLeast(Warning):
		return nil, errors.New("it is not what doctor --json prints")
	}
	return &report, nil
}

// Package files is the sink that writes events into a folder for each hour. A file
// takes its name only when it is whole and synced, and never changes after.
package files

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/collector/row"
	"github.com/evenkeel-go/evenkeel/internal/collector/sink"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/durable"
)

// Config is a sink's section "files".
type Config struct {
	Dir    config.Path      `yaml:"dir"`
	Format string           `yaml:"format"`
	Every  *config.Duration `yaml:"every"`
}

// Validate checks the settings.
func (c Config) Validate() error {
	switch {
	case c.Dir == "":
		return errors.New("dir is missing; name a folder, such as ./events")
	case c.Format != "" && c.Format != "jsonl" && c.Format != "parquet":
		return config.Unknown("format", c.Format, []string{"jsonl", "parquet"})
	}
	return nil
}

// IsParquet is false for JSON lines.
func (c Config) IsParquet() bool { return c.Format == "parquet" }

// CheckDir refuses a file in the folder's place. One that is missing is made when it is needed.
func (c Config) CheckDir() error {
	if info, err := os.Stat(string(c.Dir)); err == nil && !info.IsDir() {
		return fmt.Errorf("dir: %s is a file; name a folder", c.Dir)
	}
	return nil
}

// A Sink writes a file for each batch.
type Sink struct {
	fsys   durable.FS
	config Config
	suffix string
	format format
}

// A format writes one file at a time.
type format interface {
	begin(w io.Writer)
	// add returns refusal if the event is at fault, and err if the file is.
	add(e *event.Event) (refusal, err error)
	end() error
}

// New touches no file. With a nil schema, it writes events as they are.
func New(fsys durable.FS, c Config, schema *row.Schema) *Sink {
	if c.IsParquet() {
		return &Sink{fsys, c, ".parquet", newParquet(schema)}
	}
	return &Sink{fsys, c, ".jsonl.gz", &lines{schema: schema}}
}

// Pace implements [sink.Sink].
func (s *Sink) Pace() sink.Pace {
	return sink.Pace{Linger: s.config.Every.Or(time.Minute), MaxBytes: 256 << 20, MaxEvents: 500_000}
}

var errNoRows = errors.New("no event is for this file")

// Send implements [sink.Sink].
func (s *Sink) Send(_ context.Context, batch sink.Batch) error {
	start := batch.Start().UTC()
	dir := filepath.Join(string(s.config.Dir), start.Format("date=2006-01-02"), start.Format("hour=15"))
	if err := durable.MkdirAllWith(s.fsys, dir, 0o750); err != nil {
		return err
	}
	// A pump always has the same draft, so the next try clears away what a crash left.
	// Its own name is new, so that no reader has to notice a file being replaced.
	draft := filepath.Join(dir, "."+batch.Label()+".draft")
	name := start.Format("20060102T150405.000000Z-") + strings.ToLower(rand.Text()[:8]) + s.suffix

	err := durable.WriteFile(s.fsys, draft, 0o640, func(w io.Writer) error { return s.write(w, batch) })
	if errors.Is(err, errNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	if err := s.fsys.Rename(draft, filepath.Join(dir, name)); err != nil {
		return err
	}
	return durable.SyncDir(s.fsys, dir)
}

func (s *Sink) write(w io.Writer, batch sink.Batch) error {
	s.format.begin(w)
	rows := 0
	for e := range batch.Events() {
		switch refusal, err := s.format.add(e); {
		case err != nil:
			return err
		case refusal != nil:
			batch.Refuse(e.ID, refusal)
		default:
			rows++
		}
	}
	if rows == 0 {
		return errNoRows
	}
	return s.format.end()
}

// Close implements [sink.Sink].
func (*Sink) Close() {}

// lines is gzipped JSON lines.
type lines struct {
	schema *row.Schema // or nil
	zip    *gzip.Writer
	line   []byte
}

func (l *lines) begin(w io.Writer) {
	if l.zip == nil {
		l.zip, _ = gzip.NewWriterLevel(nil, 3) // the level is a good one
	}
	l.zip.Reset(w)
}

func (l *lines) add(e *event.Event) (refusal, err error) {
	if l.schema == nil {
		l.line = e.AppendJSON(l.line[:0])
	} else if l.line, refusal = l.schema.AppendJSON(l.line[:0], e); refusal != nil {
		return refusal, nil
	}
	l.line = append(l.line, '\n')
	_, err = l.zip.Write(l.line)
	return nil, err
}

func (l *lines) end() error { return l.zip.Close() }

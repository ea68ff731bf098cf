package collector

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/collector/rawjson"
	"github.com/evenkeel-go/evenkeel/internal/collector/sink"
	"github.com/evenkeel-go/evenkeel/internal/collector/spool"
	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/journal"
)

// An Archive is a collector's files as a command sees them. It takes no lock, and so
// works beside a running server.
type Archive struct {
	// Warn is told of each run of records that is damaged, or went before it was read.
	Warn func(error)

	fsys   durable.FS
	folder spool.Folder
}

// OpenArchive takes a data_dir, or the collector's folder in one.
func OpenArchive(dataDir string) (*Archive, error) {
	for _, dir := range []string{filepath.Join(dataDir, "collector"), dataDir} {
		folder := spool.Folder(dir)
		if _, err := durable.OS.List(folder.Spool()); err == nil {
			return &Archive{func(error) {}, durable.OS, folder}, nil
		} else if errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%s has no spool of events; name the data_dir of a server that has run with a collector section", dataDir)
}

// Export writes the events of a span of time as JSON lines. Either end may be zero.
func (a *Archive) Export(ctx context.Context, w io.Writer, since, until time.Time) error {
	p := a.newPrinter(w, a.folder.Spool(), journal.Range{Since: since, Until: until})
	return p.print(ctx, (*event.Event).AppendJSON)
}

// Tail writes the events from a time on, and those that come, until ctx ends.
func (a *Archive) Tail(ctx context.Context, w io.Writer, since time.Time) error {
	p := a.newPrinter(w, a.folder.Spool(), journal.Range{Since: since})
	for ticks := time.Tick(100 * time.Millisecond); ; {
		if err := p.print(ctx, (*event.Event).AppendJSON); err != nil && ctx.Err() == nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
	}
}

// Sinks returns the names of the sinks that have run here, or just the one that is asked for.
func (a *Archive) Sinks(only string) ([]string, error) {
	names, err := a.fsys.List(a.folder.Sinks())
	names = slices.DeleteFunc(names, func(name string) bool { return !sinkName.MatchString(name) })
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case only == "":
		return names, nil
	case !slices.Contains(names, only):
		return nil, fmt.Errorf("no sink called %q has run here; those that have: [%s]", only, strings.Join(names, ", "))
	}
	return []string{only}, nil
}

// DeadLetters writes what a sink has refused, and has not been sent again, as JSON lines.
func (a *Archive) DeadLetters(ctx context.Context, w io.Writer, name string) error {
	want, err := a.unreplayed(name)
	if err != nil {
		return err
	}
	return a.newPrinter(w, a.folder.DeadLetters(name), want).print(ctx, func(e *event.Event, dst []byte) []byte {
		dst = rawjson.AppendString(append(dst, `{"sink":`...), []byte(name))
		dst = rawjson.AppendString(append(dst, `,"reason":`...), e.Reason)
		return append(e.AppendJSON(append(dst, `,"event":`...)), '}')
	})
}

func (a *Archive) unreplayed(name string) (journal.Range, error) {
	cursor, err := sink.LoadCursor(a.fsys, a.folder.Cursor(name))
	if errors.Is(err, sink.ErrBadCursor) {
		a.Warn(err)
		err = nil
	}
	return journal.Range{From: cursor.Replayed.In(a.fsys, a.folder.DeadLetters(name)) + 1}, err
}

// Replay asks for a sink's dead letters to be sent again, and returns how many there are.
func (a *Archive) Replay(name string) (letters uint64, _ error) {
	want, err := a.unreplayed(name)
	if err != nil {
		return 0, err
	}
	for _, err := range journal.Read(a.fsys, a.folder.DeadLetters(name), want) {
		if err == nil {
			letters++
		} else if spool.Damage(err) == nil {
			return 0, err
		}
	}
	if letters == 0 {
		return 0, nil
	}
	return letters, sink.AskForReplay(a.fsys, a.folder, name)
}

type printer struct {
	out      *bufio.Writer
	warn     func(error)
	reader   *spool.Reader
	splitter event.Splitter
	line     []byte
	next     uint64 // the record that is due, or 0 if any will do
}

func (a *Archive) newPrinter(w io.Writer, dir string, want journal.Range) *printer {
	p := &printer{out: bufio.NewWriterSize(w, 256<<10), warn: a.Warn, reader: spool.NewReader(a.fsys, dir)}
	p.reader.Reset(want)
	return p
}

// print goes as far as there is to read, and leaves whole lines behind it.
func (p *printer) print(ctx context.Context, appendLine func(*event.Event, []byte) []byte) (err error) {
	defer func() { err = cmp.Or(p.out.Flush(), err) }()
	for r, err := range p.reader.Requests() {
		if damage := spool.Damage(err); damage != nil {
			p.warn(damage)
			p.next = 0
			continue
		} else if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if p.next != 0 && r.Seq > p.next {
			p.warn(fmt.Errorf("records %d to %d left the spool before they were read", p.next, r.Seq-1))
		}
		p.next = r.Seq + 1
		for e := range p.splitter.Events(&r.Request) {
			p.line = append(appendLine(e, p.line[:0]), '\n')
			if _, err := p.out.Write(p.line); err != nil {
				return err
			}
		}
	}
	return nil
}

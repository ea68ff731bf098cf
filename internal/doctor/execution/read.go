package execution

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"golang.org/x/exp/trace"
)

// Limits bound the reading of a trace.
type Limits struct {
	// Memory is how many bytes of it may be held. Go writes a trace in generations
	// of about a second, each of which must be held whole.
	Memory int64
	// Time, if set, is how long to read for. The rest is left out.
	Time time.Duration
}

const (
	firstStreamed = 22 // the first Go whose traces come in generations
	newestKnown   = 26
	// oldExpansion is about how much larger an older trace is in memory, where it must be held whole.
	oldExpansion = 16
)

// Read sums up a trace. If it stops early, it returns both what came before and why.
func Read(ctx context.Context, r io.Reader, limits Limits) (*Summary, error) {
	content := bufio.NewReader(r)
	head, _ := content.Peek(16)
	var version int
	if _, err := fmt.Sscanf(string(head), "go 1.%d trace", &version); err != nil {
		return nil, errors.New("it is not a Go execution trace")
	}
	source := &meter{r: content, limit: limits.Memory}
	if version < firstStreamed {
		source.limit /= oldExpansion
	}

	t := newTally()
	err := t.consume(ctx, source, limits.Time)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case source.exceeded && version < firstStreamed:
		err = fmt.Errorf("a trace from before Go 1.22 must be held whole, and this is over %d MiB; capture fewer seconds", source.limit>>20)
	case source.exceeded:
		err = fmt.Errorf("one second of it is over the limit of %d MiB", source.limit>>20)
	case err != nil && t.events == 0 && version > newestKnown:
		err = fmt.Errorf("it is from Go 1.%d, and this build reads traces up to Go 1.%d; upgrade evenkeel", version, newestKnown)
	case err != nil && !errors.Is(err, errOutOfTime):
		err = fmt.Errorf("it is damaged or cut short, or its Go is too old (%.100s)", err.Error())
	}
	if t.now <= 0 {
		if err == nil {
			err = errors.New("it is empty")
		}
		return nil, err
	}
	if err != nil {
		err = fmt.Errorf("only its first %.1f s were read: %w", t.now, err)
	}
	return t.finish(), err
}

var errOutOfTime = errors.New("the rest would have taken longer than the capture; a saved capture is read in full")

func (t *tally) consume(ctx context.Context, source *meter, allowed time.Duration) (err error) {
	defer func() {
		if fault := recover(); fault != nil { // the reader trusts some of its input
			err = fmt.Errorf("%v", fault)
		}
	}()
	reader, err := trace.NewReader(source)
	if err != nil {
		return err
	}
	for began := time.Now(); ; t.events++ {
		event, err := reader.ReadEvent()
		switch {
		case errors.Is(err, io.EOF) && !source.exceeded:
			return nil
		case err != nil:
			return err
		case event.Kind() == trace.EventSync:
			// Goroutines that never ran are listed as a generation ends, so that is the place to stop.
			if allowed > 0 && t.now > 0 && time.Since(began) > allowed && source.more() {
				return errOutOfTime
			}
			source.used = 0
			t.table.nextGeneration()
		case t.events%4096 == 0 && ctx.Err() != nil:
			return ctx.Err()
		case len(t.goroutines) > maxGoroutines:
			return fmt.Errorf("it has over %d goroutines at once", maxGoroutines)
		default:
			t.add(&event)
		}
	}
}

// A meter refuses to give more than its limit, until it is reset.
type meter struct {
	r           *bufio.Reader
	used, limit int64
	exceeded    bool
}

func (m *meter) Read(p []byte) (int, error) {
	if m.used > m.limit {
		m.exceeded = true
		return 0, errors.New("over the limit")
	}
	n, err := m.r.Read(p)
	m.used += int64(n)
	return n, err
}

func (m *meter) more() bool {
	_, err := m.r.Peek(1)
	return err == nil
}

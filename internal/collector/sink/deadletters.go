package sink

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/collector/spool"
	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/journal"
)

// bury stores a batch's refused events. It reads them a second time, so that sending
// need keep nothing for the rare refusal. It finds fewer if the sink is optional,
// and the spool has dropped them meanwhile.
func (p *pump) bury(b *batch) (buried int, _ error) {
	if len(b.refusals) == 0 {
		return 0, nil
	}
	var stored []byte
	var example string
	b.reader.Reset(journal.Range{From: b.from.seq + 1})
	for r, err := range b.reader.Requests() {
		if spool.Damage(err) != nil {
			continue
		}
		if err != nil {
			return 0, err
		}
		if r.Seq > b.end.seq {
			break
		}
		for e := range p.splitter.Events(&r.Request) {
			if reason, refused := b.refusals[e.ID]; refused {
				letter := e.Alone()
				letter.Reason, example = []byte(reason), reason
				stored = letter.AppendBinary(stored[:0])
				if err := p.insist(b.ctx, func() error { return p.appendDead(stored) }); err != nil {
					return 0, err
				}
				buried++
			}
		}
	}
	p.log.Warn("events were refused, and kept as dead letters", "events", buried, "example", example)
	return min(buried, len(b.refusals)), p.insist(b.ctx, p.dead.Sync)
}

func (p *pump) appendDead(stored []byte) error {
	if p.dead.Err() != nil {
		if err := p.dead.Sync(); err != nil {
			return err
		}
	}
	_, err := p.dead.Append(stored)
	return err
}

// insist keeps trying, since to fail would send the batch's good events again each time.
func (p *pump) insist(ctx context.Context, try func() error) error {
	for failures := 0; ; failures++ {
		err := try()
		if err == nil {
			return nil
		}
		p.pause(err)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(Backoff(failures)):
		}
	}
}

// AskForReplay has a sink's dead letters sent again by whatever runs it, now or next.
func AskForReplay(fsys durable.FS, folder spool.Folder, name string) error {
	return durable.WriteFile(fsys, folder.Replay(name), 0o644, func(io.Writer) error { return nil })
}

func (p *pump) isReplayAsked() bool {
	f, err := p.set.spool.FS.OpenFile(p.set.folder.Replay(p.name), os.O_RDONLY, 0)
	if err == nil {
		f.Close()
	}
	return !errors.Is(err, fs.ErrNotExist)
}

// replayIfAsked sends the dead letters that there are now. Those that are refused
// again become new ones.
func (p *pump) replayIfAsked(ctx context.Context) error {
	if time.Since(p.lookedForReplay) < time.Second {
		return nil
	}
	if p.lookedForReplay = time.Now(); !p.isReplayAsked() {
		return nil
	}
	for limit := p.dead.Stats().Synced; max(p.replayed, p.dead.Stats().First-1) < limit; {
		backlog, err := p.dead.After(p.replayed, p.deadReader)
		if err != nil {
			return err
		}
		at := position{seq: p.replayed, adrift: true}
		b := &batch{ctx: ctx, pump: p, reader: p.deadReader, start: backlog.Oldest, from: at, end: at, limit: limit, isReplay: true}
		if err := p.send(b); err != nil {
			return err
		}
		p.mu.Lock()
		p.replayed = b.end.seq
		p.mu.Unlock()
		p.dead.Release(p.replayed)
		if err := errors.Join(p.save(), ctx.Err()); err != nil {
			return err
		}
		if b.end.seq == at.seq {
			break // the rest was dropped for room
		}
	}
	p.log.Info("the dead letters were replayed")
	return durable.Remove(p.set.spool.FS, p.set.folder.Replay(p.name))
}

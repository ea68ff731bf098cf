package phones

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/phones/importfile"
	"github.com/evenkeel-go/evenkeel/internal/phones/store"
)

// An ImportReport says what became of a file's rows.
type ImportReport struct {
	Of       string                 `json:"of"` // sellers or leases
	Imported int                    `json:"imported"`
	Rejected []importfile.Rejection `json:"rejected"`
}

// Import stores the sound rows of a table. If it is interrupted, it can be run again.
func (s *Site) Import(ctx context.Context, path, sheet string) (ImportReport, error) {
	file, err := importfile.Read(path, importfile.Options{Sheet: sheet, Region: s.Region, Timezone: s.Timezone.Location()})
	if err != nil {
		return ImportReport{}, fmt.Errorf("%s: %w", path, err)
	}
	if !s.UseServer {
		report, err := s.importDirectly(ctx, file)
		if !errors.Is(err, durable.ErrLocked) {
			return report, err
		}
	}
	// One batch at a time, which leaves the server its other cores.
	return s.importBatches(ctx, file, 1, func(b importfile.Batch) ([]importfile.Refusal, error) {
		body, err := s.callServer(ctx, importRoute, b)
		if err != nil {
			return nil, err
		}
		defer body.Close()
		var reply importReply
		err = json.NewDecoder(body).Decode(&reply)
		return reply.Rejected, err
	})
}

func (s *Site) importDirectly(ctx context.Context, file *importfile.File) (report ImportReport, err error) {
	workers := runtime.GOMAXPROCS(0)
	if file.OfLeases { // of two that clash, the first is to win
		workers = 1
	}
	if s.Store == config.Postgres {
		err = s.withShared(ctx, func(shared *store.Shared) (err error) {
			if err = shared.CheckMoved(ctx); err == nil {
				report, err = s.importBatches(ctx, file, workers, importer{&shared.Store, &s.Config}.importBatch)
			}
			return err
		})
		return report, err
	}
	options, err := s.storeOptions()
	if err = cmp.Or(err, checkNotAReplica(options)); err != nil {
		return report, err
	}
	opened, err := store.Open(options)
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, opened.Close()) }()
	opened.SetCooling(s.cooling())
	return s.importBatches(ctx, file, workers, importer{&opened.Store, &s.Config}.importBatch)
}

func (s *Site) importBatches(ctx context.Context, file *importfile.File, workers int, put func(importfile.Batch) ([]importfile.Refusal, error)) (ImportReport, error) {
	report := ImportReport{Of: "sellers", Rejected: append([]importfile.Rejection{}, file.Rejected...)}
	if file.OfLeases {
		report.Of = "leases"
	}
	var mu sync.Mutex
	done := 0
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for batch := range file.Batches(store.MaxBatch) {
		if running.Err() != nil {
			break
		}
		group.Go(func() error {
			refusals, err := put(batch)
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			for _, r := range refusals {
				report.Rejected = append(report.Rejected, importfile.Rejection{Line: batch.Lines[r.Index], Reason: r.Reason})
			}
			report.Imported, done = report.Imported+len(batch.Lines)-len(refusals), done+len(batch.Lines)
			s.Progress(done, file.Rows())
			return nil
		})
	}
	err := group.Wait()
	if ctx.Err() != nil {
		err = errors.New("it was interrupted")
	}
	if err != nil && done > 0 {
		err = fmt.Errorf("%w\n%d rows were stored before that; it is safe to import the file again", err, report.Imported)
	}
	slices.SortFunc(report.Rejected, func(a, b importfile.Rejection) int { return a.Line - b.Line })
	return report, err
}

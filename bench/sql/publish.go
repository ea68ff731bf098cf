package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

// publishAndSwap times the large book's way to a replica, and the replica's restart.
func (b *bench) publishAndSwap(ctx context.Context) error {
	if err := b.cluster.pin("0,1"); err != nil {
		return err
	}
	replica, err := b.startReplica("0,1")
	if err != nil {
		return err
	}
	defer func() { replica.Stop() }()

	var publish, swap, peaks, restart measure.Series
	for range b.Rounds {
		start := time.Now()
		version, err := b.publish()
		if err != nil {
			return err
		}
		publish, start = append(publish, time.Since(start).Seconds()), time.Now()

		peak, err := replica.PeakMB(func() error { return awaitVersion(replica.Admin, version) })
		if err != nil {
			return err
		}
		swap, peaks = append(swap, time.Since(start).Seconds()), append(peaks, peak)

		replica.Stop()
		start = time.Now()
		next, err := b.startReplica("0,1")
		if err != nil {
			return err
		}
		replica, restart = next, append(restart, time.Since(start).Seconds())
	}

	var stored float64
	err = b.conn.QueryRow(ctx, `
		select ((select sum(pg_column_size(m.*)) from evenkeel.delivery_matrices m join evenkeel.delivery_live using (version)) +
			(select sum(pg_column_size(p.*)) from evenkeel.delivery_live_points p)) / 1e6`).Scan(&stored)
	saved, statErr := os.Stat(filepath.Join(b.DataDir("replica"), "delivery", "book"))
	if err := errors.Join(err, statErr); err != nil {
		return err
	}
	b.Note("`delivery publish`, from the files", publish, " s", fmt.Sprintf("%.0f MB of rows", stored))
	b.Note("From then until a replica serves it", swap, " s", fmt.Sprintf("its memory peaks at %.0f MB", peaks.Median()))
	b.Note("A replica's restart from its copy", restart, " s", fmt.Sprintf("%.0f MB on its disk", float64(saved.Size())/1e6))
	return nil
}

func awaitVersion(adminURL string, version int) error {
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(50 * time.Millisecond) {
		reply, err := http.Get(adminURL + "/metrics")
		if err != nil {
			return err
		}
		page, err := io.ReadAll(reply.Body)
		if reply.Body.Close(); err != nil || bytes.Contains(page, fmt.Appendf(nil, "\nevenkeel_delivery_book_version %d\n", version)) {
			return err
		}
	}
	return fmt.Errorf("the replica never took version %d", version)
}

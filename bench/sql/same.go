package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

// sameReplies holds each query to the points, prices, days and drop-offs that Evenkeel
// gives. The one that the targets are judged by gets the whole tape, and the other a tenth.
func (b *bench) sameReplies(context.Context) error {
	ours, err := b.startReplica("0,1")
	if err != nil {
		return err
	}
	defer ours.Stop()
	for _, q := range queries {
		paths := b.large.Tape[:len(b.large.Tape)/10]
		if q == best {
			paths = b.large.Tape
		}
		peer, err := b.startBaseline("0,1", q, *poolSize)
		if err != nil {
			return err
		}
		differ, points, err := compare(ours.Services, peer.Services, paths)
		if peer.Stop(); err != nil {
			return err
		}
		b.AtMost("Replies that differ, with "+q.name, measure.Series{float64(differ)}, "", 0, fmt.Sprintf("%d requests, and %d points", len(paths), points))
	}
	return nil
}

func compare(ours, theirs string, paths []string) (differ, points int64, _ error) {
	var group errgroup.Group
	group.SetLimit(2) // as many connections as net/http keeps
	var differing, compared atomic.Int64
	for _, path := range paths {
		group.Go(func() error {
			a, errA := fetch(ours + path)
			b, errB := fetch(theirs + path)
			compared.Add(int64(len(a.Quotes)))
			if (a.Truncated != b.Truncated || !slices.Equal(a.Quotes, b.Quotes) || !slices.Equal(a.Dropoffs, b.Dropoffs)) && differing.Add(1) <= 3 {
				fmt.Fprintf(os.Stderr, "%s\n\tours:     %.600s\n\tbaseline: %.600s\n", path, fmt.Sprint(a), fmt.Sprint(b))
			}
			return errors.Join(errA, errB)
		})
	}
	err := group.Wait()
	return differing.Load(), compared.Load(), err
}

// fetch sorts the reply by name, since the baseline is let off with a flat map's order.
func fetch(url string) (r reply, _ error) {
	response, err := http.Get(url)
	if err != nil {
		return r, err
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&r); err != nil || response.StatusCode != http.StatusOK {
		return r, fmt.Errorf("%s: %s", url, response.Status)
	}
	slices.SortFunc(r.Quotes, func(a, b quote) int { return cmp.Or(cmp.Compare(a.Provider, b.Provider), cmp.Compare(a.ID, b.ID)) })
	slices.SortFunc(r.Dropoffs, func(a, b dropoff) int {
		return cmp.Or(cmp.Compare(a.Provider, b.Provider), cmp.Compare(a.Tariff, b.Tariff))
	})
	return r, nil
}

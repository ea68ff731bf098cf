package phones

import (
	"context"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/quota"
)

// Each replica counts for itself, which costs nothing more for the many viewers who
// stay far below the quota. But one who reaches it across N replicas has used an Nth
// of it on some one. That replica names the viewer, and all of them then count what
// the shared audit trail says that the viewer was shown.

const (
	shareEvery = 500 * time.Millisecond
	maxNamed   = 4096 // between two sharings; a viewer who is left out is named by the next seller
)

// A viewerID can be passed on without allocating.
type viewerID struct {
	text [lookup.MaxID]byte
	size int
}

// noteUse is told a viewer's count each time that it grows.
func (s *Service) noteUse(viewer []byte, used, limit int) {
	if replicas := s.shared.Replicas(); replicas > 1 && used*replicas >= limit {
		var id viewerID
		id.size = copy(id.text[:], viewer)
		select {
		case s.busyViewers <- id:
		default:
		}
	}
}

func (s *Service) shareQuota(ctx context.Context) error {
	limit := int(s.policy.Load().ViewerQuota)
	if limit == 0 || s.shared.Replicas() < 2 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()

	var busy []string
	for range len(s.busyViewers) {
		id := <-s.busyViewers
		busy = append(busy, string(id.text[:id.size]))
	}
	if len(busy) > 0 {
		if err := s.sharedTrail.NameBusy(ctx, busy); err != nil {
			return err
		}
	}

	sightings, err := s.sharedTrail.Sightings(ctx, limit)
	var visit quota.Visit
	for _, seen := range sightings {
		visit.Begin(s.quota(), []byte(seen.Viewer))
		for _, seller := range seen.Sellers {
			visit.Add([]byte(seller))
		}
		visit.Settle(limit, func(int) bool { return true }, func(int) {})
	}
	return err
}

package phones

import (
	"context"
	"errors"
	"time"
)

const (
	sendEvery  = 250 * time.Millisecond
	pruneEvery = time.Minute
	// lastSend is how long a stop waits for the database. What is left is sent after the next start.
	lastSend = 3 * time.Second
)

func (s *Service) sendAudit(ctx context.Context) error {
	_, err := s.sharedTrail.Send(ctx)
	return err
}

func (s *Service) pruneAudit(ctx context.Context) error {
	settings := s.policy.Load().Audit
	early, err := s.sharedTrail.Prune(ctx, s.store.Clock.Now().Time().Add(-settings.kept()), settings.maxSize())
	s.prunedEarly.Add(uint64(early))
	s.writeBookmark()
	return err
}

// sendLastAudit follows the last request.
func (s *Service) sendLastAudit() {
	ctx, cancel := context.WithTimeout(context.Background(), lastSend)
	defer cancel()
	if err := errors.Join(s.trail.Sync(), s.sendAudit(ctx)); err != nil {
		s.log.Warn("audit records are left unsent; keep data_dir, and they are sent after the next start", "records", s.sharedTrail.Unsent(), "error", err)
	}
}

package backend

import (
	"sync"
	"sync/atomic"
	"time"
)

const (
	failuresToEject = 5
	firstEjection   = 2 * time.Second // doubled each time that it fails on its return
	longestEjection = 30 * time.Second
	rampTime        = 10 * time.Second
	firstShare      = 0.1
)

// A standing is how far a server is trusted, from how its calls have ended.
type standing struct {
	failures atomic.Int32              // in a row
	returns  atomic.Pointer[time.Time] // when its latest absence ends, or nil

	mu       sync.Mutex
	ejection time.Duration // the length of the latest
}

// share is how much of its usual traffic the server should get: none while it is
// ejected, and then more and more.
func (s *standing) share(now time.Time) float64 {
	returns := s.returns.Load()
	switch {
	case returns == nil:
		return 1
	case now.Before(*returns):
		return 0
	}
	return min(firstShare+float64(now.Sub(*returns))/float64(rampTime), 1)
}

func (s *standing) succeed() {
	if s.failures.Load() != 0 { // a write would have the cores fight over the line
		s.failures.Store(0)
	}
}

// fail reports whether the server is due to be ejected.
func (s *standing) fail() bool { return s.failures.Add(1) >= failuresToEject }

// eject returns for how long, or 0 if the server is out already. Its failures are
// not forgotten, so one more on its return ejects it again.
func (s *standing) eject(now time.Time) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch share := s.share(now); {
	case share == 0:
		return 0
	case now.Before(s.lastReturn().Add(rampTime + longestEjection)):
		s.ejection = min(max(2*s.ejection, firstEjection), longestEjection)
	default:
		s.ejection = firstEjection
	}
	s.returns.Store(new(now.Add(s.ejection)))
	return s.ejection
}

func (s *standing) lastReturn() time.Time {
	if returns := s.returns.Load(); returns != nil {
		return *returns
	}
	return time.Time{}
}

// readmit starts a slow return now.
func (s *standing) readmit(now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures.Store(0)
	s.returns.Store(&now)
}

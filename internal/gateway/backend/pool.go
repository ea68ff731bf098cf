package backend

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
	"github.com/evenkeel-go/evenkeel/shed"
)

// A Pool sends a route's requests to its back ends.
type Pool struct {
	options Options
	members []member
	turn    atomic.Uint32 // where the next search starts, so that equals take turns
	budget  budget
}

type member struct {
	*server
	probe *probe // or nil
}

func (m member) share(now time.Time) float64 {
	if m.probe != nil && m.probe.down.Load() {
		return 0
	}
	return m.standing.share(now)
}

// Send tries the least loaded back end, and others if that can do no harm. Its
// error is a [*Refusal], that of ctx or of the upload, or the last back end's. A
// request without a host is given that of the back end.
func (p *Pool) Send(ctx context.Context, req *message.Request) (*message.Reply, error) {
	p.budget.earn()
	tried := make([]*server, 0, 4)
	for s, retries := p.choose(nil), 0; ; {
		reply, outcome, err := s.call(ctx, req, &p.options)
		switch {
		case err == nil && reply.Status < http.StatusInternalServerError:
			s.standing.succeed()
			return reply, nil
		case outcome == shed.Abandoned || outcome == shed.Ignored:
			return reply, err
		}
		p.blame(s, err)

		tried = append(tried, s)
		next := p.choose(tried)
		if !isUnsent(err) {
			if next == nil && err != nil { // a connection that broke says little of the next one
				next = s
			}
			if retries++; next == nil || retries > p.options.Retries || !mayRepeat(req, reply, err) || !p.budget.spend() {
				next = nil
			}
		}
		if next == nil {
			return reply, err
		}
		if reply != nil {
			reply.Body.Close()
		}
		s = next
	}
}

// mayRepeat allows no second try after a timeout: the client's time is spent, and
// the back end may be at work still.
func mayRepeat(req *message.Request, reply *message.Reply, err error) bool {
	switch {
	case !message.Safe(req.Method) || req.Upload != nil:
		return false
	case err != nil:
		return !errors.Is(err, os.ErrDeadlineExceeded)
	}
	return reply.Status == http.StatusBadGateway || reply.Status == http.StatusServiceUnavailable || reply.Status == http.StatusGatewayTimeout
}

// choose returns the least loaded of the servers not yet tried, or nil. One that is
// out of favour is chosen only if there is no other, since it may yet answer.
func (p *Pool) choose(tried []*server) (best *server) {
	if len(p.members) == 1 && len(tried) == 0 {
		return p.members[0].server
	}
	const restingCost, outCost = 1 << 32, 1 << 48
	now, first, least := time.Now(), int(p.turn.Add(1)%uint32(len(p.members))), int64(math.MaxInt64)
	for i := range p.members {
		m := p.members[(first+i)%len(p.members)]
		cost := m.load.Load()
		if share := m.share(now); share == 0 {
			cost += outCost
		} else if share < 1 && rand.Float64() >= share {
			cost += restingCost
		}
		if cost < least && !slices.Contains(tried, m.server) {
			best, least = m.server, cost
		}
	}
	return best
}

// blame ejects a server that keeps failing. If it does take connections, the fault
// may be the requests' or the load's, so at least half of the pool stays in.
func (p *Pool) blame(s *server, err error) {
	if !s.standing.fail() {
		return
	}
	now, in := time.Now(), 0
	for _, m := range p.members {
		if m.server != s && m.share(now) > 0 {
			in++
		}
	}
	if 2*in < len(p.members) && (in == 0 || !isUnsent(err)) {
		return
	}
	if period := s.standing.eject(now); period > 0 {
		s.log.Warn("a back end is ejected", "period", period.String(), "error", err)
	}
}

// A budget keeps retries to a tenth of the requests, after a first few, so that
// they cannot multiply the load on back ends that are failing.
type budget struct{ debt atomic.Int32 }

const (
	retryCost = 10 // in requests
	maxDebt   = 10 * retryCost
)

func (b *budget) earn() {
	for debt := b.debt.Load(); debt > 0 && !b.debt.CompareAndSwap(debt, debt-1); {
		debt = b.debt.Load()
	}
}

func (b *budget) spend() bool {
	for {
		debt := b.debt.Load()
		if debt+retryCost > maxDebt {
			return false
		}
		if b.debt.CompareAndSwap(debt, debt+retryCost) {
			return true
		}
	}
}

package phones

import (
	"fmt"
	"slices"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
	"github.com/evenkeel-go/evenkeel/internal/phones/store"
)

var pools = map[string]lookup.Kind{"tracking": lookup.Tracking, "anonymous": lookup.Anonymous}

func (r *request) pool() lookup.Kind {
	kind, ok := pools[r.path("pool")]
	if !ok {
		r.fail(access.NotFound("the pools are tracking and anonymous"))
	}
	r.needStore(kind)
	return kind
}

type poolCounts struct {
	Pool    string `json:"pool"`
	Free    int    `json:"free"`
	Leased  int    `json:"leased"`
	Cooling int    `json:"cooling"`
}

func (s *Service) countPool(kind lookup.Kind) (poolCounts, error) {
	counts, err := s.store.Count(kind)
	return poolCounts{kind.String(), counts[store.Free], counts[store.Leased], counts[store.Cooling]}, err
}

const maxPoolBatch = 20_000

func (s *Service) addToPool(r *request) error {
	kind := r.pool()
	r.allow("numbers")
	var numbers []number.Number
	for i, value := range r.list("numbers", maxPoolBatch) {
		text, _ := r.textOf(value)
		n, err := r.policy.Region.Parse(string(text))
		if err != nil {
			return access.BadField(fmt.Sprintf("numbers[%d]", i), "%v", err)
		}
		numbers = append(numbers, n)
	}
	if err := r.err(); err != nil {
		return err
	}
	added, err := s.store.AddToPool(kind, numbers)
	if err != nil {
		return err
	}
	counts, err := s.countPool(kind)
	if err != nil {
		return err
	}
	return httpd.ReplyJSON(r.ctx, struct {
		poolCounts
		Added int `json:"added"`
	}{counts, added})
}

func (s *Service) removeFromPool(r *request) error {
	kind, n := r.pool(), r.poolNumber("number", r.path("number"))
	return r.do(func() error { return s.store.RemoveFromPool(kind, n) })
}

type poolReply struct {
	poolCounts
	Numbers []poolNumber `json:"numbers"`
	Next    string       `json:"next,omitempty"`
}

type poolNumber struct {
	Phone string      `json:"phone"`
	State store.State `json:"state"`
	holder
	FreeAt time.Time `json:"free_at,omitzero"`
}

func (s *Service) servePool(r *request) error {
	kind, state, limit, after := r.pool(), store.State(r.query["state"]), r.limit(), number.Number(0)
	if !slices.Contains([]store.State{"", store.Free, store.Leased, store.Cooling}, state) {
		r.fail(access.BadField("state", "must be free, leased or cooling"))
	}
	if r.query["after"] != "" {
		after = r.poolNumber("after", r.query["after"])
	}
	if err := r.err(); err != nil {
		return err
	}
	counts, err := s.countPool(kind)
	if err != nil {
		return err
	}
	listings, err := s.store.List(kind, state, after, limit+1)
	if err != nil {
		return err
	}

	reply := poolReply{poolCounts: counts, Numbers: []poolNumber{}}
	if len(listings) > limit {
		listings, reply.Next = listings[:limit], listings[limit-1].Number.E164()
	}
	for _, l := range listings {
		n := poolNumber{Phone: l.Number.E164(), State: l.State}
		switch l.State {
		case store.Leased:
			n.holder = holderOf(l.Lease)
		case store.Cooling:
			n.FreeAt = l.FreeAt.Time()
		}
		reply.Numbers = append(reply.Numbers, n)
	}
	return httpd.ReplyJSON(r.ctx, reply)
}

package phones

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/phones/audit"
	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
	"github.com/evenkeel-go/evenkeel/internal/phones/store"
)

// These are the reads that the routes share with an operator's pages. No exported one
// returns a real number whole. Their errors are problems, where the cause is known.

const (
	usualLimit, maxLimit = 100, 1000
	// searchTime is how long a search reads before it answers with what it has.
	searchTime = 5 * time.Second
)

var errLimit = access.BadField("limit", "must be a whole number from 1 to %d", maxLimit)

func checkLimit(limit int) (int, error) {
	if limit < 0 || limit > maxLimit {
		return 0, errLimit
	}
	return cmp.Or(limit, usualLimit), nil
}

func checkFilter(name, id string) error {
	if id != "" && !lookup.IsID([]byte(id)) {
		return access.BadField(name, "%v", lookup.ErrBadID)
	}
	return nil
}

// An Overview is the service at a glance.
type Overview struct {
	Store   string            `json:"store"`
	Remote  []string          `json:"remote_sources"`
	Pools   []PoolCounts      `json:"pools"`
	Reveals map[string]uint64 `json:"reveals"` // by outcome, since this process started
}

// Overview leaves out a pool that a remote source replaces. With an error, it lacks only pools.
func (s *Service) Overview(ctx context.Context) (Overview, error) {
	p := s.policy.Load()
	o := Overview{p.Store.String(), p.remoteKinds(), []PoolCounts{}, map[string]uint64{}}
	for outcome := lookup.Outcome(lookup.Tracking); outcome <= lookup.OverQuota; outcome++ {
		o.Reveals[outcome.String()] = s.outcomes[outcome].Load()
	}
	for _, kind := range []lookup.Kind{lookup.Tracking, lookup.Anonymous} {
		if p.source(kind) != nil {
			continue
		}
		counts, err := s.countPool(ctx, kind)
		if err != nil {
			return o, asProblem(err)
		}
		o.Pools = append(o.Pools, counts)
	}
	return o, nil
}

// PoolCounts are how many of a pool's numbers are in each state.
type PoolCounts struct {
	Pool    string `json:"pool"`
	Free    int    `json:"free"`
	Leased  int    `json:"leased"`
	Cooling int    `json:"cooling"`
	Low     bool   `json:"-"` // a tenth or less is free
}

func (s *Service) countPool(ctx context.Context, kind lookup.Kind) (PoolCounts, error) {
	c, err := s.store.Count(ctx, kind)
	all := c[store.Free] + c[store.Leased] + c[store.Cooling]
	return PoolCounts{kind.String(), c[store.Free], c[store.Leased], c[store.Cooling], all > 0 && 10*c[store.Free] <= all}, err
}

// A PoolQuery picks a page of a pool. Only Pool is required.
type PoolQuery struct {
	Pool, State string
	After       string // the Next of the page before
	Limit       int
}

// A PoolPage is some of a pool's numbers, in order.
type PoolPage struct {
	PoolCounts
	Numbers []PoolNumber `json:"numbers"`
	Next    string       `json:"next,omitempty"`
}

// A PoolNumber has a Holder if it is leased, and a FreeAt if it is cooling.
type PoolNumber struct {
	Phone string      `json:"phone"`
	State store.State `json:"state"`
	Holder
	FreeAt time.Time `json:"free_at,omitzero"`
}

// A Holder says who has a number.
type Holder struct {
	User   string    `json:"user,omitempty"`
	Label  string    `json:"label,omitempty"`
	Item   string    `json:"item,omitempty"`
	Until  time.Time `json:"until,omitzero"`
	Record bool      `json:"record,omitempty"`
}

func holderOf(l store.Lease) Holder {
	h := Holder{User: l.User, Label: l.Label, Item: l.Item, Record: l.Record}
	if l.Until != store.Forever {
		h.Until = l.Until.Time()
	}
	return h
}

// Pool lists a pool's numbers.
func (s *Service) Pool(ctx context.Context, q PoolQuery) (PoolPage, error) {
	p, page := s.policy.Load(), PoolPage{Numbers: []PoolNumber{}}
	kind, problem := p.pool(q.Pool)
	if !slices.Contains([]store.State{"", store.Free, store.Leased, store.Cooling}, store.State(q.State)) {
		problem = cmp.Or(problem, access.BadField("state", "must be free, leased or cooling"))
	}
	var after number.Number
	if problem == nil && q.After != "" {
		after, problem = p.poolNumber("after", q.After)
	}
	if problem != nil {
		return page, problem
	}
	limit, err := checkLimit(q.Limit)
	if err != nil {
		return page, err
	}

	if page.PoolCounts, err = s.countPool(ctx, kind); err != nil {
		return page, asProblem(err)
	}
	listings, err := s.store.List(ctx, kind, store.State(q.State), after, limit+1)
	if len(listings) > limit {
		listings, page.Next = listings[:limit], listings[limit-1].Number.E164()
	}
	for _, l := range listings {
		n := PoolNumber{Phone: l.Number.E164(), State: l.State}
		switch l.State {
		case store.Leased:
			n.Holder = holderOf(l.Lease)
		case store.Cooling:
			n.FreeAt = l.FreeAt.Time()
		}
		page.Numbers = append(page.Numbers, n)
	}
	return page, asProblem(err)
}

// A Seller is what the store has of one.
type Seller struct {
	User    string         `json:"user"`
	Numbers []SellerNumber `json:"numbers"`
	Leases  []SellerLease  `json:"leases"`
}

// A SellerNumber is a real one, with only its last two digits.
type SellerNumber struct {
	Label  string `json:"label,omitempty"`
	Masked string `json:"masked"`
}

// A SellerLease is one that is live.
type SellerLease struct {
	Kind  string `json:"kind"`
	Phone string `json:"phone"`
	Holder
}

// Seller finds nothing for one who is unknown.
func (s *Service) Seller(ctx context.Context, user string) (Seller, error) {
	seller := Seller{user, []SellerNumber{}, []SellerLease{}}
	if !lookup.IsID([]byte(user)) {
		return seller, access.BadField("user", "%v", lookup.ErrBadID)
	}
	found, err := s.store.Seller(ctx, user)
	for _, line := range found.Lines {
		seller.Numbers = append(seller.Numbers, SellerNumber{line.Label, line.Phone.String()})
	}
	for _, l := range found.Leases {
		seller.Leases = append(seller.Leases, SellerLease{l.Kind.String(), l.Number.E164(), holderOf(l)})
	}
	return seller, asProblem(err)
}

// Audit searches the trail, oldest first. A page may be short, and yet have a Next.
func (s *Service) Audit(ctx context.Context, q audit.Query) (page audit.Page, err error) {
	q.Limit, err = checkLimit(q.Limit)
	if err := cmp.Or(checkFilter("user", q.User), checkFilter("viewer", q.Viewer), err); err != nil {
		return page, err
	}
	end, ok := s.beginHeavy()
	if !ok {
		return page, errBusy
	}
	defer end()
	ctx, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	if s.shared == nil {
		return s.trail.Search(ctx, q)
	}
	page, err = s.sharedTrail.Search(ctx, q)
	return page, asProblem(err)
}

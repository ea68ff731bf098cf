package phones

import (
	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/store"
)

// A DELETE may come with the body of its PUT, and reads only the label.

func (s *Service) putSeller(r *request) error {
	r.needStore(lookup.Real)
	r.allow("phone", "label")
	line := store.Line{User: r.pathID("user"), Label: r.label(), Phone: r.phone("phone", r.policy.Region)}
	if err := r.err(); err != nil {
		return err
	}
	if err := s.store.PutLine(line); err != nil {
		return err
	}
	return httpd.ReplyJSON(r.ctx, sellerReply{line.User, line.Label, line.Phone.E164(), r.policy.Region.Display(line.Phone).String()})
}

func (s *Service) eraseSeller(r *request) error {
	r.allow("phone", "label")
	user, label := r.pathID("user"), r.label()
	if _, inQuery := r.query["label"]; label == "" && (inQuery || r.get("label") != nil) {
		r.fail(access.BadField("label", "is empty; name one, or leave it out to erase the whole seller"))
	}
	return r.do(func() error {
		if label != "" {
			return s.store.EraseLine(user, label)
		}
		return s.store.Erase(user)
	})
}

func (s *Service) leaseTracking(r *request) error {
	r.allow("label", "record")
	return s.lease(r, store.Terms{Kind: lookup.Tracking, User: r.pathID("user")})
}

func (s *Service) releaseTracking(r *request) error {
	r.needStore(lookup.Tracking)
	r.allow("label", "record")
	user, label := r.pathID("user"), r.label()
	return r.do(func() error { return s.store.ReleaseTracking(user, label) })
}

func (s *Service) leaseAnonymous(r *request) error {
	r.allow("user", "until", "label", "record")
	return s.lease(r, store.Terms{Kind: lookup.Anonymous, Item: r.pathID("item"), User: string(r.id("user")), Until: store.MillisOf(r.time("until"))})
}

func (s *Service) releaseAnonymous(r *request) error {
	r.needStore(lookup.Anonymous)
	item := r.pathID("item")
	return r.do(func() error { return s.store.ReleaseItem(item) })
}

func (s *Service) lease(r *request, terms store.Terms) error {
	r.needStore(terms.Kind)
	terms.Label, terms.Record, terms.NeedsLine = r.label(), r.flag("record"), r.policy.Sources.Real == nil
	if err := r.err(); err != nil {
		return err
	}
	lease, err := s.store.Lease(terms)
	if err != nil {
		return err
	}
	return httpd.ReplyJSON(r.ctx, struct {
		Kind    string `json:"kind"`
		Phone   string `json:"phone"`
		Display string `json:"display"`
		Holder
	}{lease.Kind.String(), lease.Number.E164(), r.policy.Region.Display(lease.Number).String(), holderOf(lease)})
}

func (s *Service) dropSeller(r *request) error {
	user := r.pathID("user")
	return r.do(func() error {
		s.resolver.DropSeller(user)
		return s.dropElsewhere([]string{user}, nil)
	})
}

func (s *Service) dropItem(r *request) error {
	item := r.pathID("item")
	return r.do(func() error {
		s.resolver.DropItem(item)
		return s.dropElsewhere(nil, []string{item})
	})
}

func (s *Service) dropElsewhere(sellers, items []string) error {
	if s.shared == nil {
		return nil
	}
	return s.shared.DropCached(sellers, items)
}

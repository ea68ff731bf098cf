package phones

import (
	"context"
	"errors"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
	"github.com/evenkeel-go/evenkeel/internal/phones/audit"
	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
	"github.com/evenkeel-go/evenkeel/internal/phones/store"
)

// serveReveal answers with the number of each listing. If the cache has them all,
// it allocates nothing.
func (s *Service) serveReveal(ctx *fasthttp.RequestCtx) error {
	p, sc := s.policy.Load(), s.scratch.Get().(*scratch)
	defer s.scratch.Put(sc)

	if err := sc.parse(ctx.PostBody(), p.categories); err != nil {
		return err
	}
	s.reveal(p, sc, audit.Reveal, httpd.Token(ctx).Name)
	forbidCaching(ctx)
	return httpd.Reply(ctx, httpd.JSON, sc.appendItems)
}

// serveTicket answers a browser, which may say nothing but what the shop has signed.
func (s *Service) serveTicket(ctx *fasthttp.RequestCtx) error {
	p, sc := s.policy.Load(), s.scratch.Get().(*scratch)
	defer s.scratch.Put(sc)

	if p.Tickets == nil {
		return access.NotFound("tickets are off; set phones.tickets.secret")
	}
	body := sc.in.parse(ctx.PostBody())
	body.allow("ticket")
	ticket := string(body.text("ticket"))
	if err := sc.in.err(); err != nil {
		return err
	}
	if err := sc.parseTicket(ticket, p); err != nil {
		return err
	}
	s.reveal(p, sc, audit.Ticket, "")
	forbidCaching(ctx)
	return httpd.Reply(ctx, httpd.JSON, func(dst []byte) []byte { return appendItem(dst, &sc.Items[0]) })
}

var (
	errNoSource = unavailable("the real number cannot be had now")
	errNoAudit  = unavailable("the audit trail cannot be written, so no real number is given out")
	errNoPhone  = access.NotFound("the seller has no such number")
	errNoLease  = access.NotFound("the number is not leased")
)

type sellerReply struct {
	User    string `json:"user"`
	Label   string `json:"label,omitempty"`
	Phone   string `json:"phone"`
	Display string `json:"display"`
}

// serveRealNumber is for support tools and senders of SMS.
func (s *Service) serveRealNumber(r *request) error {
	user, label, viewer := r.pathID("user"), r.label(), r.queryID("viewer")
	if err := r.err(); err != nil {
		return err
	}
	phone, err := s.realNumber(user, label)
	if err != nil {
		return err
	}
	if s.note(r.policy, audit.RealNumber, httpd.Token(r.ctx).Name, viewer, user, "") != nil {
		return errNoAudit
	}
	return httpd.ReplyJSON(r.ctx, sellerReply{user, label, phone.Number.E164(), phone.Display.String()})
}

func (s *Service) realNumber(user, label string) (lookup.Phone, error) {
	current := s.isCurrent()
	phone, outcome := s.resolver.RealNumber(context.Background(), user, label)
	if !current || !s.isCurrent() {
		return lookup.Phone{}, errNoSource
	}
	return phone, map[lookup.Outcome]error{lookup.NoPhone: errNoPhone, lookup.Unavailable: errNoSource}[outcome]
}

func (s *Service) serveForward(r *request) error {
	dialled := r.poolNumber("number", r.query["number"])
	if err := r.err(); err != nil {
		return err
	}
	lease, to, err := s.forward(r.policy, dialled, httpd.Token(r.ctx).Name)
	if err != nil {
		return err
	}
	return httpd.ReplyJSON(r.ctx, struct {
		To     string `json:"to"`
		Record bool   `json:"record,omitempty"`
	}{to.E164(), lease.Record})
}

// forward returns where a call goes. It is audited, but goes through even if it
// cannot be: the number goes to the exchange, and not to the caller.
func (s *Service) forward(p *policy, dialled number.Number, token string) (store.Lease, number.Number, error) {
	lease, err := s.store.Holder(context.Background(), dialled)
	if err != nil {
		return lease, 0, err
	}
	if lease.Number == 0 || p.source(lease.Kind) != nil {
		return lease, 0, errNoLease
	}
	phone, err := s.realNumber(lease.User, lease.Label)
	if err == nil {
		_ = s.note(p, audit.Forward, token, "", lease.User, lease.Item)
	}
	return lease, phone.Number, err
}

func isNotForwarded(err error) bool { return errors.Is(err, errNoLease) || errors.Is(err, errNoPhone) }

package phones

import (
	"context"

	"github.com/evenkeel-go/evenkeel/internal/httpd"
	"github.com/evenkeel-go/evenkeel/internal/phones/audit"
	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/quota"
)

// A scratch is the memory that one reveal works in.
type scratch struct {
	lookup.Batch
	viewer []byte

	in     document
	visit  quota.Visit
	record audit.Record
}

// reveal settles what each item shows. If the cache has all, it allocates nothing.
func (s *Service) reveal(p *policy, sc *scratch, via audit.Via, token string) {
	items := sc.Items
	if p.ViewerQuota > 0 {
		sc.visit.Begin(s.quota(), sc.viewer)
		for i := range items {
			sc.visit.Add(items[i].User)
		}
	}
	s.resolve(&sc.Batch)
	if s.trail.Err() != nil { // known already, so that the quota is not spent on them
		withholdRealNumbers(items)
	}
	if p.ViewerQuota > 0 {
		used := sc.visit.Settle(int(p.ViewerQuota),
			func(i int) bool { return items[i].Outcome.IsShown() },
			func(i int) { items[i].Outcome = lookup.OverQuota })
		if used > 0 && s.shared != nil {
			s.noteUse(sc.viewer, used, int(p.ViewerQuota))
		}
	}

	sc.record.Begin(via, token, sc.viewer)
	for i := range items {
		sc.record.Add(items[i].Outcome, items[i].User, items[i].ID)
	}
	if wait := p.Audit.SyncBeforeReply; len(items) > 0 && s.trail.Write(sc.record, wait) != nil || wait && !s.isCurrent() {
		withholdRealNumbers(items)
	}
	s.count(items)
}

// resolve leaves only protected listings with an answer, if the cache may be behind.
// It asks before as well as after, or the cache could catch up just after it was read.
func (s *Service) resolve(b *lookup.Batch) {
	if s.shared == nil {
		s.resolver.Resolve(context.Background(), b)
		return
	}
	current, mark := s.shared.IsCurrent(), s.shared.Mark()
	// While one number was being fetched, a write may have outdated another.
	if cached := s.resolver.Resolve(context.Background(), b); !cached && s.shared.Mark() != mark {
		current = s.shared.IsCurrent()
		s.resolver.Resolve(context.Background(), b)
	}
	if current && s.shared.IsCurrent() {
		return
	}
	for i := range b.Items {
		if item := &b.Items[i]; item.Outcome == lookup.Outcome(lookup.Real) || item.Outcome == lookup.NoPhone {
			item.Outcome = lookup.Unavailable
		}
	}
}

func withholdRealNumbers(items []lookup.Item) {
	for i := range items {
		if items[i].Outcome == lookup.Outcome(lookup.Real) {
			items[i].Outcome = lookup.Unavailable
		}
	}
}

func (s *Service) count(items []lookup.Item) {
	var counts [len(s.outcomes)]uint64
	for i := range items {
		counts[items[i].Outcome]++
	}
	for outcome, n := range counts {
		if n > 0 {
			s.outcomes[outcome].Add(n)
		}
	}
}

// note audits a real number that is given out other than for a listing.
func (s *Service) note(p *policy, via audit.Via, token, viewer, user, item string) error {
	var record audit.Record
	record.Begin(via, token, []byte(viewer))
	record.Add(lookup.Outcome(lookup.Real), []byte(user), []byte(item))
	return s.trail.Write(record, p.Audit.SyncBeforeReply)
}

func (sc *scratch) appendItems(dst []byte) []byte {
	dst = append(dst, `{"items":[`...)
	for i := range sc.Items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendItem(dst, &sc.Items[i])
	}
	return append(dst, "]}"...)
}

// outcomeFields follow an item's ID, up to its number or its end.
var outcomeFields = func() (fields [lookup.OverQuota + 1]string) {
	for outcome := range lookup.Outcome(len(fields)) {
		if fields[outcome] = `,"error":"` + outcome.String() + `"}`; outcome.IsShown() {
			fields[outcome] = `,"kind":"` + outcome.String() + `","phone":"`
		}
	}
	return fields
}()

func appendItem(dst []byte, item *lookup.Item) []byte {
	dst = httpd.AppendJSONString(append(dst, `{"item":`...), item.ID)
	if dst = append(dst, outcomeFields[item.Outcome]...); !item.Outcome.IsShown() {
		return dst
	}
	dst = append(item.Phone.Number.Append(dst), `","display":"`...)
	return append(item.Phone.Display.Append(dst), `"}`...)
}

package phones

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
	"github.com/evenkeel-go/evenkeel/internal/phones/audit"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

const (
	backupRoute = "/v1/phones/backup"
	importRoute = "/v1/phones/import"
)

var errBusy = unavailable("too many searches, backups and snapshots are under way")

func (s *Service) beginHeavy() (end func(), ok bool) {
	select {
	case s.heavy <- struct{}{}:
		return func() { <-s.heavy }, true
	default:
		return nil, false
	}
}

func (s *Service) serveAudit(r *request) error {
	q := audit.Query{User: cmp.Or(r.queryID("user"), r.queryID("seller")), Viewer: r.queryID("viewer"), Since: r.queryTime("since"), Until: r.queryTime("until"), Limit: r.limit()}
	if cursor := r.query["cursor"]; cursor != "" && q.From.UnmarshalText([]byte(cursor)) != nil {
		r.fail(access.BadField("cursor", `must be the "next" of an earlier reply`))
	}
	return reply(r, func(ctx context.Context) (audit.Page, error) { return s.Audit(ctx, q) })
}

// serveCalls shows callers' numbers only to a token that may see real ones.
func (s *Service) serveCalls(r *request) error {
	q, token := CallQuery{r.pathID("user"), r.query["from"], r.query["to"]}, httpd.Token(r.ctx)
	mayShow := sync.OnceValue(func() bool {
		return token.Grants(scopeReal) && s.note(r.policy, audit.Callers, token.Name, "", q.User, "") == nil
	})
	return reply(r, func(ctx context.Context) (CallReport, error) {
		return s.reportCalls(ctx, q, func(caller number.Number) string {
			if !mayShow() {
				return ""
			}
			return caller.E164()
		})
	})
}

func (r *request) queryTime(name string) time.Time {
	if r.query[name] == "" {
		return time.Time{}
	}
	t, problem := parseTime(name, r.query[name])
	r.fail(problem)
	return t
}

func (s *Service) serveBackup(r *request) error {
	if s.file == nil {
		return &access.Problem{Status: http.StatusConflict, Detail: errSharedBackup.Error()}
	}
	return s.stream(r, s.file.Backup)
}

func (s *Service) serveSnapshot(r *request) error {
	return s.stream(r, func(w io.Writer) error { return s.writeSnapshot(w, r.policy) })
}

// stream sends something encrypted, which shows by itself if it is cut short.
func (s *Service) stream(r *request, write func(io.Writer) error) error {
	end, ok := s.beginHeavy()
	if !ok {
		return errBusy
	}
	return httpd.Stream(r.ctx, "application/octet-stream", func(w io.Writer) {
		defer end()
		if err := write(w); err != nil {
			s.log.Warn("a backup or snapshot was not sent whole", "error", err)
		}
	})
}

func (s *Service) serveImport(r *request) error {
	batch := readBatch(r.object)
	if err := r.err(); err != nil {
		return err
	}
	rejected, err := importer{s.store, &r.policy.Config}.importBatch(batch)
	if err != nil {
		return err
	}
	return httpd.ReplyJSON(r.ctx, importReply{len(batch.Sellers) + len(batch.Leases) - len(rejected), rejected})
}

package phones

import (
	"context"
	_ "embed"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/store"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

//go:embed openapi.json
var openAPI []byte

// OpenAPI describes the routes.
func (s *Service) OpenAPI() []byte { return openAPI }

const (
	scopeReveal = "phones:reveal"
	scopeRoute  = "phones:route"
	scopeReal   = "phones:real"
	// ManageScope is that of the routes that import and back up.
	ManageScope = "phones:manage"

	smallBody = 16 << 10
	largeBody = 4 << 20
)

// Routes lists what the service answers.
func (s *Service) Routes() []httpd.Route {
	const (
		get, put, post, remove = http.MethodGet, http.MethodPut, http.MethodPost, http.MethodDelete

		user, item, pool = "/v1/phones/users/{user}", "/v1/phones/items/{item}", "/v1/phones/pools/{pool}"
	)
	route := func(method, path, scope string, maxBody int, serve func(*request) error, query ...string) httpd.Route {
		return httpd.Route{Method: method, Path: path, Scope: scope, MaxBody: maxBody, Handle: s.handle(serve, query)}
	}
	return []httpd.Route{
		{Method: post, Path: "/v1/phones/reveal", Scope: scopeReveal, MaxBody: maxRevealBytes, Handle: s.serveReveal},
		{Method: post, Path: "/v1/phones/ticket", MaxBody: smallBody, Handle: s.serveTicket},
		{Method: post, Path: voiceRoute, MaxBody: smallBody, Handle: s.handleTwilio(s.serveVoice)},
		{Method: post, Path: dialledRoute, MaxBody: smallBody, Handle: s.handleTwilio(s.serveDialled)},
		route(get, "/v1/phones/forward", scopeRoute, 0, s.serveForward, "number"),
		route(get, user, scopeReal, 0, s.serveRealNumber, "label", "viewer"),

		route(put, user, ManageScope, smallBody, s.putSeller, "label"),
		route(remove, user, ManageScope, smallBody, s.eraseSeller, "label"),
		route(put, user+"/tracking", ManageScope, smallBody, s.leaseTracking, "label"),
		route(remove, user+"/tracking", ManageScope, smallBody, s.releaseTracking, "label"),
		route(put, item+"/anonymous", ManageScope, smallBody, s.leaseAnonymous, "label"),
		route(remove, item+"/anonymous", ManageScope, smallBody, s.releaseAnonymous),
		route(post, pool, ManageScope, largeBody, s.addToPool),
		route(get, pool, ManageScope, 0, s.servePool, "state", "after", "limit"),
		route(remove, pool+"/{number}", ManageScope, 0, s.removeFromPool),

		route(get, user+"/calls", ManageScope, 0, s.serveCalls, "from", "to"),
		route(get, "/v1/phones/audit", ManageScope, 0, s.serveAudit, "user", "seller", "viewer", "since", "until", "cursor", "limit"),
		route(remove, "/v1/phones/cache/users/{user}", ManageScope, 0, s.dropSeller),
		route(remove, "/v1/phones/cache/items/{item}", ManageScope, 0, s.dropItem),
		route(get, snapshotRoute, ManageScope, 0, s.serveSnapshot),
		route(get, backupRoute, ManageScope, 0, s.serveBackup),
		route(post, importRoute, ManageScope, largeBody, s.serveImport),
	}
}

// A request is one to a route that is not busy enough to mind garbage. Its
// methods keep the first problem, for err to return.
type request struct {
	object // the body
	ctx    *fasthttp.RequestCtx
	policy *policy
	query  map[string]string
}

// handle refuses a parameter that is not listed. A misspelt label would otherwise
// erase a whole seller.
func (s *Service) handle(serve func(*request) error, parameters []string) func(*fasthttp.RequestCtx) error {
	return func(ctx *fasthttp.RequestCtx) error {
		r := &request{new(document).parse(ctx.PostBody()), ctx, s.policy.Load(), map[string]string{}}
		for name, value := range new(httpd.Query).All(ctx) {
			if !slices.Contains(parameters, string(name)) {
				r.fail(unknownName(name, "parameter", parameters))
			}
			r.query[string(name)] = string(value)
		}
		if err := r.err(); err != nil {
			return err
		}
		forbidCaching(ctx)
		return asProblem(serve(r))
	}
}

var headerCacheControl, noStore = []byte("Cache-Control"), []byte("no-store")

func forbidCaching(ctx *fasthttp.RequestCtx) {
	ctx.Response.Header.SetCanonical(headerCacheControl, noStore)
}

func unavailable(detail string) *access.Problem {
	return &access.Problem{Status: http.StatusServiceUnavailable, Detail: detail, RetryAfter: time.Second}
}

var refusalStatus = map[store.RefusalKind]int{
	store.Invalid: http.StatusBadRequest, store.Missing: http.StatusNotFound, store.Conflict: http.StatusConflict,
}

func asProblem(err error) error {
	if refusal, ok := errors.AsType[*store.Refusal](err); ok {
		return &access.Problem{Status: refusalStatus[refusal.Kind], Field: refusal.Field, Detail: refusal.Reason}
	}
	if errors.Is(err, store.ErrUnwritable) {
		return unavailable("the store cannot be written; the log says why")
	}
	if errors.Is(err, store.ErrUnavailable) || errors.Is(err, postgres.ErrUnavailable) {
		return unavailable("the database does not answer in time; a write may have been made, and is safe to repeat")
	}
	return err
}

func (r *request) checkID(name, text string) string {
	if !lookup.IsID([]byte(text)) {
		r.fail(access.BadField(name, "%v", lookup.ErrBadID))
	}
	return text
}

func (r *request) path(name string) string { return string(httpd.AppendParam(nil, r.ctx, name)) }

func (r *request) pathID(name string) string { return r.checkID(name, r.path(name)) }

func (r *request) queryID(name string) string {
	if r.query[name] == "" {
		return ""
	}
	return r.checkID(name, r.query[name])
}

// label may stand in the body or in the query.
func (r *request) label() string {
	inBody, inQuery := string(r.optionalID("label")), r.queryID("label")
	if inBody == "" {
		return inQuery
	}
	if inQuery != "" && inQuery != inBody {
		r.fail(access.BadField("label", "differs between the query and the body"))
	}
	return inBody
}

func (r *request) limit() int {
	if r.query["limit"] == "" {
		return usualLimit
	}
	limit, err := strconv.Atoi(r.query["limit"])
	if err != nil || limit < 1 || limit > maxLimit {
		r.fail(errLimit)
	}
	return limit
}

// needStore refuses a write of a kind of number that is not ours to keep.
func (r *request) needStore(kind lookup.Kind) { r.fail(r.policy.storeProblem(kind)) }

// do runs a write that has no reply, unless the request has a problem.
func (r *request) do(write func() error) error {
	if err := r.err(); err != nil {
		return err
	}
	r.ctx.SetStatusCode(http.StatusNoContent)
	return write()
}

// reply sends what a read has found, unless the request has a problem.
func reply[T any](r *request, read func(context.Context) (T, error)) error {
	if err := r.err(); err != nil {
		return err
	}
	found, err := read(context.Background())
	if err != nil {
		return err
	}
	return httpd.ReplyJSON(r.ctx, found)
}

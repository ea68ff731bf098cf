package collector

import (
	"bytes"
	"encoding/base64"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
	"github.com/evenkeel-go/evenkeel/internal/journal"
)

// An api is one of the ways to send events.
type api struct {
	source event.Source
	// read finds the events of a call: it sets the request's Body and Layout.
	read  func(c *call) error
	reply func(ctx *fasthttp.RequestCtx)
}

// A call is a request on its way to the spool.
type call struct {
	event.Request
	ctx    *fasthttp.RequestCtx
	policy *policy
	query  []byte
	*scratch
}

// scratch is a call's memory, which it gives back before it waits for the disk.
type scratch struct {
	call                 call
	key, text, stored    []byte
	networkUser, decoded []byte
}

// maxKeptScratch is well above a tracker's usual batch.
const maxKeptScratch = 1 << 20

// collect answers once the events are on disk. It allocates nothing.
func (s *Service) collect(a api) func(*fasthttp.RequestCtx) error {
	return func(ctx *fasthttp.RequestCtx) error {
		seq, events, err := s.take(ctx, &a)
		if err != nil {
			return err
		}
		if err := s.spool.Wait(seq); err != nil {
			return unavailable(err)
		}
		s.accepted[a.source].Add(uint64(events))
		a.reply(ctx)
		httpd.GiveWay(ctx)
		return nil
	}
}

// take checks a request and appends it to the spool. Its seq is 0 if there was nothing to append.
func (s *Service) take(ctx *fasthttp.RequestCtx, a *api) (seq uint64, events int, err error) {
	if err := s.spool.Err(); err != nil {
		return 0, 0, unavailable(err)
	}
	c := s.begin(ctx, a.source)
	defer s.end(c)
	if !c.policy.allowsPage(ctx.Request.Header.PeekCanonical(headerOrigin), c.Referer) {
		return 0, 0, errOrigin
	}

	zipped, err := isGzip(c.Body, ctx.Request.Header.PeekCanonical(headerEncoding))
	if zipped {
		inflater := <-s.inflaters
		defer func() { s.inflaters <- inflater }()
		c.Body, err = inflater.inflate(c.Body, c.policy.maxBody())
	}
	if err == nil {
		err = c.check(a)
	}
	if err != nil || c.Count == 0 || ctx.IsHead() {
		return 0, 0, err
	}

	c.Identify()
	c.stored = c.AppendBinary(c.stored[:0])
	if seq, err = s.spool.Append(c.stored); err != nil {
		return 0, 0, unavailable(err)
	}
	return seq, c.Count, nil
}

// Names as bytes in canonical form, which fasthttp need not copy or normalise.
var (
	headerOrigin        = []byte("Origin")
	headerReferer       = []byte("Referer")
	headerEncoding      = []byte("Content-Encoding")
	headerAuthorization = []byte("Authorization")
	headerWriteKey      = []byte("X-Write-Key")
	headerCacheControl  = []byte("Cache-Control")
)

func (s *Service) begin(ctx *fasthttp.RequestCtx, source event.Source) *call {
	memory, header := s.scratch.Get().(*scratch), &ctx.Request.Header
	c := &memory.call
	c.ctx, c.policy, c.scratch = ctx, s.policy.Load(), memory

	target, _, _ := bytes.Cut(header.RequestURI(), []byte("#"))
	_, c.query, _ = bytes.Cut(target, []byte("?"))
	c.Source, c.Body = source, ctx.Request.Body()
	c.UserAgent, c.Referer = header.UserAgent(), header.PeekCanonical(headerReferer)
	var peer netip.Addr
	if tcp, ok := ctx.RemoteAddr().(*net.TCPAddr); ok {
		peer = tcp.AddrPort().Addr()
	}
	c.IP = c.policy.kept(c.policy.TrustedProxies.Client(peer, header.PeekAll))
	return c
}

func (s *Service) end(c *call) {
	memory := c.scratch
	if *c = (call{}); cap(memory.stored) <= maxKeptScratch && cap(memory.key) <= maxKeptScratch {
		s.scratch.Put(memory)
	}
}

// check refuses what can never be read, and a sender without a good key.
func (c *call) check(a *api) error {
	if err := a.read(c); err != nil {
		return err
	}
	if err := c.Check(); err != nil {
		return unreadable("%v", err)
	}
	c.key = c.appendKey(c.key[:0])
	c.WriteKey = c.key
	return c.policy.checkKey(c.key)
}

// appendKey looks in each place where some client puts its write key.
func (c *call) appendKey(dst []byte) []byte {
	header := &c.ctx.Request.Header
	if dst = append(dst, header.PeekCanonical(headerWriteKey)...); len(dst) > 0 {
		return dst
	}
	if dst = c.appendAuthorization(dst, header.PeekCanonical(headerAuthorization)); len(dst) > 0 {
		return dst
	}
	inQuery, inBody := bytes.Contains(c.query, []byte("write")), len(c.ctx.Request.Body()) > 0 || c.Layout != event.Params
	for _, name := range [...]string{"write_key", "writeKey"} {
		if len(dst) == 0 && inQuery {
			dst = event.AppendParam(dst, c.query, name)
		}
		if len(dst) == 0 && inBody {
			dst = c.AppendSent(dst, name)
		}
	}
	if len(dst) == 0 && c.Source == event.Snowplow && len(c.policy.keys) > 0 {
		dst = c.AppendSent(dst, "aid") // its trackers have no key, but an app ID
	}
	return dst
}

// appendAuthorization takes a bearer token only if it is a listed key. Any other may
// be a user's session, which must not end up among events.
func (c *call) appendAuthorization(dst, authorization []byte) []byte {
	switch scheme, credentials, _ := bytes.Cut(authorization, []byte(" ")); {
	case equalsAny(scheme, "Basic"):
		both, _ := base64.StdEncoding.AppendDecode(dst, credentials) // what is not base64 is no listed key
		user, _, _ := bytes.Cut(both, []byte(":"))
		return user
	case equalsAny(scheme, "Bearer") && c.policy.keys[string(credentials)]:
		return append(dst, credentials...)
	}
	return dst
}

// readJSON is the read of an API whose body is JSON whatever its label says.
func (c *call) readJSON(layout event.Layout) (err error) {
	c.Layout = layout
	c.Body, err = trimBody(c.Body)
	return err
}

func (c *call) readQuery() error {
	c.Layout, c.Body = event.Params, c.query
	return nil
}

var errEmpty = unreadable("there is no event: the body and the query are both empty")

// readAnything is the read of /v1/events.
func readAnything(c *call) error {
	contentType := c.ctx.Request.Header.ContentType()
	mediaType, _, _ := bytes.Cut(contentType, []byte(";"))
	mediaType = bytes.TrimSpace(mediaType)

	body, err := trimBody(c.Body)
	switch {
	case err != nil:
	case len(body) == 0 && len(c.query) == 0 && c.ctx.IsPost():
		err = errEmpty
	case len(body) == 0:
		err = c.readQuery()
	case equalsAny(mediaType, "multipart/form-data"):
		c.Body, err = fromMultipart(contentType, c.Body, c.policy.maxBody())
	default:
		c.Body = body
		c.Layout, err = layoutOf(mediaType, body)
	}
	return err
}

var (
	errFull = &access.Problem{
		Status: http.StatusServiceUnavailable, RetryAfter: 2 * time.Second,
		Detail: "the spool is full, or its disk is full or behind; send the events again later",
	}
	errBroken = &access.Problem{
		Status: http.StatusServiceUnavailable, RetryAfter: 10 * time.Second,
		Detail: "this server can no longer store events, and its log says why; send them again later",
	}
)

// unavailable does not repeat the cause, which names files.
func unavailable(cause error) error {
	if errors.Is(cause, journal.ErrFull) {
		return errFull
	}
	return errBroken
}

func replyNothing(ctx *fasthttp.RequestCtx) {
	forbidCaching(ctx)
	ctx.SetStatusCode(http.StatusNoContent)
}

// pixel is a GIF of one transparent dot.
var pixel = []byte("GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\x00\x00\x00!\xf9\x04\x01\x00\x00\x00\x00,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;")

func replyPixel(ctx *fasthttp.RequestCtx) {
	forbidCaching(ctx)
	ctx.SetContentType("image/gif")
	ctx.Response.SetBodyRaw(pixel)
}

// forbidCaching keeps a cache from answering an event that is like an earlier one.
func forbidCaching(ctx *fasthttp.RequestCtx) {
	ctx.Response.Header.SetCanonical(headerCacheControl, []byte("no-store"))
}

// replyWith is a 200, which is the only success that some clients know.
func replyWith(contentType, body string) func(*fasthttp.RequestCtx) {
	raw := []byte(body)
	return func(ctx *fasthttp.RequestCtx) {
		ctx.SetContentType(contentType)
		ctx.Response.SetBodyRaw(raw)
	}
}

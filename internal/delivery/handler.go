package delivery

import (
	_ "embed"
	"net/http"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
)

//go:embed openapi.json
var openAPI []byte

// OpenAPI describes the routes.
func (s *Service) OpenAPI() []byte { return openAPI }

// Routes lists what the service answers.
func (s *Service) Routes() []httpd.Route {
	const point = "/v1/delivery/points/{provider}/{id}"
	return []httpd.Route{
		{Method: http.MethodGet, Path: "/v1/delivery/quotes", Handle: s.handle(s.serveQuotes)},
		{Method: http.MethodGet, Path: "/v1/delivery/clusters", Handle: s.handle(serveClusters)},
		{Method: http.MethodPost, Path: "/v1/delivery/cheapest", Handle: s.handle(serveCheapest), MaxBody: maxBatchBytes},
		{Method: http.MethodGet, Path: point, Handle: s.handle(servePoint)},
		{Method: http.MethodGet, Path: point + "/explain", Handle: s.handle(serveExplanation), Scope: "delivery:manage"},
	}
}

// A scratch is the memory that one request works in.
type scratch struct {
	request
	query  httpd.Query
	batch  batch
	result tariff.Result
}

// handle gives a handler the current edition, and a scratch set to its defaults.
func (s *Service) handle(serve func(*fasthttp.RequestCtx, *edition, *scratch) error) func(*fasthttp.RequestCtx) error {
	return func(ctx *fasthttp.RequestCtx) error {
		e := s.current.Load()
		if e == nil {
			return errNoBook
		}
		sc := s.scratch.Get().(*scratch)
		sc.reset(e, ctx.Time())
		err := serve(ctx, e, sc)
		s.scratch.Put(sc)
		return err
	}
}

// readQuery passes over names that it does not know, such as a cache-buster's,
// and over empty values, which forms send.
func (sc *scratch) readQuery(ctx *fasthttp.RequestCtx, needed params) error {
	for name, text := range sc.query.All(ctx) {
		if len(text) == 0 {
			continue
		}
		if _, err := sc.set(name, text); err != nil {
			return err
		}
	}
	return sc.require(needed)
}

func (r *request) contentType() string {
	if r.options.GeoJSON {
		return "application/geo+json"
	}
	return httpd.JSON
}

// serveQuotes answers with the pickup points in view. It allocates nothing.
func (s *Service) serveQuotes(ctx *fasthttp.RequestCtx, e *edition, sc *scratch) error {
	if err := sc.readQuery(ctx, shipmentNeeds|bbox); err != nil {
		return err
	}
	e.book.Quote(&sc.shipment, &sc.view, sc.limit, &sc.result)
	if len(sc.result.Quotes) == 0 {
		s.empty.Add(1)
	}
	return httpd.Reply(ctx, sc.contentType(), func(dst []byte) []byte {
		return e.writer.AppendQuotes(dst, &sc.result, sc.options)
	})
}

func serveClusters(ctx *fasthttp.RequestCtx, e *edition, sc *scratch) error {
	if err := sc.readQuery(ctx, shipmentNeeds|bbox); err != nil {
		return err
	}
	e.book.Clusters(&sc.shipment, &sc.view, sc.zoom, &sc.result)
	return httpd.Reply(ctx, sc.contentType(), func(dst []byte) []byte {
		return e.writer.AppendClusters(dst, &sc.result, sc.options)
	})
}

func serveCheapest(ctx *fasthttp.RequestCtx, e *edition, sc *scratch) error {
	if err := sc.readQuery(ctx, 0); err != nil {
		return err
	}
	if err := sc.batch.parse(ctx.PostBody(), &sc.request); err != nil {
		return err
	}
	e.book.Cheapest(sc.batch.shipments, &sc.view, &sc.result)
	return httpd.Reply(ctx, httpd.JSON, func(dst []byte) []byte {
		return e.writer.AppendCheapest(dst, &sc.result, sc.batch.items)
	})
}

// servePoint answers with a point's details and, given a parcel, its offers.
func servePoint(ctx *fasthttp.RequestCtx, e *edition, sc *scratch) error {
	if err := sc.readQuery(ctx, 0); err != nil {
		return err
	}
	id, err := findPoint(ctx, e, sc.shipment.At, true)
	if err != nil {
		return err
	}
	var offers *tariff.Explanation
	if sc.given&ofShipment&^at != 0 {
		if err := sc.require(shipmentNeeds); err != nil {
			return err
		}
		offers = new(e.book.Explain(&sc.shipment, &sc.view, 0, id, &sc.result))
	}
	return httpd.Reply(ctx, httpd.JSON, func(dst []byte) []byte {
		return e.writer.AppendPoint(dst, id, offers, sc.options.DefaultSize)
	})
}

// serveExplanation takes the query string of the buyer's own request.
func serveExplanation(ctx *fasthttp.RequestCtx, e *edition, sc *scratch) error {
	if err := sc.readQuery(ctx, shipmentNeeds); err != nil {
		return err
	}
	id, err := findPoint(ctx, e, sc.shipment.At, false)
	if err != nil {
		return err
	}
	if sc.given&bbox == 0 {
		sc.limit = 0
	}
	explanation := e.book.Explain(&sc.shipment, &sc.view, sc.limit, id, &sc.result)
	return httpd.Reply(ctx, httpd.JSON, func(dst []byte) []byte {
		return e.writer.AppendExplanation(dst, id, &explanation, sc.options.DefaultSize)
	})
}

func findPoint(ctx *fasthttp.RequestCtx, e *edition, when tariff.Instant, mustBeActive bool) (tariff.PointID, error) {
	provider, name := string(httpd.AppendParam(nil, ctx, "provider")), string(httpd.AppendParam(nil, ctx, "id"))
	id, active, ok := e.book.Find(provider, name, when)
	if !ok || mustBeActive && !active {
		return 0, access.NotFound("provider %.80q has no active point %.80q; take both from a quote", provider, name)
	}
	return id, nil
}

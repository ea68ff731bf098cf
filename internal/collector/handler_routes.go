package collector

import (
	_ "embed"
	"net/http"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
)

//go:embed openapi.json
var openAPI []byte

// OpenAPI describes the routes, but for Snowplow's extra paths.
func (*Service) OpenAPI() []byte { return openAPI }

// Routes returns the service's routes.
func (s *Service) Routes() []httpd.Route { return s.routes(&s.policy.Load().Config) }

func (s *Service) routes(cfg *Config) (routes []httpd.Route) {
	const get, post = http.MethodGet, http.MethodPost
	origins := func(origin []byte) bool { return s.policy.Load().allowsOrigin(origin) }
	reword := forTrackers
	add := func(method string, handle func(*fasthttp.RequestCtx) error, paths ...string) {
		for _, path := range paths {
			// The more requests wait for one sync, the less each costs, and the spool says when there are too many.
			route := httpd.Route{Method: method, Path: path, Unlimited: true, Origins: origins, Reword: reword, Handle: handle}
			if method == post {
				route.MaxBody = cfg.maxBody()
			}
			routes = append(routes, route)
		}
	}

	for _, method := range []string{get, post} {
		add(method, s.collect(api{event.Events, readAnything, replyNothing}), "/v1/events")
		add(method, s.collect(api{event.Events, readAnything, replyPixel}), "/v1/events.gif")
	}

	add(get, s.collect(snowplowPixel), append([]string{event.SnowplowPixelPath, "/ice.png", event.SnowplowPostPath}, cfg.Snowplow.Paths...)...)
	add(post, s.collect(snowplowPost), append([]string{event.SnowplowPostPath}, cfg.Snowplow.Paths...)...)

	reword = forSegment
	add(post, s.collect(segmentBatch), "/v1/batch", "/v1/b", "/v1/import", "/beacon/v1/batch")
	for _, name := range segmentCalls {
		add(post, s.collect(segmentCall(name)), "/v1/"+name, "/v1/"+name[:1])
		add(get, s.collect(segmentPixel(name)), "/v1/pixel/"+name)
	}
	add(get, s.serveSegmentSettings, "/v1/projects/{key}/settings")
	add(get, s.serveRudderSettings, "/sourceConfig", "/sourceConfig/")
	return routes
}

// forTrackers refuses a body that is too large for good. Snowplow's trackers take a
// 413 as a reason to send it again, at once and for ever.
func forTrackers(p access.Problem) access.Problem {
	if p.Status == http.StatusRequestEntityTooLarge {
		p.Status, p.Field = http.StatusBadRequest, "body"
	}
	return p
}

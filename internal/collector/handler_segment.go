package collector

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
)

// segmentCalls are the types of event. Each has a path, and a short one of its first letter.
var segmentCalls = []string{"track", "identify", "page", "screen", "group", "alias"}

var (
	replySuccess = replyWith(httpd.JSON, `{"success":true}`)
	segmentBatch = api{event.Segment, func(c *call) error { return c.readJSON(event.SegmentBatch) }, replySuccess}
)

func segmentCall(name string) api {
	callType := []byte(name)
	return api{event.Segment, func(c *call) error {
		c.Call = callType
		return c.readJSON(event.Object)
	}, replySuccess}
}

// segmentPixel takes an event as JSON in base64, in the parameter data, or else as the query itself.
func segmentPixel(name string) api {
	callType := []byte(name)
	return api{event.Segment, func(c *call) (err error) {
		c.Call, c.text = callType, event.AppendParam(c.text[:0], c.query, "data")
		if len(c.text) == 0 {
			return c.readQuery()
		}
		for i, b := range c.text { // either alphabet, and a + that was taken for a space
			if at := strings.IndexByte("-_ ", b); at >= 0 {
				c.text[i] = "+/+"[at]
			}
		}
		if c.decoded, err = base64.RawStdEncoding.AppendDecode(c.decoded[:0], bytes.TrimRight(c.text, "=")); err != nil {
			return access.BadField("data", "is not base64")
		}
		c.Body = c.decoded
		return c.readJSON(event.Object)
	}, replyPixel}
}

// forSegment adds the members without which the Python clients take a refusal for a
// fault of their own, and try again.
func forSegment(p access.Problem) access.Problem {
	p = forTrackers(p)
	p.Code = strings.ToLower(strings.ReplaceAll(http.StatusText(p.Status), " ", "_"))
	return p
}

// serveSegmentSettings tells analytics.js to send to its apiHost, and to load nothing else.
func (s *Service) serveSegmentSettings(ctx *fasthttp.RequestCtx) error {
	key := httpd.AppendParam(nil, ctx, "key")
	if err := s.policy.Load().checkKey(key); err != nil {
		return err
	}
	type object = map[string]any
	return httpd.ReplyJSON(ctx, object{
		"integrations": object{"Segment.io": object{"apiKey": string(key)}},
		"metrics":      object{"sampleRate": 0},
	})
}

// serveRudderSettings tells RudderStack's browser client that it has no destination of its own.
func (s *Service) serveRudderSettings(ctx *fasthttp.RequestCtx) error {
	c := s.begin(ctx, event.Segment)
	defer s.end(c)
	key := c.appendKey(nil)
	if err := c.policy.checkKey(key); err != nil {
		return err
	}
	type object = map[string]any
	return httpd.ReplyJSON(ctx, object{"source": object{
		"id": string(key), "name": "evenkeel", "writeKey": string(key), "workspaceId": "evenkeel",
		"enabled": true, "config": object{}, "destinations": []any{},
	}})
}

package phones

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
	"github.com/evenkeel-go/evenkeel/internal/phones/store"
	"github.com/evenkeel-go/evenkeel/internal/phones/twilio"
)

const (
	voiceRoute   = "/v1/phones/twilio/voice"
	dialledRoute = "/v1/phones/twilio/dialled"
)

// publicURL takes the setting with or without the webhook's own path.
func (c *TwilioConfig) publicURL(route string) string {
	return strings.TrimSuffix(strings.TrimSuffix(string(c.PublicURL), "/"), voiceRoute) + route
}

var errSignature = &access.Problem{
	Status: http.StatusForbidden,
	Detail: "X-Twilio-Signature is wrong; check phones.twilio.auth_token, and that public_url is what Twilio calls",
}

// A webhook is a request that Twilio has signed.
type webhook struct {
	*policy
	form, query url.Values
}

// handleTwilio checks the signature against the configured URL, and never against
// the Host header, which is the caller's to choose.
func (s *Service) handleTwilio(serve func(webhook) (twilio.Response, error)) func(*fasthttp.RequestCtx) error {
	return func(ctx *fasthttp.RequestCtx) error {
		p := s.policy.Load()
		if p.Twilio == nil {
			return access.NotFound("Twilio's webhooks are off; set phones.twilio")
		}
		target, query := p.Twilio.publicURL(string(ctx.Path())), string(ctx.URI().QueryString())
		if query != "" {
			target += "?" + query
		}
		form, err := url.ParseQuery(string(ctx.PostBody()))
		if err != nil || !twilio.Verify(p.Twilio.AuthToken.Reveal(), target, form, string(ctx.Request.Header.Peek("X-Twilio-Signature"))) {
			return errSignature
		}
		parameters, _ := url.ParseQuery(query) // those that are ours are well formed
		response, err := serve(webhook{p, form, parameters})
		if err != nil {
			return asProblem(err)
		}
		forbidCaching(ctx)
		return httpd.Reply(ctx, "text/xml; charset=utf-8", response.Append)
	}
}

func (w webhook) number(field string) number.Number {
	n, _ := number.FromE164(w.form.Get(field))
	return n
}

// serveVoice tells Twilio what to do with an incoming call.
func (s *Service) serveVoice(w webhook) (twilio.Response, error) {
	lease, to, err := s.forward(w.policy, w.number("To"), "twilio")
	if isNotForwarded(err) {
		return twilio.Response{Reject: &struct{}{}}, nil
	} else if err != nil {
		return twilio.Response{}, err
	}
	// The time says whose call it was, should the lease end before the call does.
	began := min(s.store.Clock.Now(), lease.Until)
	response := twilio.Response{Dial: &twilio.Dial{Number: to.E164(), Action: w.Twilio.publicURL(dialledRoute) + "?at=" + strconv.FormatInt(int64(began), 10)}}
	if lease.Record {
		response.Say, response.Dial.Record = w.Twilio.RecordingNotice, twilio.RecordFromAnswer
	}
	return response, nil
}

var dialStatuses = []string{"completed", "answered", "busy", "no-answer", "failed", "canceled"}

// serveDialled keeps how a call ended.
func (s *Service) serveDialled(w webhook) (twilio.Response, error) {
	call := store.Call{ID: w.form.Get("CallSid"), From: w.number("From"), To: w.number("To"), Status: w.form.Get("DialCallStatus"), Recording: w.form.Get("RecordingUrl")}
	if !lookup.IsID([]byte(call.ID)) {
		return twilio.Response{}, access.BadField("CallSid", "%v", lookup.ErrBadID)
	}
	if !slices.Contains(dialStatuses, call.Status) {
		call.Status = "failed"
	}
	if len(call.Recording) > 1<<10 {
		call.Recording = ""
	}
	seconds, _ := strconv.ParseUint(w.form.Get("DialCallDuration"), 10, 24) // none, for a call that was not answered
	at, err := strconv.ParseInt(w.query.Get("at"), 10, 64)
	if call.Seconds, call.At = int(seconds), store.Millis(at); err != nil {
		call.At = s.store.Clock.Now()
	}
	_, err = s.store.AddCall(call)
	return twilio.Response{Hangup: &struct{}{}}, err
}

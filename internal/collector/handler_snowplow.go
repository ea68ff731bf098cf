package collector

import (
	"bytes"
	"net/netip"

	"github.com/evenkeel-go/evenkeel/internal/collector/event"
)

var (
	snowplowPixel = api{event.Snowplow, readSnowplow, replyPixel}
	snowplowPost  = api{event.Snowplow, readSnowplow, replyWith("text/plain", "ok")}

	headerAnonymous = []byte("Sp-Anonymous")
	headerProto     = []byte("X-Forwarded-Proto")
	headerSetCookie = []byte("Set-Cookie")
)

func readSnowplow(c *call) error {
	header := &c.ctx.Request.Header
	c.Host = header.Host()
	if colon := bytes.LastIndexByte(c.Host, ':'); colon > bytes.LastIndexByte(c.Host, ']') {
		c.Host = c.Host[:colon]
	}
	if c.policy.Snowplow.Anonymous || len(header.PeekCanonical(headerAnonymous)) > 0 {
		c.IP = netip.Addr{}
	} else {
		c.identifyNetworkUser()
	}
	if c.ctx.IsPost() {
		return c.readJSON(event.SnowplowPayload)
	}
	return c.readQuery()
}

// identifyNetworkUser takes the ID in the query or the cookie, or draws one, and renews the cookie.
func (c *call) identifyNetworkUser() {
	c.text = event.AppendParam(c.text[:0], c.query, "nuid")
	id, ok := event.ParseID(c.text)
	if !ok {
		id, ok = event.ParseID(c.ctx.Request.Header.Cookie(c.policy.cookieName))
	}
	if !ok {
		id = event.RandomID()
	}
	c.networkUser = id.AppendTo(c.networkUser[:0])
	c.NetworkUserID = c.networkUser

	attributes := c.policy.plainCookie
	if c.cameByHTTPS() {
		attributes = c.policy.secureCookie
	}
	c.text = append(append(c.text[:0], c.policy.cookieName...), '=')
	c.text = append(append(c.text, c.networkUser...), attributes...)
	c.ctx.Response.Header.SetCanonical(headerSetCookie, c.text)
}

// cameByHTTPS may take anyone's word, since the answer affects only the sender's own
// cookie. A page on HTTPS can call nothing else.
func (c *call) cameByHTTPS() bool {
	header, https := &c.ctx.Request.Header, []byte("https")
	return bytes.HasPrefix(header.PeekCanonical(headerProto), https) ||
		bytes.HasPrefix(header.PeekCanonical(headerOrigin), https) || bytes.HasPrefix(c.Referer, https)
}

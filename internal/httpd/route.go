package httpd

import (
	"bytes"
	"encoding/hex"
	"net/http"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
)

// A Route is one method on one path.
type Route struct {
	// Method is in capitals. GET also answers HEAD.
	Method string

	// Path is such as /v1/delivery/points/{provider}/{id}. It is matched on the
	// path as sent, so a parameter may hold %2F or be "..", but is never empty.
	// Where two paths match, the first to have a fixed segment wins.
	Path string

	// Scope is what a token must hold. With none, the route is public.
	Scope string

	// MaxBody is in bytes. With 0, a request may have no body.
	MaxBody int

	// Unlimited is for a route that refuses overload by itself, and gets no limiter.
	Unlimited bool

	// Origins, if set, takes the place of cors.origins for the route's path. A page
	// of an origin that it allows may send cookies, and any header.
	Origins func(origin []byte) bool

	// Reword, if set, adapts each refusal to what the route's clients understand.
	Reword func(access.Problem) access.Problem

	// Handle answers, usually by [Reply]. A *access.Problem that it returns is
	// sent as it is; any other error, or a panic, is logged and sent as a 500.
	// It must not use ctx as a context.Context, nor keep anything of it.
	Handle func(ctx *fasthttp.RequestCtx) error
}

// Static is a public route that always answers with body, which must not change.
func Static(path, contentType string, body []byte) Route {
	return Route{Method: http.MethodGet, Path: path, Handle: func(ctx *fasthttp.RequestCtx) error {
		ctx.SetContentType(contentType)
		ctx.Response.SetBodyRaw(body)
		return nil
	}}
}

type (
	patternKey struct{}
	tokenKey   struct{}
)

// Token returns the token that was admitted. It panics if the route is public.
func Token(ctx *fasthttp.RequestCtx) *access.Token { return ctx.UserValue(tokenKey{}).(*access.Token) }

// AppendParam appends the decoded path parameter of that name. It panics if the
// route has none.
func AppendParam(dst []byte, ctx *fasthttp.RequestCtx, name string) []byte {
	if p, ok := ctx.UserValue(patternKey{}).(*pattern); ok {
		rest := rawPath(&ctx.Request.Header)
		for _, segment := range *p {
			var text []byte
			if text, rest = nextSegment(rest); segment.isParam && segment.text == name {
				return appendUnescaped(dst, text)
			}
		}
	}
	panic("httpd: the route has no parameter {" + name + "}")
}

// appendUnescaped keeps a "%" that starts no escape, and keeps "+", which is a
// space only in a query.
func appendUnescaped(dst, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) {
			if decoded, err := hex.AppendDecode(dst, text[i+1:i+3]); err == nil {
				dst = decoded
				i += 2
				continue
			}
		}
		dst = append(dst, text[i])
	}
	return dst
}

// rawPath returns the path as it was sent, even within the whole URL that a
// client sends to a proxy.
func rawPath(header *fasthttp.RequestHeader) []byte {
	target, _, _ := bytes.Cut(header.RequestURI(), []byte("?"))
	if len(target) > 0 && target[0] != '/' {
		_, authority, _ := bytes.Cut(target, []byte("://"))
		if i := bytes.IndexByte(authority, '/'); i >= 0 {
			return authority[i:]
		}
	}
	return target
}

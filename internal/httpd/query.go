package httpd

import (
	"bytes"
	"iter"

	"github.com/valyala/fasthttp"
)

// A Query reads query strings where they lie. fasthttp's QueryArgs first parses
// the whole URI and copies every name and value.
// The zero Query is ready; reuse one to avoid allocating.
type Query struct{ decoded []byte }

// All yields the request's parameters in order, decoded. A stray % stands for
// itself. The bytes last until the request ends, or All is called again.
func (q *Query) All(ctx *fasthttp.RequestCtx) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		rest, escaped := q.start(ctx.Request.Header.RequestURI())
		for len(rest) > 0 {
			var pair []byte
			pair, rest = cut(rest, '&')
			name, value := cut(pair, '=')
			if escaped {
				name, value = q.decode(name), q.decode(value)
			}
			if len(pair) > 0 && !yield(name, value) {
				return
			}
		}
	}
}

func (q *Query) start(uri []byte) (query []byte, escaped bool) {
	q.decoded = q.decoded[:0]
	uri, _ = cut(uri, '#')
	_, query = cut(uri, '?')
	return query, bytes.IndexByte(query, '%') >= 0 || bytes.IndexByte(query, '+') >= 0
}

func cut(text []byte, at byte) (before, after []byte) {
	if i := bytes.IndexByte(text, at); i >= 0 {
		return text[:i], text[i+1:]
	}
	return text, nil
}

func (q *Query) decode(text []byte) []byte {
	start := len(q.decoded)
	for more := true; more; {
		var word []byte
		word, text, more = bytes.Cut(text, []byte("+"))
		if q.decoded = appendUnescaped(q.decoded, word); more {
			q.decoded = append(q.decoded, ' ')
		}
	}
	return q.decoded[start:len(q.decoded):len(q.decoded)]
}

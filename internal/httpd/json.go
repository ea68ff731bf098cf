package httpd

import (
	"encoding/json"
	"unicode/utf8"

	"github.com/valyala/fasthttp"
)

// JSON is the content type of most replies.
const JSON = "application/json"

// ReplyJSON answers with v, for a route that is not busy enough to mind garbage.
func ReplyJSON(ctx *fasthttp.RequestCtx, v any) error {
	body, err := json.Marshal(v)
	ctx.Response.SetBodyRaw(body)
	ctx.SetContentType(JSON)
	return err
}

// AppendJSONString quotes text. It escapes what encoding/json does, so that a
// reply can stand in a page.
func AppendJSONString[T string | []byte](dst []byte, text T) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for i := 0; i < len(text); {
		r, size := rune(text[i]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(string(text[i:min(i+utf8.UTFMax, len(text))]))
		}
		switch i += size; {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r < ' ' || r == '<' || r == '>' || r == '&' || r == '\u2028' || r == '\u2029':
			dst = append(dst, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}

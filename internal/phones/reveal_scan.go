package phones

import "github.com/evenkeel-go/evenkeel/internal/phones/lookup"

// scan reads a reveal as programs write one: sound, in ASCII, and with no escape.
// That takes a fifth of the time of building a document. It reports false for any
// other body, which [scratch.read] then reads, or says what is wrong with.
func (sc *scratch) scan(body []byte, anonymous categories) bool {
	in := scanner{text: body}
	sc.viewer, sc.Items = nil, sc.Items[:0]
	for more := in.take('{'); more; more = in.takeCommaOr('}') {
		switch {
		case sc.viewer == nil && in.takeName(`"viewer"`):
			sc.viewer = in.id()
		case len(sc.Items) == 0 && in.takeName(`"items"`):
			sc.scanItems(&in, anonymous)
		default:
			return false
		}
	}
	in.skipSpace()
	return sc.viewer != nil && len(sc.Items) > 0 && in.at == len(body) && !in.failed
}

func (sc *scratch) scanItems(in *scanner, anonymous categories) {
	in.failed = in.failed || !in.take(':') || !in.take('[')
	for more := true; more; more = in.takeCommaOr(']') {
		sc.Items = append(sc.Items, lookup.Item{})
		in.item(&sc.Items[len(sc.Items)-1], anonymous)
		in.failed = in.failed || len(sc.Items) > maxItems
	}
}

// A scanner goes through JSON. It is checked once, at the end.
type scanner struct {
	text   []byte
	at     int
	failed bool
}

func (in *scanner) item(item *lookup.Item, anonymous categories) {
	var category []byte
	for more := in.take('{'); more; more = in.takeCommaOr('}') {
		switch {
		case item.ID == nil && in.takeName(`"item"`):
			item.ID = in.id()
		case item.User == nil && in.takeName(`"user"`):
			item.User = in.id()
		case category == nil && in.takeName(`"category"`):
			category = in.id()
		case item.Label == nil && in.takeName(`"label"`):
			item.Label = in.id()
		default:
			in.failed = true
		}
	}
	item.MayBeAnonymous = anonymous.has(category)
	in.failed = in.failed || item.ID == nil || item.User == nil || category == nil
}

func (in *scanner) skipSpace() {
	const spaces = 1<<' ' | 1<<'\t' | 1<<'\n' | 1<<'\r'
	for in.at < len(in.text) && in.text[in.at] <= ' ' && uint64(spaces)>>in.text[in.at]&1 != 0 {
		in.at++
	}
}

// take passes c, and the space on either side, if it comes next.
func (in *scanner) take(c byte) bool {
	if in.skipSpace(); in.at == len(in.text) || in.text[in.at] != c {
		return false
	}
	in.at++
	in.skipSpace()
	return true
}

// takeCommaOr reports whether a list goes on.
func (in *scanner) takeCommaOr(end byte) bool {
	if in.take(',') {
		return !in.failed
	}
	if in.at < len(in.text) && in.text[in.at] == end {
		in.at++
	} else {
		in.failed = true
	}
	return false
}

// takeName passes a quoted name. It is small enough to inline, and so compares constants.
func (in *scanner) takeName(quoted string) bool {
	rest := in.text[in.at:]
	if len(rest) < len(quoted) || string(rest[:len(quoted)]) != quoted {
		return false
	}
	in.at += len(quoted)
	return true
}

// id reads the colon after a name, and then a plain string or a whole number.
func (in *scanner) id() (id []byte) {
	hasColon := in.take(':')
	rest, n := in.text[in.at:], 0
	if len(rest) > 0 && rest[0] == '"' {
		for n = 1; n < len(rest) && isPlain[rest[n]]; {
			n++
		}
		if n < len(rest) && rest[n] == '"' {
			id, n = rest[1:n], n+1
		}
	} else {
		for n < len(rest) && rest[n]-'0' < 10 {
			n++
		}
		id = rest[:n]
	}
	in.at += n
	in.failed = in.failed || !hasColon || len(id) == 0 || len(id) > lookup.MaxID
	return id
}

var isPlain = func() (plain [256]bool) {
	for c := ' '; c < 0x7f; c++ {
		plain[c] = c != '"' && c != '\\'
	}
	return plain
}()

package phones

import (
	"encoding/binary"
	"math/bits"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
)

// scan reads a reveal as programs write one: sound, in ASCII, and with no escape.
// It reports false for any other body, which [scratch.read] then reads as a
// document, or says what is wrong with.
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
	if in.compactItem(item, anonymous) {
		return
	}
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

// compactItem reads, in fewer steps, an item that is written as the manual writes it.
func (in *scanner) compactItem(item *lookup.Item, anonymous categories) bool {
	var id, user, category []byte
	rest, ok := cutPrefix(in.text[in.at:], `{"item":"`)
	if ok {
		id, rest = cutPlain(rest)
		rest, ok = cutPrefix(rest, `","user":"`)
	}
	if ok {
		user, rest = cutPlain(rest)
		rest, ok = cutPrefix(rest, `","category":"`)
	}
	if ok {
		category, rest = cutPlain(rest)
		rest, ok = cutPrefix(rest, `"}`)
	}
	if ok = ok && fits(id) && fits(user) && fits(category); ok {
		item.ID, item.User, item.MayBeAnonymous, in.at = id, user, anonymous.has(category), len(in.text)-len(rest)
	}
	return ok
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

func (in *scanner) takeName(quoted string) bool {
	_, ok := cutPrefix(in.text[in.at:], quoted)
	if ok {
		in.at += len(quoted)
	}
	return ok
}

// id reads the colon after a name, and then a plain string or a whole number.
func (in *scanner) id() (id []byte) {
	ok := in.take(':')
	rest, quoted := cutPrefix(in.text[in.at:], `"`)
	if quoted {
		id, rest = cutPlain(rest)
		rest, quoted = cutPrefix(rest, `"`)
		ok = ok && quoted
	} else {
		n := 0
		for n < len(rest) && rest[n]-'0' < 10 {
			n++
		}
		id, rest = rest[:n], rest[n:]
	}
	in.at, in.failed = len(in.text)-len(rest), in.failed || !ok || !fits(id)
	return id
}

func fits(id []byte) bool { return len(id) > 0 && len(id) <= lookup.MaxID }

// cutPrefix is small enough to inline, and so compares with a constant.
func cutPrefix(text []byte, prefix string) (rest []byte, ok bool) {
	if len(text) < len(prefix) || string(text[:len(prefix)]) != prefix {
		return text, false
	}
	return text[len(prefix):], true
}

// cutPlain parts text before its first quote, backslash, or byte that is not
// printable ASCII. It looks at eight at once, so that no branch depends on an ID's length.
func cutPlain(text []byte) (plain, rest []byte) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	n := 0
	for ; len(text)-n >= 8; n += 8 {
		// A byte's high bit is set if it is such a one. A borrow spoils only later bytes.
		w := binary.LittleEndian.Uint64(text[n:])
		if found := (w | (w + ones) | (w - ' '*ones) | ((w ^ '"'*ones) - ones) | ((w ^ '\\'*ones) - ones)) & highs; found != 0 {
			n += bits.TrailingZeros64(found) / 8
			return text[:n], text[n:]
		}
	}
	for n < len(text) && ' ' <= text[n] && text[n] < 0x7f && text[n] != '"' && text[n] != '\\' {
		n++
	}
	return text[:n], text[n:]
}

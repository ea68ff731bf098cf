// Package reply writes the delivery service's answers as JSON.
//
// Those that a map asks for as it moves are appended piece by piece, mostly from
// fragments rendered once for each book. The rest go through encoding/json.
package reply

import (
	"strconv"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
)

// A Writer writes the replies of one book. It is safe for concurrent use.
type Writer struct {
	book *tariff.Book
	head string // {"book":"…","currency":"…"

	// points holds "17","lat":…,"lon":… for each point, in the book's order, so
	// that the points of one view are adjacent. Fetching them is most of the
	// cost of a reply, so they hold nothing that points have in common.
	points  []byte
	offsets []uint32 // by PointID, and one more
	tariffs []tariffNames
}

type tariffNames struct {
	provider string // "provider":"…"
	tariff   string // ,"tariff":"…"
	quote    string // ,{"provider":"…","id":
}

// Options are the choices that a request makes about its reply.
type Options struct {
	Details bool // add each point's name, address and other columns
	GeoJSON bool
	// DefaultSize is the size that was assumed, if the request gave none.
	DefaultSize string
}

// NewWriter renders a book's fragments.
func NewWriter(book *tariff.Book) *Writer {
	w := &Writer{book: book, offsets: make([]uint32, 1, book.Len()+1)}
	w.head = string(appendText(appendText(nil, `{"book":`, book.ID()), `,"currency":`, book.Currency().Code))
	for id := range tariff.PointID(book.Len()) {
		p := book.Point(id)
		w.points = appendPosition(appendText(w.points, "", p.ID), p.Position)
		w.offsets = append(w.offsets, uint32(len(w.points)))
	}
	for id := range tariff.PlanID(book.Tariffs()) {
		provider, name := book.TariffName(id)
		names := tariffNames{provider: string(appendText(nil, `"provider":`, provider)), tariff: string(appendText(nil, `,"tariff":`, name))}
		names.quote = ",{" + names.provider + `,"id":`
		w.tariffs = append(w.tariffs, names)
	}
	return w
}

func (w *Writer) fragment(id tariff.PointID) []byte { return w.points[w.offsets[id]:w.offsets[id+1]] }

func (w *Writer) appendHead(dst []byte, defaultSize string) []byte {
	return appendIfSet(append(dst, w.head...), `,"default_size_cm":`, defaultSize)
}

func appendPosition(dst []byte, p tariff.Position) []byte {
	return appendFloat(appendFloat(dst, `,"lat":`, p.Lat), `,"lon":`, p.Lon)
}

// appendOffer also closes the object.
func (w *Writer) appendOffer(dst []byte, o *tariff.Offer) []byte {
	dst = append(dst, w.tariffs[o.Tariff].tariff...)
	dst = appendInt(dst, `,"price_minor":`, o.Price)
	dst = appendInt(dst, `,"min_days":`, o.MinDays)
	dst = appendInt(dst, `,"max_days":`, o.MaxDays)
	return append(dst, '}')
}

// The functions below append a prefix, which is JSON already, and then a value.

func appendInt[T ~int | ~int64](dst []byte, prefix string, n T) []byte {
	return strconv.AppendInt(append(dst, prefix...), int64(n), 10)
}

func appendFloat(dst []byte, prefix string, f float64) []byte {
	return strconv.AppendFloat(append(dst, prefix...), f, 'f', -1, 64)
}

func appendIfSet(dst []byte, prefix, text string) []byte {
	if text == "" {
		return dst
	}
	return appendText(dst, prefix, text)
}

func appendText(dst []byte, prefix, text string) []byte {
	return httpd.AppendJSONString(append(dst, prefix...), text)
}

// separate puts a comma before every element but the first.
func separate(dst []byte, index int) []byte {
	if index == 0 {
		return dst
	}
	return append(dst, ',')
}

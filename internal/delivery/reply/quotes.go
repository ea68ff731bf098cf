package reply

import (
	"bytes"
	"strconv"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/prefetch"
)

// AppendQuotes appends the result of [tariff.Book.Quote].
func (w *Writer) AppendQuotes(dst []byte, r *tariff.Result, opts Options) []byte {
	w.announce(r)
	dst = w.appendHead(dst, opts.DefaultSize)
	dst = strconv.AppendBool(append(dst, `,"truncated":`...), r.Truncated)
	dst = append(dst, `,"dropoffs":[`...)
	for i, d := range r.Dropoffs {
		dst = w.appendDropoff(separate(dst, i), d, opts.Details)
	}
	if opts.GeoJSON {
		return w.appendFeatures(append(dst, ']'), r, opts.Details)
	}
	return w.appendList(append(dst, `],"quotes":`...), r, opts.Details)
}

func (w *Writer) appendList(dst []byte, r *tariff.Result, details bool) []byte {
	if len(r.Quotes) == 0 {
		return append(dst, "[]}"...)
	}
	// Many points share an offer. Its text is written once, and then copied
	// from where it stands in the reply.
	var written [64]struct{ offer, start, end int32 }
	first := len(dst)
	for _, q := range r.Quotes {
		offer := &r.Offers[q.Offer]
		dst = append(append(dst, w.tariffs[offer.Tariff].quote...), w.fragment(q.Point)...)
		if details {
			dst = appendDetails(dst, new(w.book.Point(q.Point)))
		}
		if at := &written[uint(q.Offer)%uint(len(written))]; at.offer == q.Offer && at.end > 0 {
			dst = append(dst, dst[at.start:at.end]...)
		} else {
			at.offer, at.start = q.Offer, int32(len(dst))
			dst = w.appendOffer(dst, offer)
			at.end = int32(len(dst))
		}
	}
	dst[first] = '[' // for the first comma
	return append(dst, "]}"...)
}

// announce has the fragments of a usual reply fetched all at once. More than
// that would push the first out of the cache before they are copied.
func (w *Writer) announce(r *tariff.Result) {
	for _, d := range r.Dropoffs {
		prefetch.Slice(w.fragment(d.Point))
	}
	for _, q := range r.Quotes[:min(len(r.Quotes), 1024)] {
		prefetch.Slice(w.fragment(q.Point))
	}
}

func (w *Writer) appendDropoff(dst []byte, d tariff.Dropoff, details bool) []byte {
	names := &w.tariffs[d.Tariff]
	dst = append(append(append(dst, '{'), names.provider...), names.tariff...)
	fragment := w.fragment(d.Point)
	position := bytes.Index(fragment, []byte(`,"lat":`)) // within a string, that quote would be escaped
	dst = appendInt(append(append(dst, `,"id":`...), fragment[:position]...), `,"distance_m":`, d.Metres)
	if details {
		dst = appendDetails(append(dst, fragment[position:]...), new(w.book.Point(d.Point)))
	}
	return append(dst, '}')
}

func appendDetails(dst []byte, p *tariff.Point) []byte {
	dst = appendIfSet(dst, `,"name":`, p.Name)
	dst = appendIfSet(dst, `,"address":`, p.Address)
	dst = appendIfSet(dst, `,"type":`, p.Type)
	dst = appendIfSet(dst, `,"country":`, p.Country)
	if len(p.Extra) == 0 {
		return dst
	}
	dst = append(dst, `,"extra":{`...)
	for i, f := range p.Extra {
		dst = appendText(appendText(separate(dst, i), "", f.Name), ":", f.Value)
	}
	return append(dst, '}')
}

const openFeatures = `,"type":"FeatureCollection","features":[`

func (w *Writer) appendFeatures(dst []byte, r *tariff.Result, details bool) []byte {
	dst = append(dst, openFeatures...)
	for i, q := range r.Quotes {
		p := w.book.Point(q.Point)
		dst = appendText(appendText(openFeature(separate(dst, i), p.Position), `{"provider":`, p.Provider), `,"id":`, p.ID)
		if details {
			dst = appendDetails(dst, &p)
		}
		dst = append(w.appendOffer(dst, &r.Offers[q.Offer]), '}')
	}
	return append(dst, "]}"...)
}

// openFeature appends a GeoJSON feature up to the value of its properties.
func openFeature(dst []byte, at tariff.Position) []byte {
	dst = appendFloat(dst, `{"type":"Feature","geometry":{"type":"Point","coordinates":[`, at.Lon)
	return append(appendFloat(dst, ",", at.Lat), `]},"properties":`...)
}

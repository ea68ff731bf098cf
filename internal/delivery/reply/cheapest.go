package reply

import "github.com/evenkeel-go/evenkeel/internal/delivery/tariff"

// An Item is a shipment of a batch, as its request described it.
type Item struct {
	ID          []byte
	DefaultSize string // as in Options
}

// AppendCheapest appends the result of [tariff.Book.Cheapest].
func (w *Writer) AppendCheapest(dst []byte, r *tariff.Result, items []Item) []byte {
	dst = append(w.appendHead(dst, ""), `,"items":[`...)
	for i, item := range items {
		dst = appendText(separate(dst, i), `{"id":`, string(item.ID))
		dst = appendIfSet(dst, `,"default_size_cm":`, item.DefaultSize)
		if best := &r.Best[i]; best.Served {
			dst = append(append(dst, ','), w.tariffs[best.Tariff].provider...)
			dst = w.appendOffer(dst, &best.Offer)
		} else {
			dst = append(dst, `,"error":"not_served"}`...)
		}
	}
	return append(dst, "]}"...)
}

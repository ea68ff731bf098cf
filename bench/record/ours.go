package main

import (
	"embed"

	"github.com/evenkeel-go/evenkeel/record"
)

//go:embed listing.fbs
var files embed.FS

type handles struct {
	id, sellerID, price, oldPrice, created, updated                        record.Handle[int64]
	title, description, currency, brand, city, photo, phone, slug          record.Handle[string]
	category, region, views, likes, quantity, grams, length, width, height record.Handle[int32]
	lat, lon, score                                                        record.Handle[float64]
	rating                                                                 record.Handle[float32]
	active, promoted, delivery                                             record.Handle[bool]
}

func resolve[T record.Value](h *record.Handle[T], t *record.Table, name string) {
	*h = must(record.Field[T](t, name))
}

func newHandles(t *record.Table) *handles {
	h := new(handles)
	resolve(&h.id, t, "id")
	resolve(&h.sellerID, t, "seller_id")
	resolve(&h.title, t, "title")
	resolve(&h.description, t, "description")
	resolve(&h.price, t, "price")
	resolve(&h.oldPrice, t, "old_price")
	resolve(&h.currency, t, "currency")
	resolve(&h.category, t, "category")
	resolve(&h.brand, t, "brand")
	resolve(&h.city, t, "city")
	resolve(&h.region, t, "region")
	resolve(&h.lat, t, "lat")
	resolve(&h.lon, t, "lon")
	resolve(&h.created, t, "created")
	resolve(&h.updated, t, "updated")
	resolve(&h.views, t, "views")
	resolve(&h.likes, t, "likes")
	resolve(&h.quantity, t, "quantity")
	resolve(&h.grams, t, "grams")
	resolve(&h.length, t, "length")
	resolve(&h.width, t, "width")
	resolve(&h.height, t, "height")
	resolve(&h.rating, t, "rating")
	resolve(&h.score, t, "score")
	resolve(&h.active, t, "active")
	resolve(&h.promoted, t, "promoted")
	resolve(&h.delivery, t, "delivery")
	resolve(&h.photo, t, "photo")
	resolve(&h.phone, t, "phone")
	resolve(&h.slug, t, "slug")
	return h
}

func (h *handles) setScalars(b *record.Builder, l *listing) {
	h.id.Set(b, l.ID)
	h.sellerID.Set(b, l.SellerID)
	h.price.Set(b, l.Price)
	h.oldPrice.Set(b, l.OldPrice)
	h.category.Set(b, l.Category)
	h.region.Set(b, l.Region)
	h.lat.Set(b, l.Lat)
	h.lon.Set(b, l.Lon)
	h.created.Set(b, l.Created)
	h.updated.Set(b, l.Updated)
	h.views.Set(b, l.Views)
	h.likes.Set(b, l.Likes)
	h.quantity.Set(b, l.Quantity)
	h.grams.Set(b, l.Grams)
	h.length.Set(b, l.Length)
	h.width.Set(b, l.Width)
	h.height.Set(b, l.Height)
	h.rating.Set(b, l.Rating)
	h.score.Set(b, l.Score)
	h.active.Set(b, l.Active)
	h.promoted.Set(b, l.Promoted)
	h.delivery.Set(b, l.Delivery)
}

func (h *handles) setStrings(b *record.Builder, l *listing) {
	h.title.Set(b, l.Title)
	h.description.Set(b, l.Description)
	h.currency.Set(b, l.Currency)
	h.brand.Set(b, l.Brand)
	h.city.Set(b, l.City)
	h.photo.Set(b, l.Photo)
	h.phone.Set(b, l.Phone)
	h.slug.Set(b, l.Slug)
}

// setStringsBackwards is the worst order: the builder must copy each string alone.
func (h *handles) setStringsBackwards(b *record.Builder, l *listing) {
	h.slug.Set(b, l.Slug)
	h.phone.Set(b, l.Phone)
	h.photo.Set(b, l.Photo)
	h.city.Set(b, l.City)
	h.brand.Set(b, l.Brand)
	h.currency.Set(b, l.Currency)
	h.description.Set(b, l.Description)
	h.title.Set(b, l.Title)
}

func (h *handles) sum(r record.Record) (sum int64) {
	sum += h.id.Get(r) + h.sellerID.Get(r) + h.price.Get(r) + h.oldPrice.Get(r) +
		h.created.Get(r) + h.updated.Get(r)
	sum += int64(h.category.Get(r) + h.region.Get(r) + h.views.Get(r) + h.likes.Get(r) +
		h.quantity.Get(r) + h.grams.Get(r) + h.length.Get(r) + h.width.Get(r) +
		h.height.Get(r))
	sum += int64(h.lat.Get(r) + h.lon.Get(r) + h.score.Get(r) + float64(h.rating.Get(r)))
	sum += one(h.active.Get(r)) + one(h.promoted.Get(r)) + one(h.delivery.Get(r))
	sum += int64(len(h.title.Get(r)) + len(h.description.Get(r)) + len(h.currency.Get(r)) + len(h.brand.Get(r)) +
		len(h.city.Get(r)) + len(h.photo.Get(r)) + len(h.phone.Get(r)) + len(h.slug.Get(r)))
	return sum
}

func ours(t *record.Table) codec {
	h, b := newHandles(t), t.NewBuilder()
	var buf []byte
	return codec{
		name: "`record`",
		build: func(l *listing) []byte {
			b.Reset()
			h.setScalars(b, l)
			h.setStrings(b, l)
			buf = must(b.Finish(buf[:0]))
			return buf
		},
		readTwo: func(buf []byte) int64 {
			r := must(t.Open(buf))
			return h.price.Get(r) + int64(len(h.city.Get(r)))
		},
		readAll: func(buf []byte) int64 { return h.sum(must(t.Open(buf))) },
	}
}

func oursBuiltBackwards(t *record.Table, listings []*listing) pass {
	h, b := newHandles(t), t.NewBuilder()
	var buf []byte
	return over(listings, func(l *listing) int64 {
		b.Reset()
		h.setStringsBackwards(b, l)
		h.setScalars(b, l)
		buf = must(b.Finish(buf[:0]))
		return int64(len(buf))
	})
}

// oursOpened reads two fields of each record, all opened beforehand.
func oursOpened(t *record.Table, bufs [][]byte) func() int64 {
	h, records := newHandles(t), openAll(t, bufs)
	return func() (sum int64) {
		for _, r := range records {
			sum += h.price.Get(r) + int64(len(h.city.Get(r)))
		}
		return sum
	}
}

func openAll(t *record.Table, bufs [][]byte) (records []record.Record) {
	for _, buf := range bufs {
		records = append(records, must(t.Open(buf)))
	}
	return records
}

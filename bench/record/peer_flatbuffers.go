package main

import (
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/evenkeel-go/evenkeel/bench/record/generated"
)

// The package generated is what flatc 25.12.19 makes of listing.fbs, unchanged.
//go:generate flatc --go listing.fbs

// generatedCode verifies nothing: FlatBuffers has no verifier for Go.
func generatedCode() codec {
	b := flatbuffers.NewBuilder(1024)
	return codec{
		name:  "Generated FlatBuffers, unverified",
		build: func(l *listing) []byte { return buildGenerated(b, l) },
		readTwo: func(buf []byte) int64 {
			l := generated.GetRootAsListing(buf, 0)
			return l.Price() + int64(len(l.City()))
		},
		readAll: func(buf []byte) int64 { return sumGenerated(generated.GetRootAsListing(buf, 0)) },
	}
}

// generatedOpened reads two fields of each record, with all roots found beforehand.
func generatedOpened(bufs [][]byte) func() int64 {
	roots := make([]generated.Listing, len(bufs))
	for i, buf := range bufs {
		roots[i] = *generated.GetRootAsListing(buf, 0)
	}
	return func() (sum int64) {
		for i := range roots {
			sum += roots[i].Price() + int64(len(roots[i].City()))
		}
		return sum
	}
}

// buildGenerated adds the widest fields first, which spares it padding.
func buildGenerated(b *flatbuffers.Builder, l *listing) []byte {
	b.Reset()
	title := b.CreateString(l.Title)
	description := b.CreateString(l.Description)
	currency := b.CreateString(l.Currency)
	brand := b.CreateString(l.Brand)
	city := b.CreateString(l.City)
	photo := b.CreateString(l.Photo)
	phone := b.CreateString(l.Phone)
	slug := b.CreateString(l.Slug)
	generated.ListingStart(b)
	generated.ListingAddId(b, l.ID)
	generated.ListingAddSellerId(b, l.SellerID)
	generated.ListingAddPrice(b, l.Price)
	generated.ListingAddOldPrice(b, l.OldPrice)
	generated.ListingAddLat(b, l.Lat)
	generated.ListingAddLon(b, l.Lon)
	generated.ListingAddCreated(b, l.Created)
	generated.ListingAddUpdated(b, l.Updated)
	generated.ListingAddScore(b, l.Score)
	generated.ListingAddTitle(b, title)
	generated.ListingAddDescription(b, description)
	generated.ListingAddCurrency(b, currency)
	generated.ListingAddCategory(b, l.Category)
	generated.ListingAddBrand(b, brand)
	generated.ListingAddCity(b, city)
	generated.ListingAddRegion(b, l.Region)
	generated.ListingAddViews(b, l.Views)
	generated.ListingAddLikes(b, l.Likes)
	generated.ListingAddQuantity(b, l.Quantity)
	generated.ListingAddGrams(b, l.Grams)
	generated.ListingAddLength(b, l.Length)
	generated.ListingAddWidth(b, l.Width)
	generated.ListingAddHeight(b, l.Height)
	generated.ListingAddRating(b, l.Rating)
	generated.ListingAddPhoto(b, photo)
	generated.ListingAddPhone(b, phone)
	generated.ListingAddSlug(b, slug)
	generated.ListingAddActive(b, l.Active)
	generated.ListingAddPromoted(b, l.Promoted)
	generated.ListingAddDelivery(b, l.Delivery)
	b.Finish(generated.ListingEnd(b))
	return b.FinishedBytes()
}

func sumGenerated(l *generated.Listing) (sum int64) {
	sum += l.Id() + l.SellerId() + l.Price() + l.OldPrice() +
		l.Created() + l.Updated()
	sum += int64(l.Category() + l.Region() + l.Views() + l.Likes() +
		l.Quantity() + l.Grams() + l.Length() + l.Width() +
		l.Height())
	sum += int64(l.Lat() + l.Lon() + l.Score() + float64(l.Rating()))
	sum += one(l.Active()) + one(l.Promoted()) + one(l.Delivery())
	sum += int64(len(l.Title()) + len(l.Description()) + len(l.Currency()) + len(l.Brand()) +
		len(l.City()) + len(l.Photo()) + len(l.Phone()) + len(l.Slug()))
	return sum
}

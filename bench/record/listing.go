package main

import (
	"math/rand/v2"
	"strings"
)

// A listing has the fields of listing.fbs, in their order.
type listing struct {
	ID          int64   `json:"id" avro:"id"`
	SellerID    int64   `json:"seller_id" avro:"seller_id"`
	Title       string  `json:"title" avro:"title"`
	Description string  `json:"description" avro:"description"`
	Price       int64   `json:"price" avro:"price"`
	OldPrice    int64   `json:"old_price" avro:"old_price"`
	Currency    string  `json:"currency" avro:"currency"`
	Category    int32   `json:"category" avro:"category"`
	Brand       string  `json:"brand" avro:"brand"`
	City        string  `json:"city" avro:"city"`
	Region      int32   `json:"region" avro:"region"`
	Lat         float64 `json:"lat" avro:"lat"`
	Lon         float64 `json:"lon" avro:"lon"`
	Created     int64   `json:"created" avro:"created"`
	Updated     int64   `json:"updated" avro:"updated"`
	Views       int32   `json:"views" avro:"views"`
	Likes       int32   `json:"likes" avro:"likes"`
	Quantity    int32   `json:"quantity" avro:"quantity"`
	Grams       int32   `json:"grams" avro:"grams"`
	Length      int32   `json:"length" avro:"length"`
	Width       int32   `json:"width" avro:"width"`
	Height      int32   `json:"height" avro:"height"`
	Rating      float32 `json:"rating" avro:"rating"`
	Score       float64 `json:"score" avro:"score"`
	Active      bool    `json:"active" avro:"active"`
	Promoted    bool    `json:"promoted" avro:"promoted"`
	Delivery    bool    `json:"delivery" avro:"delivery"`
	Photo       string  `json:"photo" avro:"photo"`
	Phone       string  `json:"phone" avro:"phone"`
	Slug        string  `json:"slug" avro:"slug"`
}

// An offer is the two fields that a partial read takes.
type offer struct {
	Price int64  `json:"price" avro:"price"`
	City  string `json:"city" avro:"city"`
}

func (o *offer) sum() int64 { return o.Price + int64(len(o.City)) }

// sum depends on every field. Each side works it out from what it reads.
func (l *listing) sum() (sum int64) {
	sum += l.ID + l.SellerID + l.Price + l.OldPrice +
		l.Created + l.Updated
	sum += int64(l.Category + l.Region + l.Views + l.Likes +
		l.Quantity + l.Grams + l.Length + l.Width +
		l.Height)
	sum += int64(l.Lat + l.Lon + l.Score + float64(l.Rating))
	sum += one(l.Active) + one(l.Promoted) + one(l.Delivery)
	sum += int64(len(l.Title) + len(l.Description) + len(l.Currency) + len(l.Brand) +
		len(l.City) + len(l.Photo) + len(l.Phone) + len(l.Slug))
	return sum
}

func one(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func randomListing(r *rand.Rand) listing {
	words := strings.Fields("oak table road bike with new tyres and a lamp barely used vélo in good order pickup only")
	text := func(n int) string {
		picked := make([]string, n+r.IntN(n))
		for i := range picked {
			picked[i] = words[r.IntN(len(words))]
		}
		return strings.Join(picked, " ")
	}
	count := func(most int32) int32 { return 1 + r.Int32N(most) }
	return listing{
		ID: r.Int64N(1e12), SellerID: r.Int64N(1e9), Price: r.Int64N(1e6), OldPrice: r.Int64N(1e6),
		Created: 1.79e9 + r.Int64N(1e7), Updated: 1.8e9 + r.Int64N(1e7),
		Title: text(5), Description: text(24), Currency: "EUR", Brand: text(1), City: text(2),
		Photo: text(6), Phone: "+37255501234", Slug: text(4),
		Category: count(900), Region: count(90), Views: count(1e5), Likes: count(500), Quantity: count(9),
		Grams: count(3e4), Length: count(2000), Width: count(900), Height: count(900),
		Lat: 90 * r.Float64(), Lon: 180 * r.Float64(), Score: r.Float64(), Rating: 5 * r.Float32(),
		Active: r.IntN(10) > 0, Promoted: r.IntN(10) == 0, Delivery: r.IntN(2) == 0,
	}
}

package demo

import (
	"fmt"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/delivery/sample"
)

const (
	sellers = 60 // are numbered from 1, and each has the listing of that number
	towns   = 8
)

// A catalogue is all that is for sale. It is worked out from a listing's number.
type catalogue struct{ towns []sample.Town }

type listing struct {
	ID         int     `json:"id"`
	SellerID   int     `json:"seller_id"`
	Title      string  `json:"title"`
	Category   string  `json:"category"`
	Picture    string  `json:"picture"`
	PriceMinor int     `json:"price_minor"`
	WeightKG   float64 `json:"weight_kg"`
	Town       string  `json:"town"`
	Lat        float64 `json:"lat"`
	Lon        float64 `json:"lon"`
}

// Every third is in a category whose listings may have anonymous numbers, as addSellers expects.
var goods = []struct {
	picture, category string
	euros             int
	kg                float64
	titles            [5]string
}{
	{"lamp", "home", 18, 1.5, [...]string{"Desk lamp", "Brass reading lamp", "Bedside lamp", "Linen table lamp", "Green glass lamp"}},
	{"bicycle", "sport", 140, 13, [...]string{"City bicycle", "Child's bicycle", "Touring bicycle", "Folding bicycle", "Racing bicycle"}},
	{"tyre", "cars", 45, 9, [...]string{"Winter tyre, 16 inch", "Spare wheel", "Summer tyre, 17 inch", "Alloy wheel", "Trailer wheel"}},
	{"mug", "home", 7, 0.6, [...]string{"Stoneware mug", "Enamel mug", "Hand-thrown mug", "Large tea mug", "Camping mug"}},
	{"guitar", "music", 110, 4, [...]string{"Acoustic guitar", "Classical guitar", "Half-size guitar", "Twelve-string guitar", "Travel guitar"}},
	{"camera", "electronics", 190, 0.9, [...]string{"Film camera", "Mirrorless camera", "Compact camera", "Instant camera", "Rangefinder camera"}},
	{"armchair", "home", 85, 62, [...]string{"Leather armchair", "Reclining armchair", "Wing armchair", "Velvet armchair", "Oak armchair"}},
	{"books", "books", 14, 3.2, [...]string{"Box of crime books", "Cookery books", "Picture books", "Sailing books", "Poetry books"}},
	{"laptop", "electronics", 320, 2.1, [...]string{"Laptop, 14 inch", "Student laptop", "Laptop with new battery", "Laptop, 16 inch", "Light laptop"}},
	{"plant", "garden", 12, 2.5, [...]string{"Rubber plant", "Lemon plant", "Fig plant in a pot", "Coffee plant", "Basil plant"}},
	{"tent", "sport", 65, 3.8, [...]string{"Tent for two", "Family tent", "Hiking tent", "Beach tent", "Winter tent"}},
	{"headphones", "electronics", 40, 0.4, [...]string{"Studio headphones", "Wireless headphones", "Child's headphones", "Open headphones", "Folding headphones"}},
}

func (c catalogue) listing(id int) listing {
	good, round := goods[id%len(goods)], (id-1)/len(goods)
	town := c.towns[(id*5+round)%len(c.towns)]
	return listing{
		ID: id, SellerID: id, Title: good.titles[round], Category: good.category, Picture: good.picture,
		PriceMinor: good.euros * (8 + id%5) / 10 * 100, WeightKG: good.kg,
		Town: town.Name, Lat: town.Centre.Lat, Lon: town.Centre.Lon,
	}
}

func (c catalogue) search(words string, limit int) []listing {
	found := []listing{}
next:
	for id := 1; id <= sellers && len(found) < limit; id++ {
		l := c.listing(id)
		for word := range strings.FieldsSeq(strings.ToLower(words)) {
			if !strings.Contains(strings.ToLower(l.Title+" "+l.Category+" "+l.Town), word) {
				continue next
			}
		}
		found = append(found, l)
	}
	return found
}

type record = map[string]any

func describeSeller(id int) record { return record{"id": id, "name": fmt.Sprint("Seller ", id)} }

func describeRating(id int) record {
	return record{"seller_id": id, "stars": float64(35+id*7%16) / 10, "reviews": id * 13 % 200}
}

func (c catalogue) describeTowns() []record {
	var all []record
	for _, t := range c.towns {
		all = append(all, record{"name": t.Name, "bbox": []float64{t.Box.West, t.Box.South, t.Box.East, t.Box.North}})
	}
	return all
}

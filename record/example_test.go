package record_test

import (
	"fmt"
	"log"
	"os"
	"testing/fstest"

	"github.com/evenkeel-go/evenkeel/record"
)

func Example() {
	schema, err := record.ParseSchema(os.DirFS("../examples/record"), "listing.fbs")
	if err != nil {
		log.Fatal(err)
	}
	listing := schema.Root()
	price, err := record.Field[int64](listing, "price")
	if err != nil {
		log.Fatal(err)
	}

	buf, err := listing.AppendFromJSON(nil, []byte(`{"price": 1500, "title": "Desk lamp", "seller": {"name": "Oak & Co"}}`))
	if err != nil {
		log.Fatal(err)
	}
	rec, err := listing.Open(buf)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(price.Get(rec))
	fmt.Println(rec.Get("seller.name"))
	fmt.Printf("%s\n", rec.AppendJSON(nil))
	// Output:
	// 1500
	// Oak & Co <nil>
	// {"title":"Desk lamp","price":1500,"seller":{"name":"Oak & Co"}}
}

func ExampleBuilder() {
	schema, _ := record.ParseSchema(os.DirFS("../examples/record"), "listing.fbs")
	listing := schema.Root()
	photo, _ := schema.Table("Photo")
	title, _ := record.Field[string](listing, "title")
	ends, _ := record.Field[int64](listing, "sale.Auction.ends")
	photos, _ := record.Vector[record.Record](listing, "photos")
	url, _ := record.Field[string](photo, "url")

	b := listing.NewBuilder()
	ends.Set(b, 1798761600)
	photos.Add(b, func(b *record.Builder) { url.Set(b, "/p/1.jpg") })
	_, err := b.Finish(nil)
	fmt.Println(err)

	title.Set(b, "Desk lamp")
	buf, _ := b.Finish(nil)
	rec, _ := listing.Open(buf)
	fmt.Printf("%s\n", rec.AppendJSON(nil))
	// Output:
	// field title: it is required, and missing
	// {"title":"Desk lamp","photos":[{"url":"/p/1.jpg"}],"sale_type":"Auction","sale":{"ends":1798761600}}
}

func ExampleBuilder_Edit() {
	schema, _ := record.ParseSchema(os.DirFS("../examples/record"), "listing.fbs")
	listing := schema.Root()
	price, _ := record.Field[int64](listing, "price")
	oldPrice, _ := record.Field[int64](listing, "old_price")
	buf, _ := listing.AppendFromJSON(nil, []byte(`{"title": "Desk lamp", "price": 1500}`))
	rec, _ := listing.Open(buf)

	b := listing.NewBuilder()
	b.Edit(rec)
	oldPrice.Set(b, price.Get(rec))
	price.Set(b, 1200)
	buf, _ = b.Finish(buf[:0])

	rec, _ = listing.Open(buf)
	fmt.Printf("%s\n", rec.AppendJSON(nil))
	// Output: {"title":"Desk lamp","price":1200,"old_price":1500}
}

func ExampleCompatible() {
	fsys := fstest.MapFS{
		"old.fbs": {Data: []byte(`table Listing { price: int; quantity: int = 1; }`)},
		"new.fbs": {Data: []byte(`table Listing { price: long; quantity: int = 1; title: string; }`)},
	}
	older, _ := record.ParseSchema(fsys, "old.fbs")
	newer, _ := record.ParseSchema(fsys, "new.fbs")
	fmt.Println(record.Compatible(older, newer))
	// Output: Listing.price changed type from int32 to int64
}

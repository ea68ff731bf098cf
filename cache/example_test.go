package cache_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/evenkeel-go/evenkeel/cache"
)

func Example() {
	type Price struct {
		Cents    int64
		Currency [3]byte // a string would hold a pointer
	}
	prices, err := cache.New[int64, Price](cache.Options{MaxEntries: 1_000_000, TTL: 15 * time.Minute})
	if err != nil {
		panic(err)
	}
	defer prices.Close()

	prices.Set(7, Price{1250, [3]byte{'E', 'U', 'R'}})
	if price, ok := prices.Get(7); ok {
		fmt.Printf("%d %s\n", price.Cents, price.Currency)
	}
	// Output: 1250 EUR
}

func ExampleNewBytes() {
	pages, err := cache.NewBytes(cache.Options{MaxBytes: 16 << 20})
	if err != nil {
		panic(err)
	}
	defer pages.Close()

	if err := pages.Set("/listing/7", []byte("<h1>A bicycle</h1>")); err != nil {
		panic(err)
	}
	buffer := make([]byte, 0, 4096)
	buffer, ok := pages.Get(buffer[:0], "/listing/7")
	fmt.Println(string(buffer), ok)
	// Output: <h1>A bicycle</h1> true
}

func ExampleCache_GetMany() {
	stock, _ := cache.New[int64, int32](cache.Options{MaxEntries: 1000})
	defer stock.Close()
	stock.Set(1, 40)
	stock.Set(3, 2)

	ids := []int64{1, 2, 3}
	counts, found := make([]int32, len(ids)), make([]bool, len(ids))
	hits := stock.GetMany(ids, counts, found)
	fmt.Println(hits, counts, found)
	// Output: 2 [40 0 2] [true false true]
}

func ExampleCache_Load() {
	stock, _ := cache.New[int64, int32](cache.Options{MaxEntries: 1000, TTL: time.Hour, NotFoundTTL: time.Minute})
	defer stock.Close()

	query := func(_ context.Context, id int64) (int32, error) {
		fmt.Println("querying", id)
		if id != 1 {
			return 0, cache.ErrNotFound
		}
		return 40, nil
	}
	for _, id := range []int64{1, 1, 2, 2} {
		count, err := stock.Load(context.Background(), id, query)
		fmt.Println(count, errors.Is(err, cache.ErrNotFound))
	}
	// Output:
	// querying 1
	// 40 false
	// 40 false
	// querying 2
	// 0 true
	// 0 true
}

func ExampleCache_LoadMany() {
	stock, _ := cache.New[int64, int32](cache.Options{MaxEntries: 1000})
	defer stock.Close()
	stock.Set(1, 40)

	ids := []int64{1, 2, 3}
	counts, errs := make([]int32, len(ids)), make([]error, len(ids))
	err := stock.LoadMany(context.Background(), ids, counts, errs, func(_ context.Context, misses []int64) (map[int64]int32, error) {
		fmt.Println("querying", misses)
		return map[int64]int32{2: 5}, nil
	})
	fmt.Println(counts, errs, err)
	// Output:
	// querying [2 3]
	// [40 5 0] [<nil> <nil> cache: not found] <nil>
}

func ExampleCache_Restore() {
	options := cache.Options{MaxEntries: 1000, TTL: time.Hour}
	before, _ := cache.New[int64, int32](options)
	before.Set(1, 40)
	var file bytes.Buffer
	if err := before.Save(&file); err != nil {
		panic(err)
	}
	before.Close()

	after, _ := cache.New[int64, int32](options)
	defer after.Close()
	if err := after.Restore(&file); err != nil {
		fmt.Println("starting cold:", err)
	}
	for id, count := range after.All() {
		fmt.Println(id, count)
	}
	// Output: 1 40
}

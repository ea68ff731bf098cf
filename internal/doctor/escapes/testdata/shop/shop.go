// Package shop allocates in every way. A comment after a line names its reason.
package shop

import (
	"errors"
	"fmt"
	"io"

	"example.com/shop.v2/lib"
)

type Item struct{ ID, Price, Stock int }

var (
	anything any
	kept     *Item
	pair     *lib.Pair
	callback func() int
	text     string
	raw      []byte
	failure  error
	items              = make(chan *Item, 1)
	out      io.Writer = io.Discard
)

func box(item Item) {
	anything = item // interface
}

func capture(n int) {
	total := n                                      // closure
	callback = func() int { total++; return total } // closure
}

//go:noinline
func newItem(id int) *Item {
	item := Item{ID: id} // returned
	return &item
}

//go:noinline
func named(id int) (item *Item) {
	item = &Item{ID: id} // returned
	return
}

func inlined(id int) *Item {
	return &Item{ID: id} // returned
}

func grow(n int) (sum int) {
	var ids []int
	for i := range n {
		ids = append(ids, i) // slice-growth
	}
	return len(ids)
}

func index(n int) int {
	seen := map[int]bool{}
	for i := range n {
		seen[i] = true // map-growth
	}
	return len(seen)
}

func convert(b []byte) {
	text = string(b)   // string-conversion
	raw = []byte(text) // string-conversion
	text = text + "!"  // string-concatenation
}

//go:noinline
func sized(n int) byte {
	buf := make([]byte, n) // unknown-size
	return buf[n/2]
}

//go:noinline
func large(n int) byte {
	buf := make([]byte, 70000) // too-large
	return buf[n]
}

func send(id int) {
	items <- &Item{ID: id} // channel-send
	<-items
}

func store(id int) {
	kept = &Item{ID: id} // stored
}

func write() {
	var buf [64]byte // argument
	out.Write(buf[:])
}

func library(name string) {
	failure = errors.New(name)      // library
	text = fmt.Sprintf("%40s", "x") // library
}

func loop(n int) int {
	var last *Item
	for i := range n {
		last = &Item{ID: i} // loop
	}
	return last.ID
}

func spawn() {
	done := make(chan bool, 1)   // channel
	go func() { done <- true }() // goroutine
	<-done
}

var tiny, tinier *int32

// These would share a block, and the second would never open one.
func small() {
	tiny = new(int32)   // stored
	tinier = new(int32) // stored
}

var room = make([]string, 0, 8)

// Of the two that could allocate here, one does.
func either(b []byte) {
	room = append(room[:0], string(b)) // string-conversion
}

func stays(id int) int {
	item := &Item{ID: id}
	return item.ID + inlined(id).ID
}

func cold(id int) {
	if id < 0 {
		kept = &Item{ID: id}
	}
}

func All(i int) {
	box(Item{ID: i})
	capture(i)
	newItem(i)
	named(i)
	kept = inlined(i)
	grow(100)
	index(100)
	convert([]byte("longer than the buffer that the compiler keeps on the stack"))
	sized(100 + i%2)
	large(1)
	send(i)
	store(i)
	write()
	library("x")
	loop(2)
	spawn()
	small()
	either(raw)
	stays(i)
	cold(i)
	lib.Wrap(Item{})
	pair = lib.NewPair()
}

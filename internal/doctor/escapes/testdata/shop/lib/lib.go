package lib

type Box[T any] struct{ V T }

//go:noinline
func Wrap[T any](v T) *Box[T] {
	return &Box[T]{V: v} // returned
}

type Pair struct{ A, B *[4]int }

func NewPair() *Pair {
	p := new(Pair)    // returned
	p.A = new([4]int) // stored
	return p
}

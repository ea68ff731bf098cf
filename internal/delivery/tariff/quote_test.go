package tariff

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// forRandomQuestions shares one Result among all books, as a server does.
func forRandomQuestions(t *testing.T, books uint64, ask func(t *testing.T, d *dice, plain *plainBook, book *Book, r *Result)) {
	var r Result
	for seed := range books {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			d := newDice(seed)
			plain := d.book()
			book := plain.build(t)
			for range 8 {
				ask(t, d, plain, book, &r)
			}
		})
	}
}

func TestQuoteEqualsPlainScan(t *testing.T) {
	var quotes, truncated int
	forRandomQuestions(t, 250, func(t *testing.T, d *dice, plain *plainBook, book *Book, r *Result) {
		s, v, limit := d.shipment(), d.view(), oneOf(d, 1, 7, 40, 1000)
		book.Quote(s, v, limit, r)
		if diff := cmp.Diff(plain.quote(s, v, limit), book.plain(r)); diff != "" {
			t.Fatalf("shipment %+v, view %+v, limit %d (-scan +index):\n%s", s, v, limit, diff)
		}
		if quotes += len(r.Quotes); r.Truncated {
			truncated++
		}
	})
	if quotes < 5000 || truncated < 200 {
		t.Errorf("only %d quotes and %d truncated replies were compared", quotes, truncated)
	}
}

const noLimit = math.MaxInt32

func TestCheapestIsTheLowestQuote(t *testing.T) {
	forRandomQuestions(t, 60, func(t *testing.T, d *dice, _ *plainBook, book *Book, r *Result) {
		shipments, v := []Shipment{*d.shipment(), *d.shipment(), *d.shipment()}, d.view()
		book.Cheapest(shipments, v, r)
		for i, got := range r.Best {
			var want Best
			book.Quote(&shipments[i], v, noLimit, r)
			for _, q := range r.Quotes {
				if o := r.Offers[q.Offer]; !want.Served || o.beats(&want.Offer) {
					want = Best{o, true}
				}
			}
			if want.MinDays = min(want.MinDays, got.MinDays); got != want {
				t.Fatalf("shipment %d: got %+v, want %+v", i, got, want)
			}
		}
	})
}

func TestClustersGatherTheQuotesOfEachSquare(t *testing.T) {
	forRandomQuestions(t, 60, func(t *testing.T, d *dice, _ *plainBook, book *Book, r *Result) {
		s, v, zoom := d.shipment(), d.view(), oneOf(d, -1, 0, 3, 9, MaxZoom)
		book.Clusters(s, v, zoom, r)
		if zoom >= 0 && r.Zoom > zoom || len(r.Clusters) > maxCells {
			t.Fatalf("%d clusters at zoom %d, for zoom %d", len(r.Clusters), r.Zoom, zoom)
		}
		square := func(p Position) tile { return tile{p.tile().x >> (30 - r.Zoom), p.tile().y >> (30 - r.Zoom)} }
		type total struct {
			Count int
			Price Money
		}
		got, want := map[tile]total{}, map[tile]total{}
		for _, c := range r.Clusters {
			got[square(Position{c.Bounds.South, c.Bounds.West})] = total{c.Count, c.Price}
			if b := c.Bounds; !inBox(c.Centre, Box{b.West - 1e-9, b.South - 1e-9, b.East + 1e-9, b.North + 1e-9}) {
				t.Fatalf("the centre of %+v is outside its bounds", c)
			}
		}
		book.Quote(s, v, noLimit, r)
		for _, q := range r.Quotes {
			at, price := square(book.Point(q.Point).Position), r.Offers[q.Offer].Price
			if sum, ok := want[at]; ok {
				price = min(price, sum.Price)
			}
			want[at] = total{want[at].Count + 1, price}
		}
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(tile{})); diff != "" {
			t.Fatalf("box %v, zoom %d (-quotes +clusters):\n%s", v.Box, r.Zoom, diff)
		}
	})
}

func TestExplainAgreesWithQuote(t *testing.T) {
	codes := map[string]bool{}
	forRandomQuestions(t, 60, func(t *testing.T, d *dice, _ *plainBook, book *Book, r *Result) {
		s, v, limit := d.shipment(), d.view(), oneOf(d, 3, 1000)
		book.Quote(s, v, limit, r)
		quotes := book.plain(r).Quotes
		for range 10 {
			id := PointID(d.IntN(book.Len()))
			e := book.Explain(s, v, limit, id, r)
			for _, o := range e.Options {
				checkOption(t, o, codes)
			}
			if e.Refusal == nil {
				if best := book.plainQuote(id, e.Options[0].Offer); !slices.Contains(quotes, best) {
					t.Fatalf("%+v is explained, but not quoted", best)
				}
				continue
			}
			codes[e.Refusal.Code] = true
			p := book.Point(id)
			if p.Period.covers(s.At) && slices.ContainsFunc(quotes, func(q plainQuote) bool { return q.ID == p.ID && same(q.Provider, p.Provider) }) {
				t.Fatalf("point %s is quoted, but refused: %+v", p.ID, e.Refusal)
			}
		}
	})
	if len(codes) != 15 { // all but no_tariff
		t.Errorf("met only the reasons %v", codes)
	}
}

func checkOption(t *testing.T, o Option, codes map[string]bool) {
	if o.Refusal != nil {
		codes[o.Refusal.Code] = true
		return
	}
	sum := o.Sum.Rate.Price + Money(o.Sum.Steps)*o.Sum.Rate.Extra
	for _, c := range o.Sum.Charges {
		sum += c.Amount
	}
	if max(sum, 0) != o.Offer.Price {
		t.Fatalf("%+v adds up to %d, not %d", o.Sum, sum, o.Offer.Price)
	}
}

func TestIDDependsOnContentAlone(t *testing.T) {
	for seed := range uint64(30) {
		d := newDice(seed)
		p := d.book()
		before := p.build(t)
		shuffle(d, p.points)
		shuffle(d, p.tariffs)
		shuffle(d, p.rates)
		shuffle(d, p.routes)
		p.routes, p.rates, p.points = append(p.routes, p.routes[0]), append(p.rates, p.rates[0]), append(p.points, p.points[0])
		if after := p.build(t); after.ID() != before.ID() || len(Diff(before, after)) > 0 {
			t.Fatalf("seed %d: shuffling and repeating rows made %s of %s, with changes %v", seed, after.ID(), before.ID(), Diff(before, after))
		}

		p.routes, p.rates, p.points = p.routes[:len(p.routes)-1], p.rates[:len(p.rates)-1], p.points[:len(p.points)-1]
		seen := map[string]bool{before.ID(): true}
		for table, change := range map[string]func(){
			"points":  func() { p.points[0].Name = "new" },
			"tariffs": func() { p.tariffs[0].Limits.MaxSum = Metre + 1 },
			"rates":   func() { p.rates[0].Price++ },
			"routes":  func() { p.routes[0].Zone, p.routes[0].MaxDays = "a", 9 },
			"fees": func() {
				p.fees = append(p.fees, Fee{Provider: "kite", Tariff: "*", Name: "new", Amount: 1, Period: Always})
			},
		} {
			change()
			after := p.build(t)
			if changes := Diff(before, after); seen[after.ID()] || len(changes) != 1 || changes[0].Table != table {
				t.Fatalf("seed %d: a change to %s gave book %s, and the changes %v", seed, table, after.ID(), changes)
			}
			seen[after.ID()], before = true, after
		}
	}
}

func shuffle[T any](d *dice, s []T) { d.Shuffle(len(s), func(i, j int) { s[i], s[j] = s[j], s[i] }) }

func TestSorterEqualsSort(t *testing.T) {
	d, s := newDice(1), sorter{}
	for range 300 {
		quotes := make([]Quote, oneOf(d, 0, 1, 9, 75, 2000))
		for i := range quotes { // some far apart, some in crowds
			quotes[i] = Quote{nearness: nearness(d.Uint64N(1<<oneOf(d, 1, 20, 39)))<<rankBits | nearness(i), Point: PointID(i)}
		}
		want := slices.SortedFunc(slices.Values(quotes), func(a, b Quote) int { return int(int64(a.nearness) - int64(b.nearness)) })
		if got := s.sort(quotes); !slices.Equal(got, want) {
			t.Fatalf("%d quotes are out of order", len(got))
		}
	}
}

func TestRouteRowEqualsMap(t *testing.T) {
	d := newDice(2)
	for range 200 {
		var row routeRow
		want, areas, cells := map[Area]Cell{}, 1, uint32(1)
		for range d.IntN(400) {
			if areas += d.IntN(4); d.rarely() {
				cells = uint32(min(2*uint64(cells), math.MaxUint32))
			}
			to, cell := Area(d.IntN(areas)), Cell(1+d.Uint32N(cells))
			row.reserve(1, Area(areas-1), Cell(cells))
			row.set(to, cell)
			want[to] = cell
		}
		for to := range Area(areas + 10) {
			if got := row.get(to); got != want[to] {
				t.Fatalf("cell %d of a row %d bits wide is %d, want %d", to, row.width, got, want[to])
			}
		}
	}
}

func TestSparseRoutesTakeLittleMemory(t *testing.T) {
	var row routeRow
	for to := range Area(10) {
		row.reserve(1, maxAreas, 200)
		row.set(to*1000, 200)
	}
	if row.packed != nil {
		t.Errorf("10 routes among %d areas take %d bytes", maxAreas, len(row.packed))
	}
}

func TestMemoForgetsWhenItsRoundWraps(t *testing.T) {
	var m memo[int]
	m.reset(1)
	m.slot(0)
	m.round = math.MaxUint32
	m.reset(1)
	if _, known := m.slot(0); known {
		t.Error("an answer from 2^32 rounds ago is known")
	}
}

func TestPointsEquallyFarAwayTie(t *testing.T) {
	for degrees := 1.0; degrees < 75; degrees++ {
		from := Position{0, 105}.vector()
		east, west := Position{0, 105 + degrees}.vector(), Position{0, 105 - degrees}.vector()
		if a, b := newNearness(from.chord2(&east), 0), newNearness(from.chord2(&west), 0); a != b {
			t.Errorf("%g degrees east is %d, and west %d", degrees, a, b)
		}
	}
}

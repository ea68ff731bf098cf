package delivery

import (
	"maps"
	"math"
	"net/url"
	"slices"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// An Outline is what a map needs to start from.
type Outline struct {
	Box         [4]float64 `json:"box"`    // W, S, E, N
	Seller      [2]float64 `json:"seller"` // lat and lon, where the most points send
	Providers   []string   `json:"providers"`
	Decimals    int        `json:"decimals"` // of the currency
	DefaultSize string     `json:"default_size_cm"`
}

// Outline looks at every point of the book. It returns nil if there is no book.
func (s *Service) Outline() *Outline {
	e := s.current.Load()
	if e == nil {
		return nil
	}
	o := &Outline{Box: [4]float64{180, 90, -180, -90}, Decimals: e.book.Currency().Decimals, DefaultSize: e.defaultSizeText}
	providers, senders, most := map[string]bool{}, map[[2]int]int{}, 0
	for id := range tariff.PointID(e.book.Len()) {
		p := e.book.Point(id)
		at := p.Position
		o.Box = [4]float64{min(o.Box[0], at.Lon), min(o.Box[1], at.Lat), max(o.Box[2], at.Lon), max(o.Box[3], at.Lat)}
		providers[p.Provider] = true
		if cell := [2]int{int(math.Floor(at.Lat * 10)), int(math.Floor(at.Lon * 10))}; p.Sends {
			if senders[cell]++; senders[cell] > most {
				most, o.Seller = senders[cell], [2]float64{at.Lat, at.Lon}
			}
		}
	}
	o.Providers = slices.AppendSeq([]string{}, maps.Keys(providers))
	slices.Sort(o.Providers)
	return o
}

// A Survey is the points in a box, served or not. Of too many, it lists an even sample.
type Survey struct {
	Book    string          `json:"book"`
	Total   int             `json:"total"`
	Served  int             `json:"served"`
	Lowest  tariff.Money    `json:"lowest_minor"`
	Highest tariff.Money    `json:"highest_minor"`
	Points  []SurveyedPoint `json:"points"`
}

// A SurveyedPoint has no price if it is not served.
type SurveyedPoint struct {
	Provider string        `json:"provider"`
	ID       string        `json:"id"`
	Lat      float64       `json:"lat"`
	Lon      float64       `json:"lon"`
	Price    *tariff.Money `json:"price_minor"`
}

// Survey takes the parameters of a quote, and lists at most so many points. A bad
// parameter gives an [*access.Problem].
func (s *Service) Survey(parameters url.Values, most int) (*Survey, error) {
	e, sc, err := s.inspect(parameters, shipmentNeeds|bbox)
	if err != nil {
		return nil, err
	}
	inView := pointsIn(e.book, sc.view.Box, sc.shipment.At)
	e.book.Quote(&sc.shipment, &sc.view, max(len(inView), 1), &sc.result)
	survey := &Survey{Book: e.book.ID(), Total: len(inView), Served: len(sc.result.Quotes)}

	// Points are numbered with their neighbours, so an even stride is even on the map.
	survey.Points = make([]SurveyedPoint, min(len(inView), most))
	listed := make(map[tariff.PointID]*SurveyedPoint, len(survey.Points))
	for i := range survey.Points {
		id := inView[int64(i)*int64(len(inView))/int64(len(survey.Points))]
		p := e.book.Point(id)
		survey.Points[i] = SurveyedPoint{Provider: p.Provider, ID: p.ID, Lat: p.Position.Lat, Lon: p.Position.Lon}
		listed[id] = &survey.Points[i]
	}
	for i, q := range sc.result.Quotes {
		price := &sc.result.Offers[q.Offer].Price
		if i == 0 {
			survey.Lowest = *price
		}
		survey.Lowest, survey.Highest = min(survey.Lowest, *price), max(survey.Highest, *price)
		if p := listed[q.Point]; p != nil {
			p.Price = price
		}
	}
	return survey, nil
}

// pointsIn gives one row for each point, of those that it has for several periods.
func pointsIn(book *tariff.Book, box tariff.Box, when tariff.Instant) (ids []tariff.PointID) {
	crossing := box.West > box.East
	for id := range tariff.PointID(book.Len()) {
		p := book.Point(id)
		afterWest, beforeEast := p.Position.Lon >= box.West, p.Position.Lon <= box.East
		if p.Position.Lat < box.South || p.Position.Lat > box.North || !afterWest && !beforeEast || !crossing && afterWest != beforeEast {
			continue
		}
		if p.Period != tariff.Always {
			if row, _, _ := book.Find(p.Provider, p.ID, when); row != id {
				continue
			}
		}
		ids = append(ids, id)
	}
	return ids
}

// Explain returns the body that the route of that name answers.
func (s *Service) Explain(provider, name string, parameters url.Values) ([]byte, error) {
	e, sc, err := s.inspect(parameters, shipmentNeeds)
	if err != nil {
		return nil, err
	}
	id, _, ok := e.book.Find(provider, name, sc.shipment.At)
	if !ok {
		return nil, access.NotFound("provider %.80q has no point %.80q", provider, name)
	}
	explanation := e.book.Explain(&sc.shipment, &sc.view, 0, id, &sc.result)
	return e.writer.AppendExplanation(nil, id, &explanation, sc.options.DefaultSize), nil
}

func (s *Service) inspect(parameters url.Values, needed params) (*edition, *scratch, error) {
	e := s.current.Load()
	if e == nil {
		return nil, nil, errNoBook
	}
	sc, err := newScratch(e, parameters, needed)
	return e, sc, err
}

// newScratch takes none from the pool, in which a survey would leave too large a one.
func newScratch(e *edition, parameters url.Values, needed params) (*scratch, error) {
	sc := new(scratch)
	sc.reset(e, time.Now())
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		if text := parameters.Get(name); text != "" {
			if _, err := sc.set([]byte(name), []byte(text)); err != nil {
				return nil, err
			}
		}
	}
	return sc, sc.require(needed)
}

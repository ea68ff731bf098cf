package reply

import (
	"encoding/json"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

type pointReply struct {
	Book        string `json:"book"`
	Currency    string `json:"currency"`
	DefaultSize string `json:"default_size_cm,omitempty"`
	Point       point  `json:"point"`
}

type point struct {
	Provider string            `json:"provider"`
	ID       string            `json:"id"`
	Lat      float64           `json:"lat"`
	Lon      float64           `json:"lon"`
	Name     string            `json:"name,omitempty"`
	Address  string            `json:"address,omitempty"`
	Type     string            `json:"type,omitempty"`
	Country  string            `json:"country,omitempty"`
	Extra    map[string]string `json:"extra,omitempty"`
	Sends    bool              `json:"sends"`
	Receives bool              `json:"receives"`
	Limits   map[string]string `json:"limits,omitempty"`

	// For support only.
	Area   string `json:"area,omitempty"`
	Source string `json:"source,omitempty"`
}

type dropoff struct {
	point
	Metres int `json:"distance_m"`
}

type offer struct {
	Tariff  string       `json:"tariff"`
	Price   tariff.Money `json:"price_minor"`
	MinDays int          `json:"min_days"`
	MaxDays int          `json:"max_days"`
	Dropoff dropoff      `json:"dropoff"`
}

// AppendPoint appends a point's details and, unless e is nil, the tariffs that
// serve it. It keeps back how their prices are made up.
func (w *Writer) AppendPoint(dst []byte, id tariff.PointID, e *tariff.Explanation, defaultSize string) []byte {
	reply := struct {
		pointReply
		Offers []offer `json:"offers,omitzero"`
	}{pointReply: w.pointReply(w.point(id), "")}
	if e == nil {
		return appendJSON(dst, reply)
	}
	reply.DefaultSize, reply.Offers = defaultSize, []offer{}
	for _, o := range e.Options {
		if o.Refusal == nil {
			_, name := w.book.TariffName(o.Tariff)
			from := dropoff{w.point(o.Dropoff.Point), o.Dropoff.Metres}
			reply.Offers = append(reply.Offers, offer{name, o.Offer.Price, o.Offer.MinDays, o.Offer.MaxDays, from})
		}
	}
	return appendJSON(dst, reply)
}

func (w *Writer) pointReply(p point, defaultSize string) pointReply {
	return pointReply{w.book.ID(), w.book.Currency().Code, defaultSize, p}
}

func (w *Writer) point(id tariff.PointID) point {
	p := w.book.Point(id)
	return point{
		Provider: p.Provider, ID: p.ID, Lat: p.Position.Lat, Lon: p.Position.Lon,
		Name: p.Name, Address: p.Address, Type: p.Type, Country: p.Country, Extra: byName(p.Extra),
		Sends: p.Sends, Receives: p.Receives, Limits: byName(p.Limits.Fields(w.book.Currency())),
	}
}

func byName(fields tariff.Fields) map[string]string {
	m := make(map[string]string, len(fields))
	for _, f := range fields {
		m[f.Name] = f.Value
	}
	return m
}

func appendJSON(dst []byte, v any) []byte {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err) // this package's types hold nothing that JSON lacks
	}
	return append(dst, text...)
}

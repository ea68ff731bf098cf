package reply

import (
	"encoding/json"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

type explanation struct {
	pointReply
	Shown   bool     `json:"shown"`
	Reason  *reason  `json:"reason,omitempty"`
	Tariffs []option `json:"tariffs"`
}

type reason struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

type option struct {
	Tariff   string        `json:"tariff"`
	Price    *tariff.Money `json:"price_minor,omitempty"`
	Reason   *reason       `json:"reason,omitempty"`
	Billable json.Number   `json:"billable_kg,omitempty"`
	Dropoff  *dropoff      `json:"dropoff,omitempty"`
	Route    *route        `json:"route,omitempty"`
	Base     *base         `json:"base,omitempty"`
	Fees     []fee         `json:"fees,omitempty"`
}

type route struct {
	From    string `json:"from_area"`
	To      string `json:"to_area"`
	Zone    string `json:"zone"`
	MinDays int    `json:"min_days"`
	MaxDays int    `json:"max_days"`
}

type base struct {
	Amount tariff.Money `json:"amount_minor"`
	UpTo   json.Number  `json:"up_to_kg"`
	Price  tariff.Money `json:"price_minor"`
	Steps  int64        `json:"extra_steps,omitempty"`
	Extra  tariff.Money `json:"extra_price_minor,omitempty"`
	Source string       `json:"source"`
}

type fee struct {
	Name   string       `json:"name"`
	Amount tariff.Money `json:"amount_minor"`
	Source string       `json:"source"`
}

// AppendExplanation appends why a point costs what it does, or is missing.
func (w *Writer) AppendExplanation(dst []byte, id tariff.PointID, e *tariff.Explanation, defaultSize string) []byte {
	reply := explanation{
		pointReply: w.pointReply(w.pointAndSource(id), defaultSize),
		Shown:      e.Refusal == nil, Reason: (*reason)(e.Refusal), Tariffs: []option{},
	}
	for i := range e.Options {
		reply.Tariffs = append(reply.Tariffs, w.option(&e.Options[i]))
	}
	return appendJSON(dst, reply)
}

func (w *Writer) pointAndSource(id tariff.PointID) point {
	p, row := w.point(id), w.book.Point(id)
	p.Area, p.Source = row.Area, row.Place.String()
	return p
}

func (w *Writer) option(o *tariff.Option) option {
	_, name := w.book.TariffName(o.Tariff)
	out := option{Tariff: name, Reason: (*reason)(o.Refusal)}
	if d := o.Dropoff; d != nil {
		out.Billable, out.Dropoff = json.Number(o.Billable.String()), &dropoff{w.pointAndSource(d.Point), d.Metres}
	}
	if r := o.Route; r != nil {
		out.Route = &route{r.From, r.To, r.Leg.Zone, r.Leg.MinDays, r.Leg.MaxDays}
	}
	if s := o.Sum; s != nil {
		out.Price = &o.Offer.Price
		out.Base = &base{s.Base, json.Number(s.Rate.UpTo.String()), s.Rate.Price, s.Steps, s.Rate.Extra, s.Rate.Place.String()}
		for _, c := range s.Charges {
			out.Fees = append(out.Fees, fee{c.Fee.Name, c.Amount, c.Fee.Place.String()})
		}
	}
	return out
}

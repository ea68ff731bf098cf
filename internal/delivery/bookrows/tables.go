// Package bookrows spells a checked book as rows of text, exactly, and builds the
// same book of them again.
//
// The rows are in the text format of PostgreSQL's COPY. So one writer and one reader
// serve both the database's tables and the copy that a replica keeps on its disk.
package bookrows

import (
	"time"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// Format rises with any change to the tables, or to how a book's ID is worked out.
const Format = 1

// A Version describes one published book.
type Version struct {
	Number    int64         `json:"version"`
	Format    int           `json:"format"`
	Book      string        `json:"book"`
	Currency  string        `json:"currency"`
	Timezone  string        `json:"timezone"`
	Rows      tariff.Counts `json:"rows"`
	Warnings  int           `json:"warning_count"`
	Published time.Time     `json:"published_at"`
}

// Is tells apart two versions with one number, as after a restore from a backup.
func (v Version) Is(other Version) bool {
	return v.Number == other.Number && v.Book == other.Book && v.Published.Equal(other.Published)
}

// A Table is one kind of row. The first column of each is the version's number.
type Table struct {
	Name    string
	Columns []string
	Order   string // the columns by which its rows must be sorted when read, if any

	write func(*row, *tariff.Book)
	read  func(*Loader) func(*row)
}

// Tables are in the order in which they must be read.
var Tables = []*Table{
	newTable("tariffs", "", (*row).tariff, (*tariff.Book).TariffRows, func(l *Loader, t *tariff.Tariff) { l.builder.AddTariff(*t) }),
	newTable("points", "", (*row).point, (*tariff.Book).PointRows, func(l *Loader, p *tariff.Point) { l.builder.AddPoint(*p) }),
	newTable("rates", "", (*row).rate, (*tariff.Book).RateRows, func(l *Loader, r *tariff.Rate) { l.builder.AddRate(*r) }),
	newTable("fees", "ordinal", (*row).fee, feesOf, func(l *Loader, f *fee) { l.builder.AddFee(f.Fee) }),
	newTable("areas", "number", (*row).area, areasOf, (*Loader).addArea),
	newTable("legs", "cell", (*row).cellLeg, legsOf, (*Loader).addLeg),
	newTable("matrices", "", (*row).matrixRow, matrixRowsOf, (*Loader).addMatrixRow),
	newTable("routes", "", (*row).route, routesOf, (*Loader).addRoute),
}

// The methods below are the format. Each lists a table's columns once, for naming,
// writing and reading alike.

func (r *row) tariff(t *tariff.Tariff) {
	r.text("provider", &t.Provider)
	r.text("tariff", &t.Name)
	r.currency(&t.Currency)
	r.list("from_types", &t.FromTypes)
	r.list("to_types", &t.ToTypes)
	optional(r, "volumetric_divisor", &t.Divisor.Volume, cubicCentimetres, 0)
	optional(r, "volumetric_per_kg", &t.Divisor.Per, kilograms, 0)
	optional(r, "volumetric_over_litres", &t.VolumetricOver, litres, 0)
	r.limits(&t.Limits)
	r.period(&t.Period)
	r.place(&t.Place)
}

func (r *row) point(p *tariff.Point) {
	r.text("provider", &p.Provider)
	r.text("id", &p.ID)
	r.degrees("lat", &p.Position.Lat)
	r.degrees("lon", &p.Position.Lon)
	r.optionalText("area", &p.Area)
	r.optionalText("name", &p.Name)
	r.optionalText("address", &p.Address)
	r.optionalText("type", &p.Type)
	r.optionalText("country", &p.Country)
	r.boolean("sends", &p.Sends)
	r.boolean("receives", &p.Receives)
	r.fields("extra", &p.Extra)
	r.limits(&p.Limits)
	r.period(&p.Period)
	r.place(&p.Place)
}

func (r *row) rate(x *tariff.Rate) {
	r.text("provider", &x.Provider)
	r.text("tariff", &x.Tariff)
	r.text("zone", &x.Zone)
	number(r, "up_to_kg", &x.UpTo, kilograms)
	number(r, "price", &x.Price, r.money)
	optional(r, "extra_price", &x.Extra, r.money, 0)
	optional(r, "extra_step_kg", &x.Step, kilograms, 0)
	r.period(&x.Period)
	r.place(&x.Place)
}

func (r *row) fee(f *fee) {
	number(r, "ordinal", &f.ordinal, whole)
	r.text("provider", &f.Provider)
	r.text("tariff", &f.Tariff)
	r.text("name", &f.Name)
	number(r, "amount", &f.Amount, r.money)
	number(r, "percent", &f.Percent, percent)
	r.basis("of", &f.Of)
	optional(r, "min", &f.least, r.money, noLeast)
	if r.reading {
		if f.Min, f.HasMin = 0, f.least != noLeast; f.HasMin {
			f.Min = f.least
		}
	}
	r.optionalText("zone", &f.Zone)
	optional(r, "over_kg", &f.OverWeight, kilograms, 0)
	optional(r, "over_length_cm", &f.OverLength, centimetres, 0)
	optional(r, "over_litres", &f.OverVolume, litres, 0)
	r.period(&f.Period)
	r.place(&f.Place)
}

func (r *row) route(x *route) {
	r.plan(&x.plan)
	r.text("from_area", &x.from)
	r.text("to_area", &x.to)
	r.leg(&x.Leg)
}

func (r *row) area(a *area) {
	r.text("provider", &a.provider)
	number(r, "number", &a.number, whole)
	r.text("area", &a.name)
}

func (r *row) cellLeg(l *cellLeg) {
	r.plan(&l.plan)
	number(r, "cell", &l.cell, whole)
	r.leg(&l.Leg)
}

func (r *row) matrixRow(m *matrixRow) {
	r.plan(&m.plan)
	r.text("from_area", &m.from)
	number(r, "width", &m.width, whole)
	r.bytes("cells", &m.cells)
}

func (r *row) plan(p *plan) {
	r.text("provider", &p.provider)
	r.text("tariff", &p.tariff)
}

func (r *row) leg(l *tariff.Leg) {
	r.text("zone", &l.Zone)
	if l.Zone == tariff.Closed {
		r.null("min_days")
		r.null("max_days")
	} else {
		number(r, "min_days", &l.MinDays, whole)
		number(r, "max_days", &l.MaxDays, whole)
	}
	r.period(&l.Period)
}

func (r *row) limits(l *tariff.Limits) {
	none := &tariff.NoLimits
	optional(r, "min_weight_kg", &l.MinWeight, kilograms, none.MinWeight)
	optional(r, "max_weight_kg", &l.MaxWeight, kilograms, none.MaxWeight)
	optional(r, "max_value", &l.MaxValue, r.money, none.MaxValue)
	optional(r, "max_length_cm", &l.MaxLength, centimetres, none.MaxLength)
	optional(r, "max_width_cm", &l.MaxWidth, centimetres, none.MaxWidth)
	optional(r, "max_height_cm", &l.MaxHeight, centimetres, none.MaxHeight)
	optional(r, "max_sum_cm", &l.MaxSum, centimetres, none.MaxSum)
	optional(r, "max_girth_cm", &l.MaxGirth, centimetres, none.MaxGirth)
	optional(r, "max_long_plus_short_cm", &l.MaxLongPlusShort, centimetres, none.MaxLongPlusShort)
}

func (r *row) period(p *tariff.Period) {
	r.instant("active_from", &p.From, tariff.Always.From)
	r.instant("active_until", &p.Until, tariff.Always.Until)
}

func (r *row) place(p *tariff.Place) {
	r.label("source_file", &p.File)
	number(r, "source_line", &p.Line, whole)
}

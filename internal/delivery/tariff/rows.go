package tariff

import (
	"fmt"
	"strconv"
	"strings"
)

// A Place is where a row came from.
type Place struct {
	File string // with the sheet, for a workbook
	Line int    // 0 for the file as a whole
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + " line " + strconv.Itoa(p.Line)
}

// A Point is a row of the points table.
type Point struct {
	Place Place
	Class
	ID, Area      string
	Position      Position
	Name, Address string
	Extra         Fields // other columns, kept for display
}

// A Class is what a point has in common with many others. It decides whether
// the point takes a parcel, wherever the point is.
type Class struct {
	Provider, Type, Country string
	Sends, Receives         bool
	Limits                  Limits
	Period                  Period
}

// A Tariff is a row of the tariffs table.
type Tariff struct {
	Place          Place
	Provider, Name string
	Currency       Currency
	// FromTypes and ToTypes are empty for any type. An item that no point has
	// as its type is read as a list separated by spaces.
	FromTypes, ToTypes []string
	Divisor            Divisor
	VolumetricOver     Volume
	Limits             Limits
	Period             Period
}

// Closed is the zone of a route that is not served.
const Closed = "-"

// A Leg is what a row of the routes table says about its two areas.
type Leg struct {
	Zone             string
	MinDays, MaxDays int
	Period           Period
}

// A Rate is a row of the rates table.
type Rate struct {
	Place                  Place
	Provider, Tariff, Zone string
	UpTo                   Weight
	Price                  Money
	Extra                  Money  // for each started Step above the last rate
	Step                   Weight // 0 if the row has no extra price
	Period                 Period
}

// A Basis is the amount of which a fee takes its percentage.
type Basis uint8

// The bases of a fee.
const (
	OfBase Basis = iota
	OfValue
	OfSubtotal
)

func (b Basis) String() string { return [...]string{"base", "value", "subtotal"}[b] }

// A Fee is a row of the fees table.
type Fee struct {
	Place                  Place
	Provider, Tariff, Name string
	Amount                 Money
	Percent                Percent
	Of                     Basis
	Min                    Money
	HasMin                 bool

	// The conditions. A zero one always holds.
	Zone       string
	OverWeight Weight
	OverLength Length
	OverVolume Volume
	Period     Period
}

// A Field is one cell of a row, as text.
type Field struct{ Name, Value string }

// Fields are the filled cells of a row. They spell each value in one way only,
// so they serve to compare rows, to hash them and to show them.
type Fields []Field

func (f *Fields) add(name, value string) {
	if value != "" {
		*f = append(*f, Field{name, value})
	}
}

func (f *Fields) addIf(set bool, name string, value any) {
	if set {
		f.add(name, fmt.Sprint(value))
	}
}

func (f Fields) get(name string) string {
	for _, field := range f {
		if field.Name == name {
			return field.Value
		}
	}
	return ""
}

func (f Fields) String() string {
	parts := make([]string, len(f))
	for i, field := range f {
		parts[i] = field.Name + " " + field.Value
	}
	return strings.Join(parts, ", ")
}

// A row is a row of any table but routes, which has too many to keep.
type row interface {
	// key says what the row is about. Of the rows with one key, one is active
	// at a time.
	key() string
	// values lists all else but the dates.
	values(Currency) Fields
	when() *Period
	where() Place
}

func (p *Point) key() string   { return fmt.Sprintf("point %q of %s", p.ID, fold(p.Provider)) }
func (p *Point) when() *Period { return &p.Period }
func (p *Point) where() Place  { return p.Place }

func (p *Point) values(c Currency) Fields {
	var f Fields
	f.add("lat", formatDegrees(p.Position.Lat))
	f.add("lon", formatDegrees(p.Position.Lon))
	f.add("area", fold(p.Area))
	f.add("name", p.Name)
	f.add("address", p.Address)
	f.add("type", fold(p.Type))
	f.add("country", fold(p.Country))
	f.addIf(!p.Sends, "sends", "no")
	f.addIf(!p.Receives, "receives", "no")
	return append(append(f, p.Limits.Fields(c)...), p.Extra...)
}

func (t *Tariff) key() string   { return "tariff " + tariffKey(t.Provider, t.Name) }
func (t *Tariff) when() *Period { return &t.Period }
func (t *Tariff) where() Place  { return t.Place }

func (t *Tariff) values(c Currency) Fields {
	var f Fields
	f.add("currency", t.Currency.Code)
	f.add("from_types", strings.Join(t.FromTypes, " "))
	f.add("to_types", strings.Join(t.ToTypes, " "))
	f.addIf(t.Divisor.Volume != 0, "volumetric_divisor", t.Divisor)
	f.addIf(t.VolumetricOver != 0, "volumetric_over_litres", t.VolumetricOver)
	return append(f, t.Limits.Fields(c)...)
}

func (r *Rate) key() string {
	return fmt.Sprintf("rate of %s in zone %s up to %v kg", tariffKey(r.Provider, r.Tariff), fold(r.Zone), r.UpTo)
}
func (r *Rate) when() *Period { return &r.Period }
func (r *Rate) where() Place  { return r.Place }

func (r *Rate) values(c Currency) Fields {
	f := Fields{{"price", c.Format(r.Price)}}
	f.addIf(r.Step != 0, "extra_price", c.Format(r.Extra))
	f.addIf(r.Step != 0, "extra_step_kg", r.Step)
	return f
}

func (f *Fee) key() string {
	var conditions Fields
	conditions.add("zone", fold(f.Zone))
	conditions.addIf(f.OverWeight != 0, "over_kg", f.OverWeight)
	conditions.addIf(f.OverLength != 0, "over_length_cm", f.OverLength)
	conditions.addIf(f.OverVolume != 0, "over_litres", f.OverVolume)
	key := fmt.Sprintf("fee %q of %s", fold(f.Name), tariffKey(f.Provider, f.Tariff))
	if len(conditions) > 0 {
		key += " (" + conditions.String() + ")"
	}
	return key
}
func (f *Fee) when() *Period { return &f.Period }
func (f *Fee) where() Place  { return f.Place }

func (f *Fee) values(c Currency) Fields {
	var v Fields
	v.addIf(f.Amount != 0, "amount", c.Format(f.Amount))
	v.addIf(f.Percent != 0, "percent", f.Percent)
	v.addIf(f.Percent != 0, "of", f.Of)
	v.addIf(f.HasMin, "min", c.Format(f.Min))
	return v
}

func (l *Leg) values() Fields {
	f := Fields{{"zone", fold(l.Zone)}}
	f.addIf(l.Zone != Closed, "min_days", l.MinDays)
	f.addIf(l.Zone != Closed, "max_days", l.MaxDays)
	return f
}

func tariffKey(provider, tariff string) string { return fold(provider) + "/" + fold(tariff) }

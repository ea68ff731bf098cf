package delivery

import (
	"bytes"
	"errors"
	"math/bits"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/delivery/reply"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// Defaults and limits of a request.
const (
	defaultLimit    = 1000
	maxLimit        = 10_000
	defaultRadiusKM = 50
	maxRadiusKM     = 20_100 // a little past the far side of the Earth
	maxFilterBytes  = 1024
)

// A params is a set of parameters. Names that differ only in unit are one.
type params uint16

const (
	fromLat params = 1 << iota
	fromLon
	weight
	bbox
	size
	value
	radius
	fromCountry
	at
	providers
	types
	limit
	zoom
	details
	format

	shipmentNeeds = fromLat | fromLon | weight
	ofShipment    = shipmentNeeds | size | value | radius | fromCountry | at
	ofView        = bbox | providers | types
)

// missing words what the parameters that can be required are, in their order.
var missing = [...][2]string{
	{"from_lat", "the seller's latitude, such as 59.43"},
	{"from_lon", "the seller's longitude, such as 24.75"},
	{"weight_kg", "the parcel's weight, such as 1.5"},
	{"bbox", "the map's edges as W,S,E,N, such as 24.6,59.3,24.9,59.5"},
}

// A request is what the parameters of any of the routes say. It borrows from
// the bytes that it was given, and parses them without allocating.
type request struct {
	shipment    tariff.Shipment
	view        tariff.View
	limit, zoom int
	options     reply.Options

	currency tariff.Currency
	given    params
}

func (r *request) reset(e *edition, now time.Time) {
	*r = request{
		shipment: tariff.Shipment{
			Parcel: tariff.Parcel{Size: e.defaultSize},
			Radius: defaultRadiusKM * 1000,
			At:     tariff.Instant(now.Unix()),
		},
		view:  tariff.View{Box: tariff.World, Providers: r.view.Providers[:0], Types: r.view.Types[:0]},
		limit: defaultLimit, zoom: -1,
		options:  reply.Options{DefaultSize: e.defaultSizeText},
		currency: e.book.Currency(),
	}
}

// require refuses a request that lacks one of the parameters.
func (r *request) require(needed params) error {
	if needed &^= r.given; needed != 0 {
		first := missing[bits.TrailingZeros16(uint16(needed))]
		return access.BadField(first[0], "is missing; give %s", first[1])
	}
	return nil
}

var (
	errTwice  = errors.New("repeats a parameter, or gives it in two units; give it once")
	errNoUnit = errors.New("is under an unknown name; use weight_kg, weight_lb, weight_oz, size_cm, size_in or radius_km")
)

// set takes one parameter, and returns which it was, or 0 for a name that is
// none. text is not empty.
func (r *request) set(name, text []byte) (params, error) {
	p, err := r.parse(name, text)
	if r.given&p&^(providers|types) != 0 {
		err = errTwice
	}
	r.given |= p
	if err != nil {
		shown := strings.ToValidUTF8(string(text[:min(len(text), 80)]), "?")
		return p, access.BadField(string(name), "%q %v", shown, err)
	}
	return p, nil
}

func (r *request) parse(name, text []byte) (p params, err error) {
	s := &r.shipment
	switch string(name) {
	case "from_lat":
		s.From.Lat, err = parseLat(text)
		return fromLat, err
	case "from_lon":
		s.From.Lon, err = parseLon(text)
		return fromLon, err
	case "bbox":
		r.view.Box, err = parseBox(text)
		return bbox, err
	case "weight_kg":
		return weight, r.setWeight(text, tariff.Kilogram)
	case "weight_lb":
		return weight, r.setWeight(text, tariff.Pound)
	case "weight_oz":
		return weight, r.setWeight(text, tariff.Ounce)
	case "size_cm":
		return size, r.setSize(text, tariff.Centimetre)
	case "size_in":
		return size, r.setSize(text, tariff.Inch)
	case "value":
		s.Parcel.Value, err = parseValue(text, r.currency)
		return value, err
	case "radius_km":
		s.Radius, err = parseRadius(text)
		return radius, err
	case "from_country":
		s.Country = text
		return fromCountry, checkFilter(s.Country)
	case "at":
		s.At, err = parseInstant(text)
		return at, err
	case "provider":
		return providers, addToFilter(&r.view.Providers, text)
	case "type":
		return types, addToFilter(&r.view.Types, text)
	case "limit":
		r.limit, err = parseWhole(text, 1, maxLimit)
		return limit, err
	case "zoom":
		r.zoom, err = parseZoom(text)
		return zoom, err
	case "details":
		r.options.Details, err = parseChoice(text, "false", "true")
		return details, err
	case "format":
		r.options.GeoJSON, err = parseChoice(text, "json", "geojson")
		return format, err
	}
	for _, measure := range [...]string{"weight", "size", "radius"} { // to pass one over would give a wrong price
		if stem, _, _ := bytes.Cut(name, []byte("_")); bytes.EqualFold(stem, []byte(measure)) {
			return 0, errNoUnit
		}
	}
	return 0, nil
}

func (r *request) setWeight(text []byte, unit tariff.Weight) (err error) {
	r.shipment.Parcel.Weight, err = parseWeight(text, unit)
	return err
}

func (r *request) setSize(text []byte, unit tariff.Length) (err error) {
	r.shipment.Parcel.Size, err = parseSize(text, unit)
	r.options.DefaultSize = ""
	return err
}

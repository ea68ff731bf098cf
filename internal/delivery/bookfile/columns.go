package bookfile

import (
	"slices"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/table"
)

// A column is one that some table of the book has.
type column uint8

const (
	colProvider column = iota
	colTariff
	colID
	colLat
	colLon
	colArea
	colName
	colAddress
	colType
	colCountry
	colSends
	colReceives
	colCurrency
	colFromTypes
	colToTypes
	colDivisor
	colVolumetricOver
	colFromArea
	colToArea
	colZone
	colMinDays
	colMaxDays
	colUpTo
	colPrice
	colExtraPrice
	colExtraStep
	colAmount
	colPercent
	colOf
	colMin
	colOverWeight
	colOverLength
	colOverVolume
	colMinWeight
	colMaxWeight
	colMaxValue
	colMaxLength
	colMaxWidth
	colMaxHeight
	colMaxSum
	colMaxGirth
	colMaxLongPlusShort
	colActiveFrom
	colActiveUntil
	columnCount
)

var columnNames = [columnCount]string{
	colProvider: "provider", colTariff: "tariff",
	colID: "id", colLat: "lat", colLon: "lon", colArea: "area",
	colName: "name", colAddress: "address", colType: "type", colCountry: "country",
	colSends: "sends", colReceives: "receives",
	colCurrency: "currency", colFromTypes: "from_types", colToTypes: "to_types",
	colDivisor: "volumetric_divisor", colVolumetricOver: "volumetric_over_litres",
	colFromArea: "from_area", colToArea: "to_area", colZone: "zone",
	colMinDays: "min_days", colMaxDays: "max_days",
	colUpTo: "up_to_kg", colPrice: "price", colExtraPrice: "extra_price", colExtraStep: "extra_step_kg",
	colAmount: "amount", colPercent: "percent", colOf: "of", colMin: "min",
	colOverWeight: "over_kg", colOverLength: "over_length_cm", colOverVolume: "over_litres",
	colMinWeight: "min_weight_kg", colMaxWeight: "max_weight_kg", colMaxValue: "max_value",
	colMaxLength: "max_length_cm", colMaxWidth: "max_width_cm", colMaxHeight: "max_height_cm",
	colMaxSum: "max_sum_cm", colMaxGirth: "max_girth_cm", colMaxLongPlusShort: "max_long_plus_short_cm",
	colActiveFrom: "active_from", colActiveUntil: "active_until",
}

func (c column) String() string { return columnNames[c] }

var (
	limitColumns = []column{
		colMinWeight, colMaxWeight, colMaxValue, colMaxLength, colMaxWidth, colMaxHeight,
		colMaxSum, colMaxGirth, colMaxLongPlusShort,
	}
	dateColumns = []column{colActiveFrom, colActiveUntil}
)

// Units may end a column's name, or follow the number in a cell.
var (
	weightUnits = map[string]tariff.Weight{
		"kg": tariff.Kilogram, "kgs": tariff.Kilogram, "kilogram": tariff.Kilogram, "kilograms": tariff.Kilogram, "кг": tariff.Kilogram,
		"g": tariff.Gram, "gram": tariff.Gram, "grams": tariff.Gram, "г": tariff.Gram,
		"lb": tariff.Pound, "lbs": tariff.Pound, "pound": tariff.Pound, "pounds": tariff.Pound,
		"oz": tariff.Ounce, "ounce": tariff.Ounce, "ounces": tariff.Ounce,
	}
	lengthUnits = map[string]tariff.Length{
		"cm": tariff.Centimetre, "см": tariff.Centimetre, "mm": tariff.Millimetre, "мм": tariff.Millimetre, "m": tariff.Metre,
		"in": tariff.Inch, "inch": tariff.Inch, "inches": tariff.Inch, `"`: tariff.Inch,
	}
	volumeUnits = map[string]tariff.Volume{
		"litres": tariff.Litre, "liters": tariff.Litre, "l": tariff.Litre, "л": tariff.Litre,
		"cu_in": tariff.CubicInch, "cu_ft": tariff.CubicFoot,
	}
)

// A spelling is one way to head a column.
type spelling struct {
	column column
	unit   string // a key of one of the maps of units, or inchesAPound
}

const inchesAPound = "in_lb"

var spellings = func() map[string]spelling {
	all := map[string]spelling{
		"latitude": {column: colLat}, "longitude": {column: colLon}, "lng": {column: colLon},
		"volumetric_divisor_" + inchesAPound: {colDivisor, inchesAPound},
	}
	for c := range columnCount {
		all[c.String()] = spelling{column: c}
		addUnits(all, c, "kg", weightUnits)
		addUnits(all, c, "cm", lengthUnits)
		addUnits(all, c, "litres", volumeUnits)
	}
	return all
}()

func addUnits[U any](all map[string]spelling, c column, usual string, units map[string]U) {
	if stem, ok := strings.CutSuffix(c.String(), "_"+usual); ok {
		for unit := range units {
			all[stem+"_"+unit] = spelling{c, unit}
		}
	}
}

// A kind is one of the book's five tables.
type kind struct {
	name       string
	optional   bool
	required   []column
	others     []column
	wideLayout string // its other form, with a column for each area or zone
}

var (
	tariffsTable = &kind{
		name:     "tariffs",
		required: []column{colProvider, colTariff, colCurrency},
		others:   slices.Concat([]column{colFromTypes, colToTypes, colDivisor, colVolumetricOver}, limitColumns, dateColumns),
	}
	pointsTable = &kind{
		name:     "points",
		required: []column{colProvider, colID, colLat, colLon, colArea},
		others:   slices.Concat([]column{colName, colAddress, colType, colCountry, colSends, colReceives}, limitColumns, dateColumns),
	}
	ratesTable = &kind{
		name: "rates", wideLayout: "grid",
		required: []column{colProvider, colTariff, colZone, colUpTo, colPrice},
		others:   slices.Concat([]column{colExtraPrice, colExtraStep}, dateColumns),
	}
	feesTable = &kind{
		name: "fees", optional: true,
		required: []column{colProvider, colTariff, colName},
		others: slices.Concat(
			[]column{colAmount, colPercent, colOf, colMin, colZone, colOverWeight, colOverLength, colOverVolume}, dateColumns),
	}
	routesTable = &kind{
		name: "routes", wideLayout: "matrix",
		required: []column{colProvider, colTariff, colFromArea, colToArea, colZone, colMinDays, colMaxDays},
		others:   dateColumns,
	}

	// kinds is in the order that the builder takes them.
	kinds = []*kind{tariffsTable, pointsTable, ratesTable, feesTable, routesTable}
)

func kindNamed(name string) *kind {
	for _, k := range kinds {
		if strings.EqualFold(strings.TrimSpace(name), k.name) {
			return k
		}
	}
	return nil
}

func kindNames() (names []string) {
	for _, k := range kinds {
		names = append(names, k.name)
	}
	return names
}

// spelling returns the column of this table that a heading names.
func (k *kind) spelling(heading string) (spelling, bool) {
	s, ok := spellings[table.Key(heading)]
	return s, ok && (slices.Contains(k.required, s.column) || slices.Contains(k.others, s.column))
}

func (k *kind) columnNames() (names []string) {
	for _, c := range slices.Concat(k.required, k.others) {
		names = append(names, c.String())
	}
	return names
}

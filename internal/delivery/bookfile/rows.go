package bookfile

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

func (s *sheet) readTariff() {
	t := tariff.Tariff{
		Place:    s.place,
		Provider: s.cell(colProvider).needed().keptName(),
		Name:     s.cell(colTariff).needed().keptName(),
	}
	if c := s.cell(colCurrency).needed(); !c.empty() {
		var err error
		t.Currency, err = tariff.ParseCurrency(c.text)
		c.check(err)
		s.currency = cmp.Or(t.Currency, s.currency)
	}
	t.FromTypes, t.ToTypes = s.cell(colFromTypes).list(), s.cell(colToTypes).list()
	t.Divisor, t.VolumetricOver = s.cell(colDivisor).divisor(), s.cell(colVolumetricOver).volume()
	t.Limits, t.Period = s.limits(), s.period()
	if s.faulty {
		s.Mention(t.Provider, t.Name, "")
		return
	}
	s.AddTariff(t)
}

// maxDisplay bounds a point's name, address and other columns together.
const maxDisplay = 16 << 10

// roundedID is what a spreadsheet makes of a long number.
var roundedID = regexp.MustCompile(`^\d([.,]\d+)?E\+\d\d$`)

func (s *sheet) readPoint() {
	p := tariff.Point{
		Place: s.place,
		Class: tariff.Class{
			Provider: s.cell(colProvider).needed().keptName(),
			Type:     s.cell(colType).keptName(),
			Country:  s.cell(colCountry).keptName(),
			Sends:    s.cell(colSends).yesUnlessNo(),
			Receives: s.cell(colReceives).yesUnlessNo(),
			Limits:   s.limits(),
			Period:   s.period(),
		},
		ID:   s.cell(colID).needed().keptName(),
		Area: s.cell(colArea).keptName(),
		Position: tariff.Position{
			Lat: s.cell(colLat).needed().degrees("N", "S"),
			Lon: s.cell(colLon).needed().degrees("E", "W"),
		},
		Name:    strings.Clone(s.cell(colName).text),
		Address: strings.Clone(s.cell(colAddress).text),
	}
	if roundedID.MatchString(p.ID) {
		s.cell(colID).refusef("is a long number that a spreadsheet has rounded; format the column as text, and enter the ids again")
	}
	size := len(p.Name) + len(p.Address)
	for _, other := range s.others {
		repeated := slices.ContainsFunc(p.Extra, func(f tariff.Field) bool { return f.Name == other.heading })
		if value := s.cells[other.index]; value != "" && other.heading != "" && !repeated {
			p.Extra = append(p.Extra, tariff.Field{Name: other.heading, Value: strings.Clone(value)})
			size += len(other.heading) + len(value)
		}
		if size > maxDisplay {
			break
		}
	}
	if size > maxDisplay {
		s.faultf("the name, address and other columns are over %d KiB together; shorten them, or map a column to %q in %s", maxDisplay>>10, ignored, manifestName)
	}
	if !s.faulty {
		s.AddPoint(p)
	}
}

func (s *sheet) readRate() {
	r := s.rateRow()
	r.Zone = s.cell(colZone).needed().keptName()
	upTo, unit := s.cell(colUpTo).needed().weightAndUnit()
	r.UpTo, r.Price = upTo, s.cell(colPrice).needed().money()
	if extra := s.cell(colExtraPrice); !extra.empty() {
		r.Extra, r.Step = extra.money(), s.step(s.cell(colExtraStep), unit)
	}
	if s.faulty {
		s.Mention(r.Provider, r.Tariff, r.Zone)
		return
	}
	s.AddRate(r)
}

// rateRow reads what a list of rates and a grid have in common.
func (s *sheet) rateRow() tariff.Rate {
	return tariff.Rate{
		Place:    s.place,
		Provider: s.cell(colProvider).needed().keptName(),
		Tariff:   s.cell(colTariff).needed().keptName(),
		Period:   s.period(),
	}
}

// step reads the weight of an extra step: by default 1 kg, or 1 lb where the
// rates are in pounds or ounces.
func (s *sheet) step(c cell, unit tariff.Weight) tariff.Weight {
	if c.empty() {
		if unit == tariff.Pound || unit == tariff.Ounce {
			return tariff.Pound
		}
		return tariff.Kilogram
	}
	wasFaulty := s.faulty
	step := c.weight()
	if step == 0 && s.faulty == wasFaulty {
		c.refusef("is no step; give a weight above 0, or leave it empty")
	}
	return step
}

var bases = map[string]tariff.Basis{"": tariff.OfBase, "base": tariff.OfBase, "value": tariff.OfValue, "subtotal": tariff.OfSubtotal}

func (s *sheet) readFee() {
	f := tariff.Fee{
		Place:      s.place,
		Provider:   s.cell(colProvider).needed().keptName(),
		Tariff:     s.cell(colTariff).needed().keptName(),
		Name:       s.cell(colName).needed().keptName(),
		Amount:     s.cell(colAmount).money(),
		Percent:    s.cell(colPercent).percent(),
		Min:        s.cell(colMin).money(),
		HasMin:     !s.cell(colMin).empty(),
		Zone:       s.cell(colZone).keptName(),
		OverWeight: s.cell(colOverWeight).weight(),
		OverLength: s.cell(colOverLength).length(),
		OverVolume: s.cell(colOverVolume).volume(),
		Period:     s.period(),
	}
	if f.Zone == tariff.Any {
		f.Zone = ""
	}
	var ok bool
	if f.Of, ok = bases[strings.ToLower(s.cell(colOf).text)]; !ok {
		s.cell(colOf).refusef("is not what a percentage can be of; write base, value or subtotal")
	}
	if !s.faulty {
		s.AddFee(f)
	}
}

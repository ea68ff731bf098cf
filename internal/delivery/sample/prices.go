package sample

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
)

// A plan is one made-up tariff.
type plan struct {
	provider, name string
	terms          string // the rest of its row in tariffs.csv
	cents          int    // for its lightest parcel within one town
	kmADay         float64
}

var plans = []plan{
	{"kite", "locker", "locker office,locker,,,20,1000", 249, 350},
	{"kite", "standard", ",,5000,,30,", 349, 450},
	{"heron", "parcel", ",,4000,27,50,5000", 319, 300},
	{"lark", "economy", ",,6000,,25,500", 199, 220},
}

// zoneEdges are the kilometres at which the zones from A end. The last zone has
// no end.
var zoneEdges = []float64{15, 60, 150, 300, 550, 900, 1300, 1800}

func writeTariffs(w *bufio.Writer) {
	fmt.Fprintln(w, "provider,tariff,currency,from_types,to_types,volumetric_divisor,volumetric_over_litres,max_weight_kg,max_value")
	for _, p := range plans {
		fmt.Fprintf(w, "%s,%s,EUR,%s\n", p.provider, p.name, p.terms)
	}
}

func writeRates(w *bufio.Writer) {
	weights := []float64{0.5, 1, 2, 3, 5, 10, 15, 20}
	fmt.Fprintln(w, "provider,tariff,zone,up_to_kg,price,extra_price")
	for _, p := range plans {
		for zone := range len(zoneEdges) + 1 {
			for i, kg := range weights {
				extra := ""
				if i == len(weights)-1 && p.name != "locker" {
					extra = euros(40 + 10*zone)
				}
				fmt.Fprintf(w, "%s,%s,%c,%g,%s,%s\n", p.provider, p.name, 'A'+zone, kg, euros(p.cents+40*zone+10*int(kg*float64(3+zone))), extra)
			}
		}
	}
}

func euros(cents int) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }

func writeFees(w *bufio.Writer) {
	w.WriteString(`provider,tariff,name,amount,percent,of,min,zone,over_kg,over_length_cm
kite,*,insurance,,0.5,value,,,,
kite,standard,oversize,4.00,,,,,,100
kite,*,fuel,,6,subtotal,,,,
heron,*,heavy,5.00,,,,,30,
heron,*,insurance,,1,value,0.20,,,
lark,economy,in town,-0.30,,,,A,,
lark,*,fuel,,8.5,base,,,,
`)
}

// A leg is a made-up route. Its zone is -1 if it is closed.
type leg struct{ zone, minDays, maxDays int }

func (p *plan) leg(from, to *area) leg {
	km := distanceKM(from.centre, to.centre)
	zone, _ := slices.BinarySearch(zoneEdges, km)
	l := leg{zone: zone, minDays: 1 + int(km/p.kmADay)}
	l.maxDays = l.minDays + 1 + zone/4
	for _, remote := range [...]bool{from.remote, to.remote} {
		if remote {
			l.maxDays += 2
		}
	}
	return l
}

// writeRoutes gives every tariff a route from every area to every area.
func (c *Country) writeRoutes(w *bufio.Writer) {
	writeRow := c.writeListRows
	if c.spec.Matrix {
		w.WriteString("provider,tariff,from_area")
		for _, to := range c.areas {
			w.WriteString("," + to.name)
		}
		w.WriteString("\n")
		writeRow = writeMatrixRow
	} else {
		w.WriteString("provider,tariff,from_area,to_area,zone,min_days,max_days\n")
	}
	r, legs := c.spec.random(3), make([]leg, len(c.areas))
	for _, p := range plans {
		for _, from := range c.areas {
			for i := range legs {
				if legs[i] = p.leg(&from, &c.areas[i]); r.Float64() < c.spec.Closed {
					legs[i].zone = -1
				}
			}
			writeRow(w, p.provider+","+p.name+","+from.name, legs)
		}
	}
}

func (c *Country) writeListRows(w *bufio.Writer, start string, legs []leg) {
	for i, l := range legs {
		if l.zone < 0 {
			fmt.Fprintf(w, "%s,%s,-,,\n", start, c.areas[i].name)
		} else {
			fmt.Fprintf(w, "%s,%s,%c,%d,%d\n", start, c.areas[i].name, 'A'+l.zone, l.minDays, l.maxDays)
		}
	}
}

func writeMatrixRow(w *bufio.Writer, start string, legs []leg) {
	row := append(w.AvailableBuffer(), start...)
	for _, l := range legs {
		if l.zone < 0 {
			row = append(row, ",-"...)
		} else {
			row = strconv.AppendInt(append(row, ',', byte('A'+l.zone), ' '), int64(l.minDays), 10)
			row = strconv.AppendInt(append(row, '-'), int64(l.maxDays), 10)
		}
	}
	w.Write(append(row, '\n'))
}

package reply

import (
	"math"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// AppendClusters appends the result of [tariff.Book.Clusters].
func (w *Writer) AppendClusters(dst []byte, r *tariff.Result, opts Options) []byte {
	dst = appendInt(w.appendHead(dst, opts.DefaultSize), `,"zoom":`, r.Zoom)
	if opts.GeoJSON {
		dst = append(dst, openFeatures...)
	} else {
		dst = append(dst, `,"clusters":[`...)
	}
	for i := range r.Clusters {
		c := &r.Clusters[i]
		centre := tariff.Position{Lat: round(c.Centre.Lat), Lon: round(c.Centre.Lon)}
		if dst = separate(dst, i); opts.GeoJSON {
			dst = append(appendCluster(openFeature(dst, centre), c), "}}"...)
		} else {
			dst = append(appendPosition(appendCluster(dst, c), centre), '}')
		}
	}
	return append(dst, "]}"...)
}

func appendCluster(dst []byte, c *tariff.Cluster) []byte {
	dst = appendInt(appendInt(dst, `{"count":`, c.Count), `,"price_minor":`, c.Price)
	dst = appendFloat(appendFloat(dst, `,"bbox":[`, c.Bounds.West), ",", c.Bounds.South)
	dst = appendFloat(appendFloat(dst, ",", c.Bounds.East), ",", c.Bounds.North)
	return append(dst, ']')
}

// round keeps about a centimetre.
func round(degrees float64) float64 { return math.Round(degrees*1e7) / 1e7 }

package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/delivery"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

// The flags stay text, for the route's own parser to read.
type deliveryQuoteCommand struct {
	Book        string   `arg:"" help:"A folder of tables, or a workbook."`
	From        string   `required:"" placeholder:"LAT,LON" help:"Where the seller is."`
	BBox        string   `required:"" name:"bbox" placeholder:"W,S,E,N" help:"The edges of the buyer's map."`
	WeightKg    string   `placeholder:"N" help:"The parcel's weight."`
	WeightLb    string   `placeholder:"N" help:"The same, in pounds."`
	WeightOz    string   `placeholder:"N" help:"The same, in ounces."`
	SizeCm      string   `placeholder:"LxWxH" help:"The parcel's sides."`
	SizeIn      string   `placeholder:"LxWxH" help:"The same, in inches."`
	Value       string   `placeholder:"AMOUNT" help:"The declared value, such as 49.90 (0)."`
	Limit       string   `placeholder:"N" help:"The most points to list (1000)."`
	RadiusKm    string   `placeholder:"N" help:"How far the seller goes to a drop-off (50)."`
	FromCountry string   `placeholder:"COUNTRY" help:"The country that the drop-off must be in."`
	At          string   `placeholder:"TIME" help:"When, such as 2027-01-31T12:00:00Z (now)."`
	Provider    []string `placeholder:"NAME" help:"Only these providers."`
	Type        []string `placeholder:"NAME" help:"Only receiving points of these types."`
	Details     bool     `help:"Add names, addresses and other columns to the JSON."`
	Format      string   `placeholder:"FORMAT" help:"geojson prints a FeatureCollection."`

	DefaultSizeCm delivery.Size `placeholder:"LxWxH" help:"As in delivery.default_size_cm (30x20x10)."`
	bookFlags
}

func (*deliveryQuoteCommand) Help() string {
	return `With --json it prints the very reply of GET /v1/delivery/quotes.

Examples:

  evenkeel delivery quote ./tariffs --from 59.43,24.75 --bbox 26.6,58.3,26.8,58.4 --weight-kg 1.5
  evenkeel delivery quote ./tariffs --from 40.7,-74 --bbox -71.2,42.3,-71,42.4 --weight-lb 2 --json`
}

func (c *deliveryQuoteCommand) parameters() map[string]string {
	lat, lon, _ := strings.Cut(c.From, ",")
	return map[string]string{
		"from_lat": strings.TrimSpace(lat), "from_lon": strings.TrimSpace(lon), "bbox": c.BBox,
		"weight_kg": c.WeightKg, "weight_lb": c.WeightLb, "weight_oz": c.WeightOz,
		"size_cm": c.SizeCm, "size_in": c.SizeIn, "value": c.Value, "limit": c.Limit,
		"radius_km": c.RadiusKm, "from_country": c.FromCountry, "at": c.At,
		"provider": strings.Join(c.Provider, ","), "type": strings.Join(c.Type, ","),
		"details": strconv.FormatBool(c.Details), "format": c.Format,
	}
}

func (c *deliveryQuoteCommand) Run(out *output) error {
	book, err := c.loadSound(c.Book)
	if err != nil {
		return err
	}
	asJSON := out.json || c.Format != ""
	c.Details = c.Details || !asJSON
	body, err := delivery.Quote(book, c.DefaultSizeCm, c.parameters())
	if problem, ok := errors.AsType[*access.Problem](err); ok {
		return usageError{flagOf(problem.Field) + strings.TrimPrefix(problem.Detail, problem.Field)}
	} else if err != nil {
		return err
	}
	if asJSON {
		_, err := fmt.Fprintf(out.stdout, "%s\n", body)
		return err
	}
	var reply quoteReply
	if err := json.Unmarshal(body, &reply); err != nil {
		return err
	}
	return out.result(nil, func(w io.Writer) { reply.print(w, book.Currency()) })
}

func flagOf(parameter string) string {
	switch parameter {
	case "from_lat":
		return "the latitude of --from"
	case "from_lon":
		return "the longitude of --from"
	}
	return "--" + strings.ReplaceAll(parameter, "_", "-")
}

type quoteReply struct {
	DefaultSize string `json:"default_size_cm"`
	Truncated   bool
	Dropoffs    []struct {
		Provider, Tariff, ID string
		Metres               int `json:"distance_m"`
	}
	Quotes []struct {
		Provider, ID, Tariff, Name, Address string
		Price                               tariff.Money `json:"price_minor"`
		MinDays                             int          `json:"min_days"`
		MaxDays                             int          `json:"max_days"`
	}
}

func (r *quoteReply) print(w io.Writer, currency tariff.Currency) {
	if len(r.Quotes) == 0 {
		fmt.Fprintln(w, "No point in the box is served. A server's explain route says why, for any one point.")
	} else {
		t := report.Table{Columns: []report.Column{
			{Name: "PROVIDER"}, {Name: "POINT"}, {Name: "TARIFF"}, {Name: currency.Code, Numeric: true}, {Name: "DAYS"}, {Name: "NAME"}, {Name: "ADDRESS"},
		}}
		for _, q := range r.Quotes {
			t.Rows = append(t.Rows, []string{q.Provider, q.ID, q.Tariff, currency.Format(q.Price), fmt.Sprintf("%d-%d", q.MinDays, q.MaxDays), q.Name, q.Address})
		}
		t.WithoutEmptyColumns().WriteText(w)
		fmt.Fprintln(w)
	}
	for _, d := range r.Dropoffs {
		fmt.Fprintln(w, report.Printable(fmt.Sprintf("The drop-off for %s %s is point %s, %d m away.", d.Provider, d.Tariff, d.ID, d.Metres)))
	}
	if r.DefaultSize != "" {
		fmt.Fprintf(w, "The size was taken to be %s cm; --size-cm gives another.\n", r.DefaultSize)
	}
	if r.Truncated {
		fmt.Fprintln(w, "More points are served; raise --limit to see them.")
	}
}

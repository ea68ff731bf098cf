package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// settings suit a server whose whole working set is in memory, and never changes.
var settings = []string{
	"shared_buffers=7GB", "effective_cache_size=12GB", "work_mem=32MB", "random_page_cost=1",
	"plan_cache_mode=force_generic_plan", "jit=off", "max_parallel_workers_per_gather=0",
	"autovacuum=off", "track_activities=off", "track_counts=off", "update_process_title=off",
}

// Each column is the narrowest that holds the book's values, and each index covers
// its query. The tables are unlogged only so that they fill sooner.
const createTables = `
	create unlogged table if not exists send (
		lon float8 not null, lat float8 not null, x float8 not null, y float8 not null, z float8 not null,
		active_from timestamptz not null, active_until timestamptz not null,
		id int4 not null, provider int2 not null, origin int2 not null,
		max_kg int2 not null, max_value int2 not null, max_length int2 not null, max_width int2 not null, max_height int2 not null, max_sum int2 not null
	);
	create index if not exists send_by_place on send (lon, lat, active_from, active_until)
		include (x, y, z, id, provider, origin, max_kg, max_value, max_length, max_width, max_height, max_sum) with (fillfactor = 100);
	create index if not exists send_by_provider on send (provider, lon, lat, active_from, active_until)
		include (x, y, z, id, origin, max_kg, max_value, max_length, max_width, max_height, max_sum) with (fillfactor = 100);

	create unlogged table if not exists receive (
		origin int2 not null,                  -- a provider's area
		lon int4 not null, lat int4 not null,  -- in millionths of a degree
		id int4 not null,
		leg1 int2 not null, leg2 int2 not null, -- zone and days, by the provider's two tariffs; 0 if not served
		max_kg int2 not null, max_value int2 not null, max_length int2 not null, max_width int2 not null, max_height int2 not null, max_sum int2 not null
	);
	create index if not exists receive_by_origin on receive (origin, lon, lat)
		include (id, leg1, leg2, max_kg, max_value, max_length, max_width, max_height, max_sum) with (fillfactor = 100)`

// A carrier is one provider of the book.
type carrier struct {
	name     string
	tariffs  []tariff.Tariff
	matrices []tariff.Matrix
	points   []stop // by longitude
}

// A stop is a point, in the tables' terms.
type stop struct {
	tariff.Point
	id     int32
	area   tariff.Area
	limits [6]int16
}

func carriersOf(book *tariff.Book) (carriers []*carrier) {
	named := map[string]*carrier{}
	for m := range book.Matrices() {
		if named[m.Provider] == nil {
			named[m.Provider] = &carrier{name: m.Provider}
			carriers = append(carriers, named[m.Provider])
		}
		named[m.Provider].matrices = append(named[m.Provider].matrices, m)
	}
	for t := range book.TariffRows() {
		named[t.Provider].tariffs = append(named[t.Provider].tariffs, t)
	}
	for _, c := range carriers {
		areas := map[string]tariff.Area{}
		for a := range c.matrices[0].Areas() {
			areas[c.matrices[0].AreaName(a)] = a
		}
		for p := range book.PointRows() {
			if id, _ := strconv.Atoi(p.ID); p.Provider == c.name {
				c.points = append(c.points, stop{p, int32(id), areas[p.Area], wholeUnits(p.Limits)})
			}
		}
		slices.SortFunc(c.points, func(a, b stop) int {
			return cmp.Or(cmp.Compare(a.Position.Lon, b.Position.Lon), cmp.Compare(a.Position.Lat, b.Position.Lat))
		})
	}
	return carriers
}

// wholeUnits gives kilograms, euros and centimetres, in which the book's limits are whole.
func wholeUnits(l tariff.Limits) [6]int16 {
	whole := func(n, unit int64) int16 { return int16(min(n/unit, math.MaxInt16)) }
	const cm = int64(tariff.Centimetre)
	return [...]int16{
		whole(int64(l.MaxWeight), int64(tariff.Kilogram)), whole(int64(l.MaxValue), 100),
		whole(int64(l.MaxLength), cm), whole(int64(l.MaxWidth), cm), whole(int64(l.MaxHeight), cm), whole(int64(l.MaxSum), cm),
	}
}

func originOf(provider int, area tariff.Area) int16 { return int16(provider<<13) + int16(area) }

func millionths(degrees float64) int32 { return int32(math.Round(degrees * 1e6)) }

func unitVector(p tariff.Position) (x, y, z float64) {
	sinLat, cosLat := math.Sincos(p.Lat * math.Pi / 180)
	sinLon, cosLon := math.Sincos(p.Lon * math.Pi / 180)
	return cosLat * cosLon, cosLat * sinLon, sinLat
}

// fill writes the tables in the order of their indexes, which leaves both clustered and
// packed. It goes on from where an earlier run stopped, and stops between two origins
// once it is past the deadline.
func fill(ctx context.Context, conn *pgx.Conn, carriers []*carrier, deadline time.Time) (done bool, _ error) {
	if _, err := conn.Exec(ctx, createTables); err != nil {
		return false, err
	}
	var hasSenders bool
	var last int16
	err := conn.QueryRow(ctx, `select exists (select from send), (select coalesce(max(origin), -1) from receive)`).Scan(&hasSenders, &last)
	if err == nil && !hasSenders {
		err = fillSend(ctx, conn, carriers)
	}
	if err != nil {
		return false, err
	}
	for provider, c := range carriers {
		for _, area := range c.sendingAreas() {
			if origin := originOf(provider, area); origin > last {
				if time.Now().After(deadline) {
					fmt.Fprintf(os.Stderr, "filled up to area %d of %s\n", area, c.name)
					return false, nil
				}
				if err := c.fillReceive(ctx, conn, origin, area); err != nil {
					return false, err
				}
			}
		}
	}
	// Index-only scans need a vacuum.
	if err = conn.QueryRow(ctx, `select exists (select from pg_stats where tablename = 'receive')`).Scan(&done); err == nil && !done {
		_, err = conn.Exec(ctx, `vacuum (analyze) send, receive`)
	}
	return true, err
}

const limitColumns = " max_kg max_value max_length max_width max_height max_sum"

func fillSend(ctx context.Context, conn *pgx.Conn, carriers []*carrier) error {
	from, until := time.Unix(0, 0), time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	var rows [][]any
	for provider, c := range carriers {
		for _, p := range c.points {
			if x, y, z := unitVector(p.Position); p.Sends {
				rows = append(rows, p.withLimits(p.Position.Lon, p.Position.Lat, x, y, z, from, until, p.id, int16(provider), originOf(provider, p.area)))
			}
		}
	}
	columns := strings.Fields("lon lat x y z active_from active_until id provider origin" + limitColumns)
	if _, err := conn.CopyFrom(ctx, pgx.Identifier{"send"}, columns, pgx.CopyFromRows(rows)); err != nil {
		return err
	}
	_, err := conn.Exec(ctx, `cluster send using send_by_place`)
	return err
}

func (p *stop) withLimits(values ...any) []any {
	for _, limit := range p.limits {
		values = append(values, limit)
	}
	return values
}

// sendingAreas are the only ones that need rows in receive.
func (c *carrier) sendingAreas() (areas []tariff.Area) {
	for _, p := range c.points {
		if p.Sends {
			areas = append(areas, p.area)
		}
	}
	slices.Sort(areas)
	return slices.Compact(areas)
}

// fillReceive writes COPY's binary format itself, since boxing the values would take
// longer than the server takes to store them.
func (c *carrier) fillReceive(ctx context.Context, conn *pgx.Conn, origin int16, from tariff.Area) error {
	open := c.openCells(from)
	w := newCopyWriter()
	for _, p := range c.points {
		var legs [2]int16
		for i, t := range c.tariffs {
			if len(t.ToTypes) == 0 || slices.Contains(t.ToTypes, p.Type) {
				legs[i] = open[i][p.area]
			}
		}
		if legs != [2]int16{} {
			w.row(12)
			w.int2(origin)
			w.int4(millionths(p.Position.Lon), millionths(p.Position.Lat), p.id)
			w.int2(legs[:]...)
			w.int2(p.limits[:]...)
		}
	}
	_, err := conn.PgConn().CopyFrom(ctx, w.end(), `copy receive from stdin (format binary)`)
	return err
}

// openCells gives each tariff's cell for each area, or 0 for a closed route.
func (c *carrier) openCells(from tariff.Area) (cells [][]int16) {
	for _, m := range c.matrices {
		row := make([]int16, m.Areas())
		for to, cell := range m.From(from) {
			for leg := range m.Legs(cell) {
				if leg.Zone != tariff.Closed {
					row[to] = int16(cell)
				}
			}
		}
		cells = append(cells, row)
	}
	return cells
}

package tariff

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Limits on a book.
const (
	maxPoints  = 1_000_000 // below 2^rankBits
	maxTariffs = 10_000
	maxFees    = 100_000
	maxRates   = 5_000_000
	maxAreas   = 200_000 // of one provider
	MaxDays    = 365
)

// A Builder checks rows and makes a [Book] of them. Give it the tables in this
// order, since each refers to those before: tariffs, points, rates, fees,
// routes. It keeps the rows, and copies none of their strings.
type Builder struct {
	Report

	book      *Book
	providers map[string]*providerDraft // by key
	tariffs   []*Tariff
	points    []*Point
	rates     []*Rate
	indexed   bool // the points are in their trees
	lenient   bool
	digest    digest
	origins   int // kept by all the Routes
}

// A providerDraft is a provider and what is only needed to build it.
type providerDraft struct {
	*provider
	routes    map[string]*Routes // by the tariff's key
	areaIDs   map[string]Area    // by key
	areaSalts []digest           // by Area
	types     map[string]bool    // keys of its points' types
	inPoints  int                // areas[:inPoints] have points; the rest are only in routes
	crowded   bool               // it has too many areas, and that is reported
}

// NewBuilder starts a book whose dates were read in timezone.
func NewBuilder(timezone *time.Location) *Builder {
	return &Builder{book: &Book{timezone: timezone}, providers: map[string]*providerDraft{}}
}

// Currency returns the currency of the first tariff, in which the other tables'
// amounts are to be read. Until there is one, it has room for any decimals.
func (b *Builder) Currency() Currency {
	return cmp.Or(b.book.currency, Currency{Decimals: 4})
}

// Mention notes the names in a row of tariffs or rates that could not be read,
// so that the rows which refer to them are not reported as well.
func (b *Builder) Mention(provider, tariff, zone string) {
	if r := b.plan(provider, tariff); zone != "" {
		r.zone(zone)
	}
}

// MentionAll does as [Builder.Mention] for a whole table that could not be read.
func (b *Builder) MentionAll() { b.lenient = true }

func (b *Builder) provider(text string) *providerDraft {
	p := b.providers[fold(text)]
	if p == nil {
		p = &providerDraft{
			provider: &provider{name: newName(text)}, inPoints: 1,
			routes: map[string]*Routes{}, areaIDs: map[string]Area{}, types: map[string]bool{},
		}
		p.area(Any)
		b.providers[p.key] = p
	}
	return p
}

func (b *Builder) plan(provider, tariff string) *Routes {
	p := b.provider(provider)
	r := p.routes[fold(tariff)]
	if r == nil {
		r = newRoutes(b, p, tariff)
		p.routes[r.plan.key] = r
	}
	return r
}

// AddTariff adds a row of the tariffs table.
func (b *Builder) AddTariff(t Tariff) {
	if t.Provider == Any || t.Name == Any {
		b.Faultf(t.Place, "%q is not a name; give each provider and tariff its own", Any)
		return
	}
	if !b.count(t.Place, &b.book.counts.Tariffs, maxTariffs, "tariffs") {
		return
	}
	b.book.currency = cmp.Or(b.book.currency, t.Currency)
	if t.Currency != b.book.currency {
		b.Faultf(t.Place, "currency %s differs from %s in %v; a book has one currency, so convert the prices or serve two books",
			t.Currency.Code, b.book.currency.Code, b.tariffs[0].Place)
	}
	t.Limits = b.checkLimits(t.Place, t.Limits)
	b.checkPeriod(t.Place, t.Period)
	r := b.plan(t.Provider, t.Name)
	r.provider.spell(t.Provider)
	r.plan.spell(t.Name)
	b.tariffs = append(b.tariffs, &t)
}

// AddPoint adds a row of the points table.
func (b *Builder) AddPoint(p Point) {
	if !b.count(p.Place, &b.book.counts.Points, maxPoints, "points") {
		return
	}
	if !World.contains(p.Position) {
		mend := "lat is from -90 to 90, and lon from -180 to 180"
		if World.contains(p.Position.swapped()) {
			mend = "lat and lon look swapped"
		}
		b.Faultf(p.Place, "lat %s, lon %s is not on Earth; %s", formatDegrees(p.Position.Lat), formatDegrees(p.Position.Lon), mend)
		return
	}
	p.Position = Position{p.Position.Lat + 0, p.Position.Lon + 0} // never -0
	p.Limits = b.checkLimits(p.Place, p.Limits)
	b.checkPeriod(p.Place, p.Period)
	slices.SortFunc(p.Extra, func(a, b Field) int { return cmp.Compare(a.Name, b.Name) })
	b.points = append(b.points, &p)
}

// AddRate adds a row of the rates table.
func (b *Builder) AddRate(r Rate) {
	routes := b.Routes(r.Place, r.Provider, r.Tariff)
	if routes == nil || !b.count(r.Place, &b.book.counts.Rates, maxRates, "rates") {
		return
	}
	switch {
	case fold(r.Zone) == Closed || fold(r.Zone) == Any:
		b.Faultf(r.Place, "zone %q cannot have a price; name the zone as the routes do", r.Zone)
	case r.UpTo == 0:
		b.Faultf(r.Place, "up_to_kg is 0; give the top of the weight band, not its bottom")
	case r.Price < 0 || r.Extra < 0:
		b.Faultf(r.Place, "a price is negative; a discount is a negative row in fees")
	}
	b.checkPeriod(r.Place, r.Period)
	routes.zone(r.Zone).spell(r.Zone)
	b.rates = append(b.rates, &r)
}

// AddFee adds the next row of the fees table.
func (b *Builder) AddFee(f Fee) {
	if f.Tariff != Any && b.Routes(f.Place, f.Provider, f.Tariff) == nil {
		return
	}
	if !b.knowsProvider(f.Place, f.Provider) || !b.count(f.Place, &b.book.counts.Fees, maxFees, "fees") {
		return
	}
	b.checkPeriod(f.Place, f.Period)
	b.book.fees = append(b.book.fees, &f)
}

// Routes returns the routes of a tariff, to add to. If the book has no such
// tariff, it reports that as a fault at a place, and returns nil.
func (b *Builder) Routes(at Place, provider, tariff string) *Routes {
	b.indexPoints()
	if !b.knowsProvider(at, provider) {
		return nil
	}
	p := b.provider(provider)
	if p.routes[fold(tariff)] == nil && !b.lenient {
		b.Faultf(at, "provider %q has no tariff %q; add it to tariffs, or write one of %s", provider, tariff, listKeys(p.routes))
		return nil
	}
	return b.plan(provider, tariff)
}

func (b *Builder) knowsProvider(at Place, provider string) bool {
	if p := b.providers[fold(provider)]; b.lenient || p != nil && len(p.routes) > 0 {
		return true
	}
	b.Faultf(at, "provider %q has no tariff; add one to tariffs, or mend the name", provider)
	return false
}

func (b *Builder) count(at Place, n *int, limit int, table string) bool {
	if *n++; *n == limit+1 {
		b.Faultf(at, "the book has over %d rows of %s; remove those that have expired, or split it", limit, table)
	}
	return *n <= limit
}

func (b *Builder) checkLimits(at Place, l Limits) Limits {
	if l.MinWeight > l.MaxWeight {
		b.Faultf(at, "min_weight_kg %v is above max_weight_kg %v; swap them", l.MinWeight, l.MaxWeight)
	}
	if l.MaxValue < 0 {
		b.Faultf(at, "max_value is negative; leave it empty for no limit")
	}
	if l.MaxWeight == 0 || min(l.MaxLength, l.MaxWidth, l.MaxHeight, l.MaxSum, l.MaxGirth, l.MaxLongPlusShort) == 0 {
		b.Warnf(at, "a limit of 0 lets no parcel through; leave the cell empty for no limit")
	}
	return l.sorted()
}

func (b *Builder) checkPeriod(at Place, p Period) bool {
	if p.From > p.Until {
		from, until := p.Dates(b.book.timezone)
		b.Faultf(at, "active_from %s is after active_until %s; swap them", from, until)
	}
	return p.From <= p.Until
}

// Build finishes the checks. It returns nil if the report has any fault. now only
// decides which rows have expired, for warnings.
func (b *Builder) Build(now Instant) *Book {
	b.index()
	b.warnOfSlips()
	b.warnOfDates(now)
	return b.finish()
}

func (b *Builder) index() {
	b.indexPoints()
	b.indexPlans()
	b.indexRates()
	b.indexFees()
}

func (b *Builder) finish() *Book {
	b.sort()
	if b.FaultCount > 0 {
		return nil
	}
	b.book.id = b.digest.String()
	return b.book
}

func sortedValues[V any](m map[string]V) []V {
	values := make([]V, 0, len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		values = append(values, m[key])
	}
	return values
}

func listKeys[V any](m map[string]V) string { return listNames(slices.Sorted(maps.Keys(m))) }

// listNames quotes the first few names, for a message.
func listNames(names []string) string {
	const shown = 8
	quoted := make([]string, 0, shown+1)
	for _, name := range names[:min(len(names), shown)] {
		quoted = append(quoted, strconv.Quote(name))
	}
	if len(names) > shown {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}

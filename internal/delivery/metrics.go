package delivery

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/metric"
)

var (
	metrics = metric.Set{Prefix: "evenkeel_delivery_"}

	bookInfo     = metrics.Gauge("book_info", "The book being served; always 1.", "book", "currency")
	bookRows     = metrics.Gauge("book_rows", "Rows in each table of the book.", "table")
	bookWarnings = metrics.Gauge("book_warnings", "Likely slips in the book.")
	bookLoaded   = metrics.Gauge("book_loaded_timestamp_seconds", "When the book was put live.")
	emptyQuotes  = metrics.Counter("empty_quotes_total", "Quote requests that were answered with no point.")

	bookVersion  = metrics.Gauge("book_version", "The published version being served, or 0.")
	liveVersion  = metrics.Gauge("live_version", "The version that PostgreSQL last said was live, or 0.")
	storeChecked = metrics.Gauge("store_checked_timestamp_seconds", "When PostgreSQL last said which version was live, or 0.")
	storeFailed  = metrics.Gauge("store_failed", "1 for what keeps the replica from following the live version.", "cause")
)

// Describe implements prometheus.Collector.
func (s *Service) Describe(ch chan<- *prometheus.Desc) { metrics.Describe(ch) }

// Collect implements prometheus.Collector.
func (s *Service) Collect(ch chan<- prometheus.Metric) {
	emptyQuotes(ch, float64(s.empty.Load()))
	var version int64
	if e := s.current.Load(); e != nil {
		version = e.version.Number
		bookInfo(ch, 1, e.book.ID(), e.book.Currency().Code)
		for table, rows := range e.book.Counts().All() {
			bookRows(ch, float64(rows), table)
		}
		bookWarnings(ch, float64(e.warnings))
		bookLoaded(ch, float64(e.loaded.Unix()))
	}
	if in := s.setup.Load(); in.Store == config.Postgres {
		now := in.store.standing()
		bookVersion(ch, float64(version))
		liveVersion(ch, float64(now.live))
		storeChecked(ch, float64(max(0, now.checked.Unix())))
		for _, cause := range []string{causeDatabase, causeNoBook, causeLoad, causeCopy} {
			storeFailed(ch, metric.OneIf(cause == now.cause), cause)
		}
	}
}

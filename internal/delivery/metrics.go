package delivery

import "github.com/prometheus/client_golang/prometheus"

var (
	bookInfo = prometheus.NewDesc("evenkeel_delivery_book_info",
		"The book being served; always 1.", []string{"book", "currency"}, nil)
	bookRows = prometheus.NewDesc("evenkeel_delivery_book_rows",
		"Rows in each table of the book.", []string{"table"}, nil)
	bookWarnings = prometheus.NewDesc("evenkeel_delivery_book_warnings",
		"Likely slips in the book.", nil, nil)
	bookLoaded = prometheus.NewDesc("evenkeel_delivery_book_loaded_timestamp_seconds",
		"When the book was put live.", nil, nil)
	emptyQuotes = prometheus.NewDesc("evenkeel_delivery_empty_quotes_total",
		"Quote requests that were answered with no point.", nil, nil)
)

// Describe implements prometheus.Collector.
func (s *Service) Describe(ch chan<- *prometheus.Desc) {
	for _, d := range []*prometheus.Desc{bookInfo, bookRows, bookWarnings, bookLoaded, emptyQuotes} {
		ch <- d
	}
}

// Collect implements prometheus.Collector.
func (s *Service) Collect(ch chan<- prometheus.Metric) {
	e := s.current.Load()
	ch <- prometheus.MustNewConstMetric(bookInfo, prometheus.GaugeValue, 1, e.book.ID(), e.book.Currency().Code)
	for table, rows := range e.book.Counts().All() {
		ch <- prometheus.MustNewConstMetric(bookRows, prometheus.GaugeValue, float64(rows), table)
	}
	ch <- prometheus.MustNewConstMetric(bookWarnings, prometheus.GaugeValue, float64(e.warnings))
	ch <- prometheus.MustNewConstMetric(bookLoaded, prometheus.GaugeValue, float64(e.loaded.Unix()))
	ch <- prometheus.MustNewConstMetric(emptyQuotes, prometheus.CounterValue, float64(s.empty.Load()))
}

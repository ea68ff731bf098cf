package collector

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/metric"
)

var metrics = metric.Set{Prefix: "evenkeel_collector_"}

var (
	acceptedEvents = metrics.Counter("events_total", "Events acknowledged.", "source")

	spoolBytes     = metrics.Gauge("spool_bytes", "The size of the spool.")
	spoolMaxBytes  = metrics.Gauge("spool_max_bytes", "The size at which the spool takes no more.")
	spoolFullIn    = metrics.Gauge("spool_seconds_until_full", "Until the spool or its disk is full, at the last minute's growth; +Inf if it has not grown.")
	spoolWritable  = metrics.Gauge("spool_writable", "0 while events are answered with 503.")
	spoolCommits   = metrics.Counter("spool_commits_total", "Groups of requests synced.")
	spoolExpired   = metrics.Counter("spool_expired_requests_total", "Requests deleted by spool.retention.")
	spoolBadHeads  = metrics.Counter("spool_damaged_headers_total", "Segments whose header was found damaged at the start.")
	spoolClockJump = metrics.Counter("spool_clock_jumps_total", "Jumps of the wall clock, by which events are dated and expired.")

	sinkLagEvents  = metrics.Gauge("sink_lag_events", "Events in the spool that a sink has yet to pass.", "sink")
	sinkLagSeconds = metrics.Gauge("sink_lag_seconds", "The age of the oldest of them.", "sink")
	sinkPaused     = metrics.Gauge("sink_paused", "1 while a sink fails and is tried again. The log says why.", "sink")
	sinkEvents     = metrics.Counter("sink_events_total", "Events sent, refused for good, or skipped because the spool had dropped them.", "sink", "result")
	sinkDamaged    = metrics.Counter("sink_damaged_requests_total", "Requests that a sink passed over as unreadable.", "sink")
	deadLetters    = metrics.Gauge("dead_letters", "Refused events that are kept, and not yet replayed.", "sink")
	deadDropped    = metrics.Counter("dead_letters_dropped_total", "Dead letters deleted for room.", "sink")
)

// Describe implements prometheus.Collector.
func (s *Service) Describe(ch chan<- *prometheus.Desc) { metrics.Describe(ch) }

// Collect implements prometheus.Collector.
func (s *Service) Collect(ch chan<- prometheus.Metric) {
	for source := range event.Source(event.Sources) {
		acceptedEvents(ch, float64(s.accepted[source].Load()), source.String())
	}
	stats := s.spool.Stats()
	spoolBytes(ch, float64(stats.Bytes))
	spoolMaxBytes(ch, float64(s.spool.MaxBytes))
	spoolFullIn(ch, s.trend.secondsToFill(s.spool.Room()))
	spoolWritable(ch, metric.OneIf(s.spool.Err() == nil))
	spoolCommits(ch, float64(stats.Commits))
	spoolExpired(ch, float64(stats.Expired))
	spoolBadHeads(ch, float64(stats.DamagedHeaders))
	spoolClockJump(ch, float64(stats.ClockJumps))

	for _, sink := range s.sinks.Status() {
		sinkLagEvents(ch, float64(sink.LagEvents), sink.Name)
		sinkLagSeconds(ch, sink.Lag.Seconds(), sink.Name)
		sinkPaused(ch, metric.OneIf(sink.PausedBy != ""), sink.Name)
		sinkEvents(ch, float64(sink.Sent), sink.Name, "sent")
		sinkEvents(ch, float64(sink.Refused), sink.Name, "refused")
		sinkEvents(ch, float64(sink.Skipped), sink.Name, "skipped")
		sinkDamaged(ch, float64(sink.DamagedRequests), sink.Name)
		deadLetters(ch, float64(sink.DeadLetters), sink.Name)
		deadDropped(ch, float64(sink.DeadLettersDropped), sink.Name)
	}
}

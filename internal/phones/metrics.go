package phones

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/evenkeel-go/evenkeel/internal/metric"
)

var metrics = metric.Set{Prefix: "evenkeel_phones_"}

var (
	reveals       = metrics.Counter("reveals_total", "Items of reveals, by the kind of number shown or the error.", "outcome")
	poolNumbers   = metrics.Gauge("pool_numbers", "Numbers of a pool in each state.", "pool", "state")
	poolLow       = metrics.Gauge("pool_low", "1 if a tenth or less of a pool's numbers are free.", "pool")
	clockJump     = metrics.Gauge("clock_jump_seconds", "How far the wall clock has jumped from the time that leases go by.")
	cacheLookups  = metrics.Counter("cache_lookups_total", "Look-ups in the cache.", "result")
	cacheEvicted  = metrics.Counter("cache_evictions_total", "Entries that left the cache for lack of room.")
	cacheReserved = metrics.Gauge("cache_reserved_bytes", "The memory that the cache takes when it is full.")
	sourceCalls   = metrics.Counter("source_calls_total", "Calls to a remote source: answered, failed, or refused by its breaker or bound.", "source", "result")
	sourceFaulty  = metrics.Counter("source_faulty_numbers_total", "Numbers from a remote source that could not be read.", "source")
	sourceCutOff  = metrics.Gauge("source_breaker_open", "1 while a remote source's circuit breaker is open.", "source")
	trackedCount  = metrics.Gauge("tracked_sellers", "Sellers with tracking on.")
	feedAge       = metrics.Gauge("tracking_feed_age_seconds", "Since changes_url last confirmed the set. Past 30, reveals fail closed.")
	auditWritable = metrics.Gauge("audit_writable", "0 while the audit trail cannot be written, and real numbers are unavailable.")
	auditBytes    = metrics.Gauge("audit_bytes", "The size of the audit trail.")
	auditDropped  = metrics.Counter("audit_dropped_records_total", "Requests that left the audit trail early, for lack of room.")
	auditUnsent   = metrics.Gauge("audit_unsent_records", "Requests in this replica's audit journal that PostgreSQL is not known to have.")
	logAge        = metrics.Gauge("change_log_age_seconds", "Since this replica last read the change log to its end. Past 1, it gives no real number.")
	logResets     = metrics.Counter("change_log_resets_total", "Times that the cache was dropped, since the change log could not say what had changed.")
	logRewinds    = metrics.Counter("change_log_rewinds_total", "Times that PostgreSQL was found to lack changes that this replica had seen.")
	replicas      = metrics.Gauge("replicas", "Replicas that follow the change log, and that writes wait for.")
)

// Describe implements prometheus.Collector.
func (s *Service) Describe(ch chan<- *prometheus.Desc) { metrics.Describe(ch) }

// Collect implements prometheus.Collector.
func (s *Service) Collect(ch chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	overview, _ := s.Overview(ctx) // the pools are left out while they cannot be counted
	for outcome, n := range overview.Reveals {
		reveals(ch, float64(n), outcome)
	}
	for _, c := range overview.Pools {
		poolNumbers(ch, float64(c.Free), c.Pool, "free")
		poolNumbers(ch, float64(c.Leased), c.Pool, "leased")
		poolNumbers(ch, float64(c.Cooling), c.Pool, "cooling")
		poolLow(ch, metric.OneIf(c.Low), c.Pool)
	}
	clockJump(ch, s.store.Clock.Jump().Seconds())
	s.collectSources(ch)

	cache := s.resolver.Stats()
	cacheLookups(ch, float64(cache.Hits), "hit")
	cacheLookups(ch, float64(cache.Misses), "miss")
	cacheEvicted(ch, float64(cache.Evictions))
	cacheReserved(ch, float64(cache.ReservedBytes))

	trail := s.trail.Stats()
	auditWritable(ch, metric.OneIf(s.trail.Err() == nil))
	auditBytes(ch, float64(trail.Bytes))
	auditDropped(ch, float64(trail.Dropped+s.prunedEarly.Load()))

	if s.shared != nil {
		log := s.shared.LogStats()
		logAge(ch, log.Age.Seconds())
		logResets(ch, float64(log.Resets))
		logRewinds(ch, float64(log.Rewinds))
		replicas(ch, float64(s.shared.Replicas()))
		auditUnsent(ch, float64(s.sharedTrail.Unsent()))
	}
}

func (s *Service) collectSources(ch chan<- prometheus.Metric) {
	for kind, remote := range s.remotes {
		sourceCalls(ch, float64(remote.Answered.Load()), kind.String(), "answered")
		sourceCalls(ch, float64(remote.Failed.Load()), kind.String(), "failed")
		sourceCalls(ch, float64(remote.Refused.Load()), kind.String(), "refused")
		sourceFaulty(ch, float64(remote.FaultyNumbers.Load()), kind.String())
		sourceCutOff(ch, metric.OneIf(remote.IsCutOff()), kind.String())
	}
	if roster := s.resolver.Roster; roster != nil {
		sellers, confirmed := roster.Status()
		if trackedCount(ch, float64(sellers)); s.feed != nil {
			feedAge(ch, time.Since(confirmed).Seconds())
		}
	}
}

# docs/alerts.md says what each means, and what to do.
groups:
  - name: evenkeel-process
    rules:
      - alert: EvenkeelDown
        expr: up{job="evenkeel"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot be scraped."}
      - alert: EvenkeelRestarting
        expr: changes(process_start_time_seconds{job="evenkeel"}[30m]) >= 3
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} keeps restarting."}
      - alert: EvenkeelReloadRefused
        expr: evenkeel_reload_failed == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} refused a reload, and serves older data."}
      - alert: EvenkeelMemoryExhausted
        expr: evenkeel_gc_reason{reason="exhausted"} == 1
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Live data leaves {{ $labels.instance }} no room in memory."}
      - alert: EvenkeelErrors
        expr: |
          sum by (job, route) (rate(evenkeel_http_requests_total{code=~"5.."}[5m]))
            / sum by (job, route) (rate(evenkeel_http_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Over 1% of the requests to {{ $labels.route }} fail."}
      - alert: EvenkeelSlow
        expr: histogram_quantile(0.99, sum by (job, route, le) (rate(evenkeel_http_request_duration_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The p99 of {{ $labels.route }} is over 250 ms."}

  - name: evenkeel-gateway
    rules:
      - alert: EvenkeelGatewayErrors
        expr: |
          sum by (job, route) (rate(evenkeel_gateway_requests_total{status="5xx"}[5m]))
            / sum by (job, route) (rate(evenkeel_gateway_requests_total[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Over 5% of the gateway's replies on {{ $labels.route }} are 5xx."}
      - alert: EvenkeelBackendDown
        expr: avg_over_time(evenkeel_gateway_backend_up[5m]) < 0.5
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} has taken {{ $labels.backend }} out."}
      - alert: EvenkeelShedding
        expr: sum by (job, backend) (rate(evenkeel_gateway_shed_refused_total{mode="on"}[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The gateway is refusing requests to keep {{ $labels.backend }} working."}

  - name: evenkeel-delivery
    rules:
      - alert: EvenkeelBookStoreFailing
        expr: evenkeel_delivery_store_failed == 1
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} cannot follow the live book: {{ $labels.cause }}."}
      - alert: EvenkeelBooksDiffer
        expr: count by (job) (count by (job, book) (evenkeel_delivery_book_info)) > 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Replicas quote from different books."}
      - alert: EvenkeelQuotesEmpty
        expr: |
          sum by (job) (rate(evenkeel_delivery_empty_quotes_total[10m]))
            / sum by (job) (rate(evenkeel_http_requests_total{route="/v1/delivery/quotes", code="200"}[10m])) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Most quotes find no pickup point."}

  - name: evenkeel-phones
    rules:
      - alert: EvenkeelRevealsUnavailable
        expr: |
          sum by (job) (rate(evenkeel_phones_reveals_total{outcome="unavailable"}[5m]))
            / sum by (job) (rate(evenkeel_phones_reveals_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Over 1% of listings show no number, since it is not known to be safe."}
      - alert: EvenkeelNumbersLow
        expr: max by (job, pool) (evenkeel_phones_pool_low) == 1
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "A tenth or less of the {{ $labels.pool }} numbers are free."}
      - alert: EvenkeelAuditUnwritable
        expr: evenkeel_phones_audit_writable == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot write the audit trail, and so gives no real number."}
      - alert: EvenkeelAuditDropped
        expr: increase(evenkeel_phones_audit_dropped_records_total[1h]) > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} drops audit records early, for lack of room."}
      - alert: EvenkeelSourceDown
        expr: avg_over_time(evenkeel_phones_source_breaker_open[5m]) > 0.5
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} has stopped calling the source of {{ $labels.source }} numbers."}
      - alert: EvenkeelTrackingFeedStale
        expr: evenkeel_phones_tracking_feed_age_seconds > 30
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} does not know who has tracking on, and so shows no number."}
      - alert: EvenkeelChangeLogStale
        expr: evenkeel_phones_change_log_age_seconds > 1
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot read the change log, and so gives no real number."}
      - alert: EvenkeelClockJumped
        expr: evenkeel_phones_clock_jump_seconds != 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The clock of {{ $labels.instance }} jumped, and leases keep the old time."}

  - name: evenkeel-collector
    rules:
      - alert: EvenkeelSpoolUnwritable
        expr: evenkeel_collector_spool_writable == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} refuses events."}
      - alert: EvenkeelSpoolFilling
        expr: |
          evenkeel_collector_spool_seconds_until_full < 4 * 3600 and evenkeel_collector_spool_bytes > 0.1 * evenkeel_collector_spool_max_bytes
            or evenkeel_collector_spool_seconds_until_full < 1800
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The spool of {{ $labels.instance }} will be full within hours."}
      - alert: EvenkeelSinkBehind
        expr: evenkeel_collector_sink_lag_seconds > 600
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Sink {{ $labels.sink }} of {{ $labels.instance }} is over ten minutes behind."}
      - alert: EvenkeelDeadLetters
        expr: evenkeel_collector_dead_letters > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Sink {{ $labels.sink }} of {{ $labels.instance }} has refused events."}
      - alert: EvenkeelEventsLost
        expr: |
          increase(evenkeel_collector_sink_damaged_requests_total[1h]) > 0
            or increase(evenkeel_collector_dead_letters_dropped_total[1h]) > 0
            or sum without (result) (increase(evenkeel_collector_sink_events_total{result="skipped"}[1h])) > 0
        labels: {severity: warning}
        annotations: {summary: "Sink {{ $labels.sink }} of {{ $labels.instance }} has lost events."}

  - name: evenkeel-postgres
    rules:
      - alert: EvenkeelPostgresUnreachable
        expr: evenkeel_postgres_connect_failing == 1
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot connect to PostgreSQL."}
      - alert: EvenkeelPoolWaits
        expr: rate(evenkeel_postgres_wait_seconds_sum{lane="shared"}[5m]) > 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Calls of {{ $labels.instance }} queue for a connection to PostgreSQL."}
      - alert: EvenkeelPoolChurn
        expr: increase(evenkeel_postgres_connections_opened_total{lane="shared"}[10m]) > 5 * evenkeel_postgres_pool_size
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} keeps losing its connections to PostgreSQL."}

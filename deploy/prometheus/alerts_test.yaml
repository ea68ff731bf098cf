# promtool test rules alerts_test.yaml
# Each alert has a case that sets it off, and then one that comes near and must not.
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="evenkeel", instance="a"}', values: 0x60}
    alert_rule_test:
      - alertname: EvenkeelDown
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, instance: a, severity: critical}
            exp_annotations: {summary: "a cannot be scraped."}
  - interval: 1m
    input_series:
      - {series: 'up{job="evenkeel", instance="a"}', values: 1x60}
    alert_rule_test: [{alertname: EvenkeelDown, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="evenkeel", instance="a"}', values: 0+300x60}
    alert_rule_test:
      - alertname: EvenkeelRestarting
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, instance: a, severity: warning}
            exp_annotations: {summary: "a keeps restarting."}
  - interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="evenkeel", instance="a"}', values: 1x40 2x50}
    alert_rule_test: [{alertname: EvenkeelRestarting, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_reload_failed{job="evenkeel", instance="a", cause="config"}', values: 1x60}
    alert_rule_test:
      - alertname: EvenkeelReloadRefused
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, instance: a, cause: config, severity: warning}
            exp_annotations: {summary: "a refused a reload, and serves older data."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_reload_failed{job="evenkeel", instance="a", cause="config"}', values: 1x3 0x87}
    alert_rule_test: [{alertname: EvenkeelReloadRefused, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_gc_reason{job="evenkeel", instance="a", reason="exhausted"}', values: 1x60}
      - {series: 'evenkeel_gc_reason{job="evenkeel", instance="a", reason="floor"}', values: 0x60}
    alert_rule_test:
      - alertname: EvenkeelMemoryExhausted
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, instance: a, reason: exhausted, severity: critical}
            exp_annotations: {summary: "Live data leaves a no room in memory."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_gc_reason{job="evenkeel", instance="a", reason="exhausted"}', values: 0x60}
      - {series: 'evenkeel_gc_reason{job="evenkeel", instance="a", reason="floor"}', values: 1x60}
    alert_rule_test: [{alertname: EvenkeelMemoryExhausted, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_http_requests_total{job="evenkeel", instance="a", route="/r", code="503"}', values: 0+20x60}
      - {series: 'evenkeel_http_requests_total{job="evenkeel", instance="a", route="/r", code="404"}', values: 0+1000x60}
    alert_rule_test:
      - alertname: EvenkeelErrors
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, route: /r, severity: critical}
            exp_annotations: {summary: "Over 1% of the requests to /r fail."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_http_requests_total{job="evenkeel", instance="a", route="/r", code="503"}', values: 0+5x60}
      - {series: 'evenkeel_http_requests_total{job="evenkeel", instance="a", route="/r", code="404"}', values: 0+1000x60}
    alert_rule_test: [{alertname: EvenkeelErrors, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_http_request_duration_seconds_bucket{job="evenkeel", instance="a", route="/r", le="0.1"}', values: 0+90x60}
      - {series: 'evenkeel_http_request_duration_seconds_bucket{job="evenkeel", instance="a", route="/r", le="1"}', values: 0+100x60}
      - {series: 'evenkeel_http_request_duration_seconds_bucket{job="evenkeel", instance="a", route="/r", le="+Inf"}', values: 0+100x60}
    alert_rule_test:
      - alertname: EvenkeelSlow
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, route: /r, severity: warning}
            exp_annotations: {summary: "The p99 of /r is over 250 ms."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_http_request_duration_seconds_bucket{job="evenkeel", instance="a", route="/r", le="0.1"}', values: 0+100x60}
      - {series: 'evenkeel_http_request_duration_seconds_bucket{job="evenkeel", instance="a", route="/r", le="1"}', values: 0+100x60}
      - {series: 'evenkeel_http_request_duration_seconds_bucket{job="evenkeel", instance="a", route="/r", le="+Inf"}', values: 0+100x60}
    alert_rule_test: [{alertname: EvenkeelSlow, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_gateway_requests_total{job="evenkeel", instance="a", route="/r", status="5xx"}', values: 0+10x60}
      - {series: 'evenkeel_gateway_requests_total{job="evenkeel", instance="a", route="/r", status="2xx"}', values: 0+100x60}
    alert_rule_test:
      - alertname: EvenkeelGatewayErrors
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, route: /r, severity: critical}
            exp_annotations: {summary: "Over 5% of the gateway's replies on /r are 5xx."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_gateway_requests_total{job="evenkeel", instance="a", route="/r", status="5xx"}', values: 0+2x60}
      - {series: 'evenkeel_gateway_requests_total{job="evenkeel", instance="a", route="/r", status="2xx"}', values: 0+100x60}
    alert_rule_test: [{alertname: EvenkeelGatewayErrors, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_gateway_backend_up{job="evenkeel", instance="a", backend="b"}', values: 0x60}
    alert_rule_test:
      - alertname: EvenkeelBackendDown
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, instance: a, backend: b, severity: warning}
            exp_annotations: {summary: "a has taken b out."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_gateway_backend_up{job="evenkeel", instance="a", backend="b"}', values: 1x58 0 1x30}
    alert_rule_test: [{alertname: EvenkeelBackendDown, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_gateway_shed_refused_total{job="evenkeel", instance="a", backend="b", mode="on"}', values: 0+600x60}
      - {series: 'evenkeel_gateway_shed_refused_total{job="evenkeel", instance="a", backend="b", mode="count"}', values: 0x60}
    alert_rule_test:
      - alertname: EvenkeelShedding
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, backend: b, severity: warning}
            exp_annotations: {summary: "The gateway is refusing requests to keep b working."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_gateway_shed_refused_total{job="evenkeel", instance="a", backend="b", mode="on"}', values: 0x60}
      - {series: 'evenkeel_gateway_shed_refused_total{job="evenkeel", instance="a", backend="b", mode="count"}', values: 0+600x60}
    alert_rule_test: [{alertname: EvenkeelShedding, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_delivery_store_failed{job="evenkeel", instance="a", cause="load"}', values: 1x60}
    alert_rule_test:
      - alertname: EvenkeelBookStoreFailing
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, instance: a, cause: load, severity: warning}
            exp_annotations: {summary: "a cannot follow the live book: load."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_delivery_store_failed{job="evenkeel", instance="a", cause="load"}', values: 0x60}
    alert_rule_test: [{alertname: EvenkeelBookStoreFailing, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_delivery_book_info{job="evenkeel", instance="a", book="1"}', values: 1x60}
      - {series: 'evenkeel_delivery_book_info{job="evenkeel", book="2", instance="b"}', values: 1x60}
      - {series: 'evenkeel_delivery_book_info{job="evenkeel", book="1", instance="c"}', values: 1x60}
    alert_rule_test:
      - alertname: EvenkeelBooksDiffer
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, severity: warning}
            exp_annotations: {summary: "Replicas quote from different books."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_delivery_book_info{job="evenkeel", instance="a", book="1"}', values: 1x60}
      - {series: 'evenkeel_delivery_book_info{job="evenkeel", book="2", instance="b"}', values: 1x3 stale}
      - {series: 'evenkeel_delivery_book_info{job="evenkeel", book="1", instance="c"}', values: 1x60}
    alert_rule_test: [{alertname: EvenkeelBooksDiffer, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_delivery_empty_quotes_total{job="evenkeel", instance="a"}', values: 0+90x60}
      - {series: 'evenkeel_http_requests_total{job="evenkeel", instance="a", route="/v1/delivery/quotes", code="200"}', values: 0+100x60}
    alert_rule_test:
      - alertname: EvenkeelQuotesEmpty
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, severity: warning}
            exp_annotations: {summary: "Most quotes find no pickup point."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_delivery_empty_quotes_total{job="evenkeel", instance="a"}', values: 0+10x60}
      - {series: 'evenkeel_http_requests_total{job="evenkeel", instance="a", route="/v1/delivery/quotes", code="200"}', values: 0+100x60}
    alert_rule_test: [{alertname: EvenkeelQuotesEmpty, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_phones_reveals_total{job="evenkeel", instance="a", outcome="unavailable"}', values: 0+20x60}
      - {series: 'evenkeel_phones_reveals_total{job="evenkeel", instance="a", outcome="real"}', values: 0+1000x60}
    alert_rule_test:
      - alertname: EvenkeelRevealsUnavailable
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, severity: critical}
            exp_annotations: {summary: "Over 1% of listings show no number, since it is not known to be safe."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_phones_reveals_total{job="evenkeel", instance="a", outcome="unavailable"}', values: 0+5x60}
      - {series: 'evenkeel_phones_reveals_total{job="evenkeel", instance="a", outcome="real"}', values: 0+1000x60}
    alert_rule_test: [{alertname: EvenkeelRevealsUnavailable, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_phones_pool_low{job="evenkeel", instance="a", pool="tracking"}', values: 1x60}
    alert_rule_test:
      - alertname: EvenkeelNumbersLow
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, pool: tracking, severity: warning}
            exp_annotations: {summary: "A tenth or less of the tracking numbers are free."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_phones_pool_low{job="evenkeel", instance="a", pool="tracking"}', values: 0x60}
    alert_rule_test: [{alertname: EvenkeelNumbersLow, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_phones_audit_writable{job="evenkeel", instance="a"}', values: 0x60}
    alert_rule_test:
      - alertname: EvenkeelAuditUnwritable
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, instance: a, severity: critical}
            exp_annotations: {summary: "a cannot write the audit trail, and so gives no real number."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_phones_audit_writable{job="evenkeel", instance="a"}', values: 1x60}
    alert_rule_test: [{alertname: EvenkeelAuditUnwritable, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_phones_audit_dropped_records_total{job="evenkeel", instance="a"}', values: 0x30 5x60}
    alert_rule_test:
      - alertname: EvenkeelAuditDropped
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, instance: a, severity: warning}
            exp_annotations: {summary: "a drops audit records early, for lack of room."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_phones_audit_dropped_records_total{job="evenkeel", instance="a"}', values: 5x60}
    alert_rule_test: [{alertname: EvenkeelAuditDropped, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_phones_source_breaker_open{job="evenkeel", instance="a", source="real"}', values: 1x60}
    alert_rule_test:
      - alertname: EvenkeelSourceDown
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, instance: a, source: real, severity: warning}
            exp_annotations: {summary: "a has stopped calling the source of real numbers."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_phones_source_breaker_open{job="evenkeel", instance="a", source="real"}', values: 0x60}
    alert_rule_test: [{alertname: EvenkeelSourceDown, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_phones_tracking_feed_age_seconds{job="evenkeel", instance="a"}', values: 0+60x60}
    alert_rule_test:
      - alertname: EvenkeelTrackingFeedStale
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, instance: a, severity: critical}
            exp_annotations: {summary: "a does not know who has tracking on, and so shows no number."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_phones_tracking_feed_age_seconds{job="evenkeel", instance="a"}', values: 2x60}
    alert_rule_test: [{alertname: EvenkeelTrackingFeedStale, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_phones_change_log_age_seconds{job="evenkeel", instance="a"}', values: 0+60x60}
    alert_rule_test:
      - alertname: EvenkeelChangeLogStale
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, instance: a, severity: critical}
            exp_annotations: {summary: "a cannot read the change log, and so gives no real number."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_phones_change_log_age_seconds{job="evenkeel", instance="a"}', values: 0.2x60}
    alert_rule_test: [{alertname: EvenkeelChangeLogStale, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_phones_clock_jump_seconds{job="evenkeel", instance="a"}', values: -3600x60}
    alert_rule_test:
      - alertname: EvenkeelClockJumped
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, instance: a, severity: warning}
            exp_annotations: {summary: "The clock of a jumped, and leases keep the old time."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_phones_clock_jump_seconds{job="evenkeel", instance="a"}', values: 0x60}
    alert_rule_test: [{alertname: EvenkeelClockJumped, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_collector_spool_writable{job="evenkeel", instance="a"}', values: 0x60}
    alert_rule_test:
      - alertname: EvenkeelSpoolUnwritable
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, instance: a, severity: critical}
            exp_annotations: {summary: "a refuses events."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_collector_spool_writable{job="evenkeel", instance="a"}', values: 1x60}
    alert_rule_test: [{alertname: EvenkeelSpoolUnwritable, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_collector_spool_seconds_until_full{job="evenkeel", instance="a"}', values: 7200x60}
      - {series: 'evenkeel_collector_spool_bytes{job="evenkeel", instance="a"}', values: 50x60}
      - {series: 'evenkeel_collector_spool_max_bytes{job="evenkeel", instance="a"}', values: 100x60}
    alert_rule_test:
      - alertname: EvenkeelSpoolFilling
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, instance: a, severity: warning}
            exp_annotations: {summary: "The spool of a will be full within hours."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_collector_spool_seconds_until_full{job="evenkeel", instance="a"}', values: 7200x60}
      - {series: 'evenkeel_collector_spool_bytes{job="evenkeel", instance="a"}', values: 5x60}
      - {series: 'evenkeel_collector_spool_max_bytes{job="evenkeel", instance="a"}', values: 100x60}
    alert_rule_test: [{alertname: EvenkeelSpoolFilling, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_collector_sink_lag_seconds{job="evenkeel", instance="a", sink="kafka"}', values: 0+60x60}
    alert_rule_test:
      - alertname: EvenkeelSinkBehind
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, instance: a, sink: kafka, severity: warning}
            exp_annotations: {summary: "Sink kafka of a is over ten minutes behind."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_collector_sink_lag_seconds{job="evenkeel", instance="a", sink="kafka"}', values: 60x60}
    alert_rule_test: [{alertname: EvenkeelSinkBehind, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_collector_dead_letters{job="evenkeel", instance="a", sink="kafka"}', values: 3x60}
    alert_rule_test:
      - alertname: EvenkeelDeadLetters
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, instance: a, sink: kafka, severity: warning}
            exp_annotations: {summary: "Sink kafka of a has refused events."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_collector_dead_letters{job="evenkeel", instance="a", sink="kafka"}', values: 3x10 0x80}
    alert_rule_test: [{alertname: EvenkeelDeadLetters, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_collector_sink_events_total{job="evenkeel", instance="a", sink="kafka", result="skipped"}', values: 0x30 9x60}
      - {series: 'evenkeel_collector_sink_events_total{job="evenkeel", instance="a", sink="kafka", result="sent"}', values: 0+100x60}
    alert_rule_test:
      - alertname: EvenkeelEventsLost
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, instance: a, sink: kafka, severity: warning}
            exp_annotations: {summary: "Sink kafka of a has lost events."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_collector_sink_events_total{job="evenkeel", instance="a", sink="kafka", result="skipped"}', values: 0x60}
      - {series: 'evenkeel_collector_sink_events_total{job="evenkeel", instance="a", sink="kafka", result="sent"}', values: 0+100x60}
    alert_rule_test: [{alertname: EvenkeelEventsLost, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_postgres_connect_failing{job="evenkeel", instance="a"}', values: 1x60}
    alert_rule_test:
      - alertname: EvenkeelPostgresUnreachable
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, instance: a, severity: critical}
            exp_annotations: {summary: "a cannot connect to PostgreSQL."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_postgres_connect_failing{job="evenkeel", instance="a"}', values: 0x60}
    alert_rule_test: [{alertname: EvenkeelPostgresUnreachable, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_postgres_wait_seconds_sum{job="evenkeel", instance="a", lane="shared"}', values: 0+120x60}
    alert_rule_test:
      - alertname: EvenkeelPoolWaits
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, instance: a, lane: shared, severity: warning}
            exp_annotations: {summary: "Calls of a queue for a connection to PostgreSQL."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_postgres_wait_seconds_sum{job="evenkeel", instance="a", lane="shared"}', values: 0+6x60}
    alert_rule_test: [{alertname: EvenkeelPoolWaits, eval_time: 1h, exp_alerts: []}]

  - interval: 1m
    input_series:
      - {series: 'evenkeel_postgres_connections_opened_total{job="evenkeel", instance="a", lane="shared"}', values: 0+10x60}
      - {series: 'evenkeel_postgres_pool_size{job="evenkeel", instance="a", lane="shared"}', values: 8x60}
    alert_rule_test:
      - alertname: EvenkeelPoolChurn
        eval_time: 1h
        exp_alerts:
          - exp_labels: {job: evenkeel, instance: a, lane: shared, severity: warning}
            exp_annotations: {summary: "a keeps losing its connections to PostgreSQL."}
  - interval: 1m
    input_series:
      - {series: 'evenkeel_postgres_connections_opened_total{job="evenkeel", instance="a", lane="shared"}', values: 0+1x60}
      - {series: 'evenkeel_postgres_pool_size{job="evenkeel", instance="a", lane="shared"}', values: 8x60}
    alert_rule_test: [{alertname: EvenkeelPoolChurn, eval_time: 1h, exp_alerts: []}]

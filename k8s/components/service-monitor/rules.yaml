# Written by `make monitoring` from deploy/prometheus/alerts.yml. Edit that file.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: conceptmine
spec:
  # Deployments that share a Prometheus are told apart by the label `namespace`. One alone needs no such label.
  groups:
    - name: conceptmine-processes
      rules:
        # A job that is gone leaves no `up` behind. So a deployment is remembered for a day, and one is always expected.
        - record: namespace:conceptmine_deployed:group
          expr: group by (namespace) (last_over_time(up{job=~"conceptmine-.+"}[1d])) or on () vector(1)

        - alert: ConceptmineMinersDown
          expr: namespace:conceptmine_deployed:group unless on (namespace) up{job="conceptmine-miner"} == 1
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No miner is running, so clicks wait in Kafka.
            runbook: docs/runbook.md#conceptmineminersdown

        - alert: ConceptmineTaggerDown
          expr: namespace:conceptmine_deployed:group unless on (namespace) up{job="conceptmine-tagger"} == 1
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: The tagger is not running, so new articles get no tags.
            runbook: docs/runbook.md#conceptminetaggerdown

        - alert: ConceptmineApiDown
          expr: |
            namespace:conceptmine_deployed:group
            unless on (namespace) conceptmine_ready{job="conceptmine-api"} == 1
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: No replica of the API is ready.
            runbook: docs/runbook.md#conceptmineapidown

        - alert: ConceptmineReplicaDown
          expr: |
            (up{job=~"conceptmine-.+"} unless on (namespace, job, instance) conceptmine_ready == 1)
            and on (namespace, job) conceptmine_ready == 1
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.instance }} is down or not ready, while others of {{ $labels.job }} work."
            runbook: docs/runbook.md#conceptminereplicadown

        - alert: ConceptmineRestarting
          expr: changes(process_start_time_seconds{job=~"conceptmine-.+"}[30m]) >= 3
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.instance }} of {{ $labels.job }} keeps restarting."
            runbook: docs/runbook.md#conceptminerestarting

        # `for` is longer than the range, so a short outage raises nothing.
        - alert: ConceptmineStoreErrors
          expr: sum by (namespace, job, kind) (rate(conceptmine_errors_total{kind=~"store|index"}[5m])) > 0
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: "Calls of {{ $labels.job }} to the {{ $labels.kind }} keep failing."
            runbook: docs/runbook.md#conceptminestoreerrors

        - alert: ConceptmineKafkaErrors
          expr: sum by (namespace) (rate(conceptmine_errors_total{kind="kafka"}[5m])) > 0
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: The miners' calls to Kafka keep failing.
            runbook: docs/runbook.md#conceptminekafkaerrors

    - name: conceptmine-mining
      rules:
        # During a rebalance, two miners may report the same partition.
        - record: namespace:conceptmine_lag_messages:sum
          expr: sum by (namespace) (max by (namespace, topic, partition) (conceptmine_lag_messages))

        # A busy topic always has some lag, so it must also be more than a minute's work.
        - alert: ConceptmineLagGrowing
          expr: |
            namespace:conceptmine_lag_messages:sum > 10000
            and deriv(namespace:conceptmine_lag_messages:sum[10m]) > 0
            and namespace:conceptmine_lag_messages:sum > 60 * sum by (namespace) (rate(conceptmine_messages_total[10m]))
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "The miners are {{ $value | humanize }} messages behind, and losing ground."
            runbook: docs/runbook.md#conceptminelaggrowing

        - alert: ConceptmineWorkerStalled
          expr: |
            max by (namespace, instance) (
              conceptmine_ready{job="conceptmine-miner"} == 0
              or time() - conceptmine_last_batch_timestamp_seconds > 300
              and on (namespace, instance) conceptmine_lag_messages > 0
            )
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: "The miner {{ $labels.instance }} is running, but stores nothing."
            runbook: docs/runbook.md#conceptmineworkerstalled

        # Any real log has a few unreadable rows.
        - alert: ConceptmineDeadLetters
          expr: |
            sum by (namespace) (rate(conceptmine_messages_total{outcome="unreadable"}[15m]))
            / sum by (namespace) (rate(conceptmine_messages_total[15m])) > 0.01
            and sum by (namespace) (increase(conceptmine_messages_total{outcome="unreadable"}[15m])) >= 20
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $value | humanizePercentage }} of the messages cannot be read."
            runbook: docs/runbook.md#conceptminedeadletters

        - alert: ConceptmineMessagesLost
          expr: |
            sum by (namespace) (
              increase(conceptmine_messages_total{outcome="lost"}[1h]) > 0
              # A miner may count them before its first scrape.
              or conceptmine_messages_total{outcome="lost"} > 0 unless conceptmine_messages_total offset 1h
            )
          labels: {severity: critical}
          annotations:
            summary: Kafka has deleted clicks before they were read.
            runbook: docs/runbook.md#conceptminemessageslost

    - name: conceptmine-findings
      # These read days of samples, and change slowly.
      interval: 1m
      rules:
        - record: namespace:conceptmine_served_concepts:sum
          expr: |
            sum by (namespace) (max by (namespace, status) (conceptmine_concepts{status=~"published|approved"}))

        - alert: ConceptmineNoNewConcepts
          expr: |
            max by (namespace) (max_over_time(conceptmine_new_concepts[1d])) == 0
            and sum by (namespace) (increase(conceptmine_messages_total{outcome="counted"}[1d])) > 10000
            unless delta(namespace:conceptmine_served_concepts:sum[1d]) > 0
          for: 6h
          labels: {severity: warning}
          annotations:
            summary: A day of clicks has brought no new concept.
            runbook: docs/runbook.md#conceptminenonewconcepts

        # With 500 findings on each side, chance moves the difference by about 0.03.
        - alert: ConceptmineAcceptanceJumped
          expr: |
            abs(
              sum by (namespace) (rate(conceptmine_findings_total{verdict="accepted"}[1h]))
              / sum by (namespace) (rate(conceptmine_findings_total[1h]))
              - sum by (namespace) (rate(conceptmine_findings_total{verdict="accepted"}[1d] offset 1h))
              / sum by (namespace) (rate(conceptmine_findings_total[1d] offset 1h))
            ) > 0.15
            and sum by (namespace) (increase(conceptmine_findings_total[1h])) >= 500
            and sum by (namespace) (increase(conceptmine_findings_total[1d] offset 1h)) >= 500
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: The share of candidates that the filter accepts is over 15 points from that of the day before.
            runbook: docs/runbook.md#conceptmineacceptancejumped

        # The shipped model is number 0, and has no time. Without clicks there is nothing to train on.
        - alert: ConceptmineModelStale
          expr: |
            (
              time() - max by (namespace) (conceptmine_model_timestamp_seconds) > 7 * 86400
              or max by (namespace) (conceptmine_model_version) == 0
              and max by (namespace) (conceptmine_model_version offset 7d) == 0
            )
            and sum by (namespace) (increase(conceptmine_messages_total{outcome="counted"}[7d])) > 0
          for: 1d
          labels: {severity: warning}
          annotations:
            summary: No new model has been installed for over a week.
            runbook: docs/runbook.md#conceptminemodelstale

        # A tagger rightly waits while the library is empty.
        - alert: ConceptmineTaggingBehind
          expr: |
            time() - min by (namespace) (conceptmine_tags_current_timestamp_seconds) > 1800
            unless namespace:conceptmine_served_concepts:sum == 0
            unless max by (namespace) (conceptmine_served_concepts) == 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: The tags have not been up to date for over half an hour.
            runbook: docs/runbook.md#conceptminetaggingbehind

        - alert: ConceptmineTagsRejected
          expr: sum by (namespace) (increase(conceptmine_articles_rejected_total[1h])) > 0
          labels: {severity: warning}
          annotations:
            summary: The index has refused the tags of some articles.
            runbook: docs/runbook.md#conceptminetagsrejected

    - name: conceptmine-api
      rules:
        - alert: ConceptmineApiErrors
          expr: |
            sum by (namespace) (rate(conceptmine_http_requests_total{status=~"5..", route!~"/healthz|/readyz|/metrics"}[5m]))
            / sum by (namespace) (rate(conceptmine_http_requests_total{route!~"/healthz|/readyz|/metrics"}[5m])) > 0.02
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: "{{ $value | humanizePercentage }} of the API's requests fail."
            runbook: docs/runbook.md#conceptmineapierrors

        # Clicks are mined before the reply, which takes seconds. A handful of requests has no percentile.
        - alert: ConceptmineApiSlow
          expr: |
            histogram_quantile(0.95, sum by (namespace, route, le) (
              rate(conceptmine_http_request_seconds_bucket{route=~"/v1/.+", route!="/v1/clicks"}[5m])
            )) > 0.5
            and sum by (namespace, route) (increase(conceptmine_http_request_seconds_count[5m])) >= 20
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "One request in 20 to {{ $labels.route }} takes over half a second."
            runbook: docs/runbook.md#conceptmineapislow

        - alert: ConceptmineApiBehind
          expr: time() - (conceptmine_snapshot_current_timestamp_seconds > 0) > 1800
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.instance }} answers from a library that is over half an hour old."
            runbook: docs/runbook.md#conceptmineapibehind

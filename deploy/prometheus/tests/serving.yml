rule_files: [../alerts.yml]
evaluation_interval: 1m

tests:
  - name: old tags are an alert, unless there is no concept to tag with
    interval: 1m
    input_series:
      - {series: 'conceptmine_tags_current_timestamp_seconds{namespace="behind"}', values: 0x60}
      - {series: 'conceptmine_concepts{namespace="behind", status="published"}', values: 50x60}
      - {series: 'conceptmine_tags_current_timestamp_seconds{namespace="current"}', values: 0+60x60}
      - {series: 'conceptmine_concepts{namespace="current", status="published"}', values: 50x60}
      - {series: 'conceptmine_tags_current_timestamp_seconds{namespace="empty"}', values: 0x60}
      - {series: 'conceptmine_concepts{namespace="empty", status="published"}', values: 0x60}
    alert_rule_test:
      - alertname: ConceptmineTaggingBehind
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: behind}
            exp_annotations:
              summary: The tags have not been up to date for over half an hour.
              runbook: docs/runbook.md#conceptminetaggingbehind

  - name: the index rejects tags
    interval: 1m
    input_series:
      - {series: conceptmine_articles_rejected_total, values: 0x10 3x10}
    alert_rule_test:
      - {alertname: ConceptmineTagsRejected, eval_time: 10m, exp_alerts: []}
      - alertname: ConceptmineTagsRejected
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The index has refused the tags of some articles.
              runbook: docs/runbook.md#conceptminetagsrejected

  - name: failed requests are an alert, but neither refused ones nor probes
    interval: 1m
    input_series:
      - {series: 'conceptmine_http_requests_total{namespace="failing", route="/v1/tag", status="503"}', values: 0+10x20}
      - {series: 'conceptmine_http_requests_total{namespace="failing", route="/v1/tag", status="200"}', values: 0+90x20}
      - {series: 'conceptmine_http_requests_total{namespace="fine", route="/v1/tag", status="422"}', values: 0+10x20}
      - {series: 'conceptmine_http_requests_total{namespace="fine", route="/readyz", status="503"}', values: 0+10x20}
    alert_rule_test:
      - alertname: ConceptmineApiErrors
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: failing}
            exp_annotations:
              summary: 10% of the API's requests fail.
              runbook: docs/runbook.md#conceptmineapierrors

  - name: a slow route is an alert, unless it is rarely asked or takes clicks
    interval: 1m
    input_series:
      - {series: 'conceptmine_http_request_seconds_bucket{route="/v1/tag", le="1.0"}', values: 0+80x20}
      - {series: 'conceptmine_http_request_seconds_bucket{route="/v1/tag", le="+Inf"}', values: 0+100x20}
      - {series: 'conceptmine_http_request_seconds_count{route="/v1/tag"}', values: 0+100x20}
      - {series: 'conceptmine_http_request_seconds_bucket{route="/v1/rewrite", le="0.1"}', values: 0+100x20}
      - {series: 'conceptmine_http_request_seconds_bucket{route="/v1/rewrite", le="+Inf"}', values: 0+100x20}
      - {series: 'conceptmine_http_request_seconds_count{route="/v1/rewrite"}', values: 0+100x20}
      - {series: 'conceptmine_http_request_seconds_bucket{route="/v1/trending", le="1.0"}', values: 0x20}
      - {series: 'conceptmine_http_request_seconds_bucket{route="/v1/trending", le="+Inf"}', values: 0+1x20}
      - {series: 'conceptmine_http_request_seconds_count{route="/v1/trending"}', values: 0+1x20}
      - {series: 'conceptmine_http_request_seconds_bucket{route="/v1/clicks", le="1.0"}', values: 0x20}
      - {series: 'conceptmine_http_request_seconds_bucket{route="/v1/clicks", le="+Inf"}', values: 0+100x20}
      - {series: 'conceptmine_http_request_seconds_count{route="/v1/clicks"}', values: 0+100x20}
    alert_rule_test:
      - alertname: ConceptmineApiSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, route: /v1/tag}
            exp_annotations:
              summary: One request in 20 to /v1/tag takes over half a second.
              runbook: docs/runbook.md#conceptmineapislow

  - name: a replica of the API stops following the library
    interval: 1m
    input_series:
      - {series: 'conceptmine_snapshot_current_timestamp_seconds{instance="a"}', values: 60x60}
      - {series: 'conceptmine_snapshot_current_timestamp_seconds{instance="b"}', values: 60+60x60}
      - {series: 'conceptmine_snapshot_current_timestamp_seconds{instance="loading"}', values: 0x60}
    alert_rule_test:
      - alertname: ConceptmineApiBehind
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: a answers from a library that is over half an hour old.
              runbook: docs/runbook.md#conceptmineapibehind

# promtool test rules deploy/prometheus/tests/*.yml
rule_files: [../alerts.yml]
evaluation_interval: 1m

tests:
  - name: with nothing to scrape, every job is missed
    interval: 1m
    alert_rule_test:
      - {alertname: ConceptmineMinersDown, eval_time: 4m, exp_alerts: []}
      - alertname: ConceptmineMinersDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: &miners-down
              summary: No miner is running, so clicks wait in Kafka.
              runbook: docs/runbook.md#conceptmineminersdown
      - alertname: ConceptmineTaggerDown
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The tagger is not running, so new articles get no tags.
              runbook: docs/runbook.md#conceptminetaggerdown
      - alertname: ConceptmineApiDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: &api-down
              summary: No replica of the API is ready.
              runbook: docs/runbook.md#conceptmineapidown

  - name: a healthy deployment does not hide another whose miners are gone and whose API is not ready
    interval: 1m
    input_series:
      - {series: 'up{namespace="staging", job="conceptmine-miner"}', values: 1x30}
      - {series: 'conceptmine_ready{namespace="staging", job="conceptmine-api"}', values: 1x30}
      - {series: 'up{namespace="shop", job="conceptmine-miner"}', values: 1x10 stale}
      - {series: 'conceptmine_ready{namespace="shop", job="conceptmine-api"}', values: 1x10 0x20}
    alert_rule_test:
      - {alertname: ConceptmineMinersDown, eval_time: 15m, exp_alerts: []}
      - alertname: ConceptmineMinersDown
        eval_time: 30m
        exp_alerts:
          - {exp_labels: {severity: critical, namespace: shop}, exp_annotations: *miners-down}
      - alertname: ConceptmineApiDown
        eval_time: 30m
        exp_alerts:
          - {exp_labels: {severity: critical, namespace: shop}, exp_annotations: *api-down}

  - name: one replica of two is down
    interval: 1m
    input_series:
      - {series: 'up{job="conceptmine-miner", instance="a"}', values: 1x30}
      - {series: 'conceptmine_ready{job="conceptmine-miner", instance="a"}', values: 1x30}
      - {series: 'up{job="conceptmine-miner", instance="b"}', values: 0x30}
    alert_rule_test:
      - {alertname: ConceptmineMinersDown, eval_time: 20m, exp_alerts: []}
      - alertname: ConceptmineReplicaDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: conceptmine-miner, instance: b}
            exp_annotations:
              summary: b is down or not ready, while others of conceptmine-miner work.
              runbook: docs/runbook.md#conceptminereplicadown

  - name: one restart is no alert, and three are
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="conceptmine-api", instance="a"}', values: 1x5 2x5 3x5 4x5}
    alert_rule_test:
      - {alertname: ConceptmineRestarting, eval_time: 10m, exp_alerts: []}
      - alertname: ConceptmineRestarting
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: conceptmine-api, instance: a}
            exp_annotations:
              summary: a of conceptmine-api keeps restarting.
              runbook: docs/runbook.md#conceptminerestarting

  - name: an outage of 3 minutes is no alert, and one that lasts is
    interval: 1m
    input_series:
      - {series: 'conceptmine_errors_total{job="conceptmine-miner", kind="store"}', values: 0+60x3 180x20 180+60x20}
      - {series: 'conceptmine_errors_total{job="conceptmine-miner", kind="kafka"}', values: 0+60x3 180x20 180+60x20}
    alert_rule_test:
      - {alertname: ConceptmineStoreErrors, eval_time: 12m, exp_alerts: []}
      - {alertname: ConceptmineKafkaErrors, eval_time: 12m, exp_alerts: []}
      - alertname: ConceptmineStoreErrors
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical, job: conceptmine-miner, kind: store}
            exp_annotations:
              summary: Calls of conceptmine-miner to the store keep failing.
              runbook: docs/runbook.md#conceptminestoreerrors
      - alertname: ConceptmineKafkaErrors
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The miners' calls to Kafka keep failing.
              runbook: docs/runbook.md#conceptminekafkaerrors

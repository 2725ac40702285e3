rule_files: [../alerts.yml]
evaluation_interval: 1m

tests:
  - name: lag that grows is an alert, unless it is seconds of work; lag that shrinks is none
    interval: 1m
    input_series:
      - {series: 'conceptmine_lag_messages{namespace="slow", partition="0"}', values: 0+5000x30}
      - {series: 'conceptmine_messages_total{namespace="slow", outcome="counted"}', values: 0+6000x30}
      - {series: 'conceptmine_lag_messages{namespace="busy", partition="0"}', values: 0+5000x30}
      - {series: 'conceptmine_messages_total{namespace="busy", outcome="counted"}', values: 0+900000x30}
      - {series: 'conceptmine_lag_messages{namespace="recovering", partition="0"}', values: 900000-5000x30}
      - {series: 'conceptmine_messages_total{namespace="recovering", outcome="counted"}', values: 0+6000x30}
    alert_rule_test:
      - alertname: ConceptmineLagGrowing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: slow}
            exp_annotations:
              summary: The miners are 150k messages behind, and losing ground.
              runbook: docs/runbook.md#conceptminelaggrowing

  - name: a miner is stalled if messages wait for it or it is not ready, but not if it is idle or busy
    interval: 1m
    input_series:
      - {series: 'conceptmine_last_batch_timestamp_seconds{instance="stuck"}', values: 0x30}
      - {series: 'conceptmine_lag_messages{instance="stuck", partition="0"}', values: 7x30}
      - {series: 'conceptmine_last_batch_timestamp_seconds{instance="idle"}', values: 0x30}
      - {series: 'conceptmine_lag_messages{instance="idle", partition="1"}', values: 0x30}
      - {series: 'conceptmine_last_batch_timestamp_seconds{instance="busy"}', values: 0+60x30}
      - {series: 'conceptmine_lag_messages{instance="busy", partition="2"}', values: 7x30}
      - {series: 'conceptmine_ready{job="conceptmine-miner", instance="waiting"}', values: 0x30}
    alert_rule_test:
      - alertname: ConceptmineWorkerStalled
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, instance: stuck}
            exp_annotations:
              summary: The miner stuck is running, but stores nothing.
              runbook: docs/runbook.md#conceptmineworkerstalled
          - exp_labels: {severity: critical, instance: waiting}
            exp_annotations:
              summary: The miner waiting is running, but stores nothing.
              runbook: docs/runbook.md#conceptmineworkerstalled

  - name: dead letters must be both many and a large share
    interval: 1m
    input_series:
      - {series: 'conceptmine_messages_total{namespace="broken", outcome="unreadable"}', values: 0+25x30}
      - {series: 'conceptmine_messages_total{namespace="broken", outcome="counted"}', values: 0+75x30}
      - {series: 'conceptmine_messages_total{namespace="large", outcome="unreadable"}', values: 0+25x30}
      - {series: 'conceptmine_messages_total{namespace="large", outcome="counted"}', values: 0+90000x30}
      - {series: 'conceptmine_messages_total{namespace="quiet", outcome="unreadable"}', values: 0x10 1x20}
    alert_rule_test:
      - alertname: ConceptmineDeadLetters
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: broken}
            exp_annotations:
              summary: 25% of the messages cannot be read.
              runbook: docs/runbook.md#conceptminedeadletters

  - name: lost messages are an alert for an hour, also if a new miner counts them before its first scrape
    interval: 1m
    input_series:
      - {series: 'conceptmine_messages_total{namespace="old", outcome="lost"}', values: 0x70 9x80}
      - {series: 'conceptmine_messages_total{namespace="new", outcome="lost"}', values: _x70 9x80}
    alert_rule_test:
      - {alertname: ConceptmineMessagesLost, eval_time: 65m, exp_alerts: []}
      - alertname: ConceptmineMessagesLost
        eval_time: 80m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: old}
            exp_annotations: &lost
              summary: Kafka has deleted clicks before they were read.
              runbook: docs/runbook.md#conceptminemessageslost
          - {exp_labels: {severity: critical, namespace: new}, exp_annotations: *lost}
      - {alertname: ConceptmineMessagesLost, eval_time: 140m, exp_alerts: []}

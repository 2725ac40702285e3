# These take days, so they go in long steps: 96 to a day.
rule_files: [../alerts.yml]
evaluation_interval: 15m

tests:
  - name: a healthy deployment that never gets a click raises no alert in 9 days
    interval: 15m
    input_series:
      - {series: 'up{job="conceptmine-miner"}', values: 1x864}
      - {series: 'up{job="conceptmine-tagger"}', values: 1x864}
      - {series: 'up{job="conceptmine-api"}', values: 1x864}
      - {series: 'conceptmine_ready{job="conceptmine-miner"}', values: 1x864}
      - {series: 'conceptmine_ready{job="conceptmine-tagger"}', values: 1x864}
      - {series: 'conceptmine_ready{job="conceptmine-api"}', values: 1x864}
      - {series: 'conceptmine_messages_total{outcome="counted"}', values: 0x864}
      - {series: 'conceptmine_messages_total{outcome="unreadable"}', values: 0x864}
      - {series: 'conceptmine_messages_total{outcome="lost"}', values: 0x864}
      - {series: 'conceptmine_findings_total{verdict="accepted"}', values: 0x864}
      - {series: 'conceptmine_concepts{status="published"}', values: 0x864}
      - {series: conceptmine_lag_messages, values: 0x864}
      - {series: conceptmine_last_batch_timestamp_seconds, values: 0x864}
      - {series: conceptmine_new_concepts, values: 0x864}
      - {series: conceptmine_model_version, values: 0x864}
      - {series: conceptmine_tags_current_timestamp_seconds, values: 0x864}
      - {series: conceptmine_snapshot_current_timestamp_seconds, values: 1+900x864}
    promql_expr_test:
      - {expr: "last_over_time(ALERTS[9d])", eval_time: 9d, exp_samples: []}

  - name: clicks bring no concept, new or newly served
    interval: 15m
    input_series:
      - {series: 'conceptmine_messages_total{namespace="barren", outcome="counted"}', values: 0+1000x192}
      - {series: 'conceptmine_new_concepts{namespace="barren"}', values: 5x40 0x152}
      - {series: 'conceptmine_concepts{namespace="barren", status="published"}', values: 50x192}
      - {series: 'conceptmine_messages_total{namespace="slow", outcome="counted"}', values: 0+1000x192}
      - {series: 'conceptmine_new_concepts{namespace="slow"}', values: 0x192}
      - {series: 'conceptmine_concepts{namespace="slow", status="published"}', values: 50+1x192}
    alert_rule_test:
      - {alertname: ConceptmineNoNewConcepts, eval_time: 1d, exp_alerts: []}
      - alertname: ConceptmineNoNewConcepts
        eval_time: 2d
        exp_alerts:
          - exp_labels: {severity: warning, namespace: barren}
            exp_annotations:
              summary: A day of clicks has brought no new concept.
              runbook: docs/runbook.md#conceptminenonewconcepts

  - name: the acceptance rate jumps either way, on enough findings
    interval: 15m
    input_series:
      - {series: 'conceptmine_findings_total{namespace="up", verdict="accepted"}', values: 0+500x96 48900+900x8}
      - {series: 'conceptmine_findings_total{namespace="up", verdict="rejected"}', values: 0+500x96 48100+100x8}
      - {series: 'conceptmine_findings_total{namespace="down", verdict="accepted"}', values: 0+500x96 48100+100x8}
      - {series: 'conceptmine_findings_total{namespace="down", verdict="rejected"}', values: 0+500x96 48900+900x8}
      - {series: 'conceptmine_findings_total{namespace="small", verdict="accepted"}', values: 0+5x96 489+9x8}
      - {series: 'conceptmine_findings_total{namespace="small", verdict="rejected"}', values: 0+5x96 481+1x8}
    alert_rule_test:
      - {alertname: ConceptmineAcceptanceJumped, eval_time: 24h, exp_alerts: []}
      - alertname: ConceptmineAcceptanceJumped
        eval_time: 25h
        exp_alerts:
          - exp_labels: {severity: warning, namespace: up}
            exp_annotations: &jumped
              summary: The share of candidates that the filter accepts is over 15 points from that of the day before.
              runbook: docs/runbook.md#conceptmineacceptancejumped
          - {exp_labels: {severity: warning, namespace: down}, exp_annotations: *jumped}

  - name: a model is stale if training has stopped or has never run
    interval: 15m
    input_series:
      - {series: 'conceptmine_messages_total{namespace="stopped", outcome="counted"}', values: 0+10x800}
      - {series: 'conceptmine_model_timestamp_seconds{namespace="stopped"}', values: 0x800}
      - {series: 'conceptmine_messages_total{namespace="never", outcome="counted"}', values: 0+10x800}
      - {series: 'conceptmine_model_version{namespace="never"}', values: 0x800}
      - {series: 'conceptmine_messages_total{namespace="trained", outcome="counted"}', values: 0+10x800}
      - {series: 'conceptmine_model_timestamp_seconds{namespace="trained"}', values: 0+900x800}
    alert_rule_test:
      - {alertname: ConceptmineModelStale, eval_time: 7d, exp_alerts: []}
      - alertname: ConceptmineModelStale
        eval_time: 8d2h
        exp_alerts:
          - exp_labels: {severity: warning, namespace: stopped}
            exp_annotations: &stale
              summary: No new model has been installed for over a week.
              runbook: docs/runbook.md#conceptminemodelstale
          - {exp_labels: {severity: warning, namespace: never}, exp_annotations: *stale}

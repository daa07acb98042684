# For "promtool test rules", beside a copy of config/alerts.yml. Each rule is shown quiet, and firing.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series: [{series: 'up{job="headrace",instance="a"}', values: 1x19 0x100}]
    alert_rule_test:
      - {alertname: HeadraceDown, eval_time: 19m}
      - alertname: HeadraceDown
        eval_time: 22m
        exp_alerts:
          - exp_labels: {job: headrace, instance: a}
            exp_annotations: {summary: "a does not answer."}
  - interval: 1m
    input_series: [{series: 'headrace_journal_disk_full', values: 0x19 1x100}]
    alert_rule_test:
      - {alertname: HeadraceDiskFull, eval_time: 19m}
      - alertname: HeadraceDiskFull
        eval_time: 20m
        exp_alerts:
          - exp_labels: {}
            exp_annotations: {summary: "Senders are being refused. Free some space."}
  - interval: 1m
    input_series: [{series: 'headrace_journal_disk_free_bytes', values: 1000x19 1000-10x90}]
    alert_rule_test:
      - {alertname: HeadraceDiskFilling, eval_time: 19m}
      - alertname: HeadraceDiskFilling
        eval_time: 80m
        exp_alerts:
          - exp_labels: {}
            exp_annotations: {summary: "At this rate the disk is full within four hours."}
  - interval: 1m
    input_series: [{series: 'headrace_flow_stalled{flow="f"}', values: 0x19 1x100}]
    alert_rule_test:
      - {alertname: HeadraceFlowStalled, eval_time: 24m}
      - alertname: HeadraceFlowStalled
        eval_time: 25m
        exp_alerts:
          - exp_labels: {flow: f}
            exp_annotations: {summary: "Flow f is not delivering. 'headrace status' says why."}
  - interval: 1m
    input_series: [{series: 'headrace_source_stalled{source="s"}', values: 0x19 1x100}]
    alert_rule_test:
      - {alertname: HeadraceSourceStalled, eval_time: 24m}
      - alertname: HeadraceSourceStalled
        eval_time: 25m
        exp_alerts:
          - exp_labels: {source: s}
            exp_annotations: {summary: "Source s is not reading. 'headrace status' says why."}
  - interval: 1m
    input_series: [{series: 'headrace_tables_diverged', values: 0x19 1x100}]
    alert_rule_test:
      - {alertname: HeadraceTableDiverged, eval_time: 19m}
      - alertname: HeadraceTableDiverged
        eval_time: 20m
        exp_alerts:
          - exp_labels: {}
            exp_annotations: {summary: "A captured table or its copy is diverged or stopped. 'headrace table list' says why."}
  - interval: 1m
    input_series: [{series: 'headrace_source_seconds_behind{source="s"}', values: 600x19 601x100}]
    alert_rule_test:
      - {alertname: HeadraceSourceBehind, eval_time: 24m}
      - alertname: HeadraceSourceBehind
        eval_time: 25m
        exp_alerts:
          - exp_labels: {source: s}
            exp_annotations: {summary: "Source s is over ten minutes behind its database."}
  - interval: 1m
    input_series: [{series: 'headrace_source_held_log_bytes{source="s"}', values: 10000000000x19 11000000000x100}]
    alert_rule_test:
      - {alertname: HeadraceSlotHoldsLog, eval_time: 24m}
      - alertname: HeadraceSlotHoldsLog
        eval_time: 25m
        exp_alerts:
          - exp_labels: {source: s}
            exp_annotations: {summary: "The slot of source s holds over 10 GiB of log on the database server."}
  - interval: 1m
    input_series: [{series: 'headrace_flow_lag{flow="f"}', values: 0x19 200000+1000x100}]
    alert_rule_test:
      - {alertname: HeadraceFlowFallingBehind, eval_time: 34m}
      - alertname: HeadraceFlowFallingBehind
        eval_time: 35m
        exp_alerts:
          - exp_labels: {flow: f}
            exp_annotations: {summary: "Flow f is paused, or slower than its senders."}
  - interval: 1m
    input_series: [{series: 'headrace_flow_errors_total{flow="f",outcome="keep"}', values: 0x19 3x100}]
    alert_rule_test:
      - {alertname: HeadraceRecordsFailing, eval_time: 19m}
      - alertname: HeadraceRecordsFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {flow: f, outcome: keep}
            exp_annotations: {summary: "Records fail in flow f. See 'headrace errors list'."}
  - interval: 1m
    input_series: [{series: 'headrace_flow_errors_total{flow="new",outcome="keep"}', values: _x20 3x100}]
    alert_rule_test:
      - {alertname: HeadraceRecordsFailing, eval_time: 31m}
      - alertname: HeadraceRecordsFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {flow: new, outcome: keep}
            exp_annotations: {summary: "Records fail in flow new. See 'headrace errors list'."}
  - interval: 1m
    input_series: [{series: 'headrace_source_refusals_total{source="s",code="JSON_SYNTAX"}', values: 0x19 1x100}]
    alert_rule_test:
      - {alertname: HeadraceInputRefused, eval_time: 31m}
      - alertname: HeadraceInputRefused
        eval_time: 20m
        exp_alerts:
          - exp_labels: {source: s, code: JSON_SYNTAX}
            exp_annotations: {summary: "Source s refuses input with JSON_SYNTAX."}
  - interval: 1m
    input_series: [{series: 'headrace_flow_skipped_total{flow="f",target="t"}', values: 0x19 5x100}]
    alert_rule_test:
      - {alertname: HeadraceRecordsSkipped, eval_time: 19m}
      - alertname: HeadraceRecordsSkipped
        eval_time: 20m
        exp_alerts:
          - exp_labels: {flow: f, target: t}
            exp_annotations: {summary: "Retention removed records before flow f had delivered them."}
  - interval: 1m
    input_series: [{series: 'headrace_journal_retention_held', values: 0x19 1x100}]
    alert_rule_test:
      - {alertname: HeadraceRetentionHeld, eval_time: 79m}
      - alertname: HeadraceRetentionHeld
        eval_time: 80m
        exp_alerts:
          - exp_labels: {}
            exp_annotations: {summary: "A flow keeps the journal over its limits."}
  - interval: 1m
    input_series: [{series: 'headrace_journal_errors_expiring', values: 0x19 1x100}]
    alert_rule_test:
      - {alertname: HeadraceErrorsExpiring, eval_time: 19m}
      - alertname: HeadraceErrorsExpiring
        eval_time: 20m
        exp_alerts:
          - exp_labels: {}
            exp_annotations: {summary: "Retention will soon remove open error records. Redrive or save them."}
  - interval: 1m
    input_series: [{series: 'headrace_config_last_reload_successful', values: 1x19 0x100}]
    alert_rule_test:
      - {alertname: HeadraceReloadRefused, eval_time: 19m}
      - alertname: HeadraceReloadRefused
        eval_time: 20m
        exp_alerts:
          - exp_labels: {}
            exp_annotations: {summary: "The config on disk was refused, and the earlier one runs on."}
  - interval: 1m
    input_series: [{series: 'headrace_tls_expiry_time_seconds{listener="http"}', values: 606000x100}]
    alert_rule_test:
      - {alertname: HeadraceCertificateExpiring, eval_time: 19m}
      - alertname: HeadraceCertificateExpiring
        eval_time: 21m
        exp_alerts:
          - exp_labels: {listener: http}
            exp_annotations: {summary: "A certificate ends within a week."}

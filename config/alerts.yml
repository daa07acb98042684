# Alerting rules for Prometheus, which is to scrape the admin listener's /metrics as the job "headrace".
# A counter can rise before its first scrape, which increase() cannot see. The "unless" clauses catch a series that is new and above 0.
groups:
  - name: headrace
    rules:
      - alert: HeadraceDown
        expr: up{job="headrace"} == 0
        for: 1m
        annotations: {summary: "{{ $labels.instance }} does not answer."}
      - alert: HeadraceDiskFull
        expr: headrace_journal_disk_full == 1
        annotations: {summary: "Senders are being refused. Free some space."}
      - alert: HeadraceDiskFilling
        expr: predict_linear(headrace_journal_disk_free_bytes[1h], 4 * 3600) < 0
        for: 15m
        annotations: {summary: "At this rate the disk is full within four hours."}
      - alert: HeadraceFlowStalled
        expr: headrace_flow_stalled == 1
        for: 5m
        annotations: {summary: "Flow {{ $labels.flow }} is not delivering. 'headrace status' says why."}
      - alert: HeadraceSourceStalled
        expr: headrace_source_stalled == 1
        for: 5m
        annotations: {summary: "Source {{ $labels.source }} is not reading. 'headrace status' says why."}
      - alert: HeadraceTableDiverged
        expr: headrace_tables_diverged > 0
        annotations: {summary: "A captured table or its copy is diverged or stopped. 'headrace table list' says why."}
      - alert: HeadraceSourceBehind
        expr: headrace_source_seconds_behind > 600
        for: 5m
        annotations: {summary: "Source {{ $labels.source }} is over ten minutes behind its database."}
      - alert: HeadraceSlotHoldsLog
        expr: headrace_source_held_log_bytes > 10 * 1024 * 1024 * 1024
        for: 5m
        annotations: {summary: "The slot of source {{ $labels.source }} holds over 10 GiB of log on the database server."}
      - alert: HeadraceFlowFallingBehind
        expr: headrace_flow_lag > 100000 and deriv(headrace_flow_lag[15m]) > 0
        for: 15m
        annotations: {summary: "Flow {{ $labels.flow }} is paused, or slower than its senders."}
      - alert: HeadraceRecordsFailing
        expr: |
          increase(headrace_flow_errors_total[10m]) > 0
          or (headrace_flow_errors_total > 0 unless last_over_time(headrace_flow_errors_total[1h] offset 10m))
        annotations: {summary: "Records fail in flow {{ $labels.flow }}. See 'headrace errors list'."}
      - alert: HeadraceInputRefused
        expr: |
          increase(headrace_source_refusals_total[10m]) > 0
          or (headrace_source_refusals_total > 0 unless last_over_time(headrace_source_refusals_total[1h] offset 10m))
        annotations: {summary: "Source {{ $labels.source }} refuses input with {{ $labels.code }}."}
      - alert: HeadraceRecordsSkipped
        expr: |
          increase(headrace_flow_skipped_total[10m]) > 0
          or (headrace_flow_skipped_total > 0 unless last_over_time(headrace_flow_skipped_total[1h] offset 10m))
        annotations: {summary: "Retention removed records before flow {{ $labels.flow }} had delivered them."}
      - alert: HeadraceRetentionHeld
        expr: headrace_journal_retention_held == 1
        for: 1h
        annotations: {summary: "A flow keeps the journal over its limits."}
      - alert: HeadraceErrorsExpiring
        expr: headrace_journal_errors_expiring > 0
        annotations: {summary: "Retention will soon remove open error records. Redrive or save them."}
      - alert: HeadraceReloadRefused
        expr: headrace_config_last_reload_successful == 0
        annotations: {summary: "The config on disk was refused, and the earlier one runs on."}
      - alert: HeadraceCertificateExpiring
        expr: headrace_tls_expiry_time_seconds - time() < 7 * 86400
        annotations: {summary: "A certificate ends within a week."}

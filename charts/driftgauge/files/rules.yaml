# Written by `make generate` from operator/driftgauge/export/rules.py.
groups:
- name: driftgauge
  interval: 30s
  rules:
  - record: driftgauge:alerting:held
    expr: |-
      max without (check, reason, status, message, model, version, feature, segment, kpi, metric, domain, group, rank, alertname, alertstate, instance, job, le, quantile, pod, container, endpoint, service, prometheus, exported_namespace, node, pod_template_hash) (driftgauge_alert)
      or on (namespace, monitor) (driftgauge:alerting:held unless on () driftgauge_operator_info)
  - record: driftgauge:alerting_feature:held
    expr: |-
      max by (namespace, monitor, feature) (driftgauge_alert{feature!=""})
      or on (namespace, monitor) (driftgauge:alerting_feature:held unless on () driftgauge_operator_info)
  - record: driftgauge:finding_info:held
    expr: |-
      max by (namespace, monitor, check, reason, feature, segment, kpi, metric, domain, group, rank, message) (driftgauge_finding_info)
      or on (namespace, monitor) (driftgauge:finding_info:held unless on () driftgauge_operator_info)
  - record: driftgauge:failing:held
    expr: |-
      max without (check, reason, status, message, model, version, feature, segment, kpi, metric, domain, group, rank, alertname, alertstate, instance, job, le, quantile, pod, container, endpoint, service, prometheus, exported_namespace, node, pod_template_hash) (driftgauge_monitor_ready == 0 unless on (namespace, monitor) driftgauge_monitor_suspended == 1)
      or on (namespace, monitor) (driftgauge:failing:held unless on () driftgauge_operator_info)
  - record: driftgauge:failure_info:held
    expr: |-
      max by (namespace, monitor, reason, message) (driftgauge_monitor_failure_info)
      or on (namespace, monitor) (driftgauge:failure_info:held unless on () driftgauge_operator_info)
  - record: driftgauge:overdue_timestamp_seconds:held
    expr: |-
      max without (check, reason, status, message, model, version, feature, segment, kpi, metric, domain, group, rank, alertname, alertstate, instance, job, le, quantile, pod, container, endpoint, service, prometheus, exported_namespace, node, pod_template_hash) (driftgauge_monitor_overdue_timestamp_seconds < time() unless on (namespace, monitor) driftgauge_monitor_ready == 0)
      or on (namespace, monitor) (driftgauge:overdue_timestamp_seconds:held unless on () driftgauge_operator_info)
  - alert: DriftgaugeModelChanged
    expr: driftgauge:alerting:held
    labels:
      severity: '{{ or $labels.severity "warning" }}'
    annotations:
      summary: '{{ $findings := printf "driftgauge:finding_info:held{namespace=%q,monitor=%q}" $labels.namespace $labels.monitor | query | sortByLabel "rank" }}{{ $labels.namespace }}/{{ $labels.monitor }}{{ with $findings }}: {{ (first .).Labels.message }}{{ end }}'
      description: |-
        {{ $findings := printf "driftgauge:finding_info:held{namespace=%q,monitor=%q}" $labels.namespace $labels.monitor | query | sortByLabel "rank" }}{{ $features := printf "driftgauge:alerting_feature:held{namespace=%q,monitor=%q}" $labels.namespace $labels.monitor | query | sortByLabel "feature" }}{{ range $findings }}- {{ .Labels.message }} ({{ .Labels.check }}, {{ .Labels.reason }})
        {{ end }}{{ if $features }}Features ({{ len $features }}): {{ range $i, $one := $features }}{{ if lt $i 10 }}{{ if $i }}, {{ end }}{{ $one.Labels.feature }}{{ else if eq $i 10 }}, …{{ end }}{{ end }}
        {{ end }}For every finding and when it began: kubectl describe modelmonitor -n {{ $labels.namespace }} {{ $labels.monitor }}
      dashboard_url: /d/driftgauge-monitor?var-namespace={{ urlquery $labels.namespace }}&var-monitor={{ urlquery $labels.monitor }}
      runbook_url: docs/runbook.md#driftgaugemodelchanged
  - alert: DriftgaugeMonitorFailing
    expr: driftgauge:failing:held
    for: 15m
    labels:
      severity: '{{ or $labels.severity "warning" }}'
    annotations:
      summary: '{{ $failures := printf "driftgauge:failure_info:held{namespace=%q,monitor=%q}" $labels.namespace $labels.monitor | query | sortByLabel "reason" }}{{ $labels.namespace }}/{{ $labels.monitor }} cannot run its checks{{ with $failures }}: {{ (first .).Labels.reason }}{{ end }}'
      description: |-
        {{ $failures := printf "driftgauge:failure_info:held{namespace=%q,monitor=%q}" $labels.namespace $labels.monitor | query | sortByLabel "reason" }}{{ range $failures }}{{ .Labels.message }}
        {{ end }}Until this is fixed, a change in the model may go unseen.
        For its conditions and events: kubectl describe modelmonitor -n {{ $labels.namespace }} {{ $labels.monitor }}
      dashboard_url: /d/driftgauge-monitor?var-namespace={{ urlquery $labels.namespace }}&var-monitor={{ urlquery $labels.monitor }}
      runbook_url: docs/runbook.md#driftgaugemonitorfailing
  - alert: DriftgaugeMonitorStale
    expr: driftgauge:overdue_timestamp_seconds:held
    for: 15m
    labels:
      severity: '{{ or $labels.severity "warning" }}'
    annotations:
      summary: '{{ $labels.namespace }}/{{ $labels.monitor }} has no recent result'
      description: |-
        Its next result has been late since {{ humanizeTimestamp $value }}, though no run has failed. A run may be slow, or waiting for a limit on concurrent runs.
        For its runs: kubectl get monitorruns -n {{ $labels.namespace }}
      dashboard_url: /d/driftgauge-monitor?var-namespace={{ urlquery $labels.namespace }}&var-monitor={{ urlquery $labels.monitor }}
      runbook_url: docs/runbook.md#driftgaugemonitorstale
  - alert: DriftgaugeOperatorDown
    expr: absent(driftgauge_operator_info)
    for: 10m
    labels:
      severity: critical
    annotations:
      summary: The driftgauge operator is down, or Prometheus cannot scrape it
      description: |-
        No monitor's alert can start or resolve until it is back.
        For its pod: kubectl get pods -A -l app.kubernetes.io/name=driftgauge
      dashboard_url: /d/driftgauge-operator
      runbook_url: docs/runbook.md#driftgaugeoperatordown

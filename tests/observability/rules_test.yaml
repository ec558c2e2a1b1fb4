# promtool test rules tests/observability/rules_test.yaml
# Each value is one minute. `stale` is what a failed scrape writes, and `_` is no sample.
rule_files: [../../charts/driftgauge/files/rules.yaml]
evaluation_interval: 1m

tests:
  - name: a monitor's findings make one alert, which outlasts a restart and ends with a clean window
    interval: 1m
    # The first pod dies at 5m, the second serves from 46m, and a window is clean at 50m.
    input_series:
      - {series: 'driftgauge_operator_info{namespace="ops",pod="a"}', values: 1x4 stale}
      - {series: 'driftgauge_operator_info{namespace="ops",pod="b"}', values: _x46 1x20}
      - series: driftgauge_alert{namespace="ads",monitor="cvr",check="drift",reason="DistributionShift",feature="age",team="bids",severity="page",job="j",instance="a:1",pod="a"}
        values: 1x4 stale
      - series: driftgauge_alert{namespace="ads",monitor="cvr",check="drift",reason="MissingValues",feature="price",segment="country=JP",team="bids",severity="page",job="j",instance="a:1",pod="a"}
        values: 1x4 stale
      - series: driftgauge_alert{namespace="ads",monitor="cvr",check="kpi",reason="KpiShift",kpi="cvr",team="bids",severity="page",job="j",instance="a:1",pod="a"}
        values: 1x4 stale
      - series: driftgauge_finding_info{namespace="ads",monitor="cvr",check="drift",reason="DistributionShift",feature="age",rank="2",message="age is above 48 in 41% of rows; 22–28% is usual",pod="a"}
        values: 1x4 stale
      - series: driftgauge_finding_info{namespace="ads",monitor="cvr",check="kpi",reason="KpiShift",kpi="cvr",rank="1",message="cvr is 1.5%; 2% is usual",pod="a"}
        values: 1x4 stale
      - series: driftgauge_alert{namespace="ads",monitor="cvr",check="drift",reason="DistributionShift",feature="age",team="bids",severity="page",job="j",instance="b:1",pod="b"}
        values: _x46 1x3 stale
    alert_rule_test:
      - eval_time: 0m
        alertname: DriftgaugeModelChanged
        exp_alerts: &changed
          - exp_labels: {namespace: ads, monitor: cvr, team: bids, severity: page}
            exp_annotations:
              summary: "ads/cvr: cvr is 1.5%; 2% is usual"
              description: |-
                - cvr is 1.5%; 2% is usual (kpi, KpiShift)
                - age is above 48 in 41% of rows; 22–28% is usual (drift, DistributionShift)
                Features (2): age, price
                For every finding and when it began: kubectl describe modelmonitor -n ads cvr
              dashboard_url: /d/driftgauge-monitor?var-namespace=ads&var-monitor=cvr
              runbook_url: docs/runbook.md#driftgaugemodelchanged
      - {eval_time: 45m, alertname: DriftgaugeModelChanged, exp_alerts: *changed}
      - {eval_time: 50m, alertname: DriftgaugeModelChanged, exp_alerts: []}
    promql_expr_test:
      # One series with a sample at each of the first 50 evaluations: it never resolved in between.
      - expr: count_over_time(ALERTS{alertname="DriftgaugeModelChanged"}[2h])
        eval_time: 60m
        exp_samples:
          - labels: '{alertname="DriftgaugeModelChanged",alertstate="firing",namespace="ads",monitor="cvr",team="bids",severity="page"}'
            value: 50

  - name: an outage does not bring back an alert that has resolved
    interval: 1m
    input_series:
      - {series: driftgauge_operator_info, values: 1x5 stale}
      - {series: 'driftgauge_alert{namespace="ads",monitor="cvr",check="kpi"}', values: 1x4 stale}
    alert_rule_test:
      - {eval_time: 7m, alertname: DriftgaugeModelChanged, exp_alerts: []}

  - name: words stay words, stay with their own monitor, and a long list of features is cut
    interval: 1m
    input_series:
      - {series: driftgauge_operator_info, values: "1"}
      - {series: 'driftgauge_alert{namespace="a",monitor="m",feature="f01"}', values: "1"}
      - {series: 'driftgauge_alert{namespace="a",monitor="m",feature="f02"}', values: "1"}
      - {series: 'driftgauge_alert{namespace="a",monitor="m",feature="f03"}', values: "1"}
      - {series: 'driftgauge_alert{namespace="a",monitor="m",feature="f04"}', values: "1"}
      - {series: 'driftgauge_alert{namespace="a",monitor="m",feature="f05"}', values: "1"}
      - {series: 'driftgauge_alert{namespace="a",monitor="m",feature="f06"}', values: "1"}
      - {series: 'driftgauge_alert{namespace="a",monitor="m",feature="f07"}', values: "1"}
      - {series: 'driftgauge_alert{namespace="a",monitor="m",feature="f08"}', values: "1"}
      - {series: 'driftgauge_alert{namespace="a",monitor="m",feature="f09"}', values: "1"}
      - {series: 'driftgauge_alert{namespace="a",monitor="m",feature="f10"}', values: "1"}
      - {series: 'driftgauge_alert{namespace="a",monitor="m",feature="f11"}', values: "1"}
      - {series: 'driftgauge_alert{namespace="a",monitor="m",feature="f12"}', values: "1"}
      - series: 'driftgauge_finding_info{namespace="a",monitor="m",check="drift",reason="NewCategory",rank="1",message="{{ query \"up\" }} %s $labels <b>"}'
        values: "1"
      - series: driftgauge_finding_info{namespace="b",monitor="m",check="drift",reason="NewCategory",rank="1",message="another tenant's"}
        values: "1"
    alert_rule_test:
      - eval_time: 0m
        alertname: DriftgaugeModelChanged
        exp_alerts:
          - exp_labels: {namespace: a, monitor: m, severity: warning}
            exp_annotations:
              summary: 'a/m: {{ query "up" }} %s $labels <b>'
              description: |-
                - {{ query "up" }} %s $labels <b> (drift, NewCategory)
                Features (12): f01, f02, f03, f04, f05, f06, f07, f08, f09, f10, …
                For every finding and when it began: kubectl describe modelmonitor -n a m
              dashboard_url: /d/driftgauge-monitor?var-namespace=a&var-monitor=m
              runbook_url: docs/runbook.md#driftgaugemodelchanged

  - name: a failing monitor alerts once, with its newest cause, unless it is suspended
    interval: 1m
    # The cause changes at 10m, the operator is away from 20m to 27m, and a run succeeds at 30m.
    input_series:
      - {series: driftgauge_operator_info, values: 1x19 stale _x7 1x10}
      - series: driftgauge_monitor_ready{namespace="ads",monitor="cvr",reason="QuotaExceeded",team="bids"}
        values: 0x9 stale
      - series: driftgauge_monitor_ready{namespace="ads",monitor="cvr",reason="OutOfMemory",team="bids"}
        values: _x10 0x9 stale _x7 0 0 stale
      - series: driftgauge_monitor_ready{namespace="ads",monitor="cvr",reason="Succeeded",team="bids"}
        values: _x30 1x5
      - series: driftgauge_monitor_failure_info{namespace="ads",monitor="cvr",reason="OutOfMemory",message="The pod ran out of memory."}
        values: _x10 1x9 stale _x7 1 1 stale
      - series: driftgauge_monitor_overdue_timestamp_seconds{namespace="ads",monitor="cvr",team="bids"}
        values: 0x19 stale
      - {series: 'driftgauge_monitor_ready{namespace="ads",monitor="old",reason="JobFailed"}', values: 0x19 stale}
      - {series: 'driftgauge_monitor_suspended{namespace="ads",monitor="old"}', values: 1x19 stale}
    alert_rule_test:
      - {eval_time: 14m, alertname: DriftgaugeMonitorFailing, exp_alerts: []}
      - eval_time: 15m
        alertname: DriftgaugeMonitorFailing
        exp_alerts: &failing
          - exp_labels: {namespace: ads, monitor: cvr, team: bids, severity: warning}
            exp_annotations:
              summary: "ads/cvr cannot run its checks: OutOfMemory"
              description: |-
                The pod ran out of memory.
                Until this is fixed, a change in the model may go unseen.
                For its conditions and events: kubectl describe modelmonitor -n ads cvr
              dashboard_url: /d/driftgauge-monitor?var-namespace=ads&var-monitor=cvr
              runbook_url: docs/runbook.md#driftgaugemonitorfailing
      - {eval_time: 19m, alertname: DriftgaugeMonitorStale, exp_alerts: []}
      - {eval_time: 27m, alertname: DriftgaugeMonitorFailing, exp_alerts: *failing}
      - {eval_time: 29m, alertname: DriftgaugeMonitorFailing, exp_alerts: *failing}
      - {eval_time: 30m, alertname: DriftgaugeMonitorFailing, exp_alerts: []}

  - name: a monitor whose result is overdue alerts until the result comes
    interval: 1m
    input_series:
      - {series: driftgauge_operator_info, values: 1x40}
      - series: driftgauge_monitor_overdue_timestamp_seconds{namespace="ads",monitor="cvr",team="bids"}
        values: 600x29 90000x10
    alert_rule_test:
      - {eval_time: 25m, alertname: DriftgaugeMonitorStale, exp_alerts: []}
      - eval_time: 26m
        alertname: DriftgaugeMonitorStale
        exp_alerts:
          - exp_labels: {namespace: ads, monitor: cvr, team: bids, severity: warning}
            exp_annotations:
              summary: ads/cvr has no recent result
              description: |-
                Its next result has been late since 1970-01-01 00:10:00 +0000 UTC, though no run has failed. A run may be slow, or waiting for a limit on concurrent runs.
                For its runs: kubectl get monitorruns -n ads
              dashboard_url: /d/driftgauge-monitor?var-namespace=ads&var-monitor=cvr
              runbook_url: docs/runbook.md#driftgaugemonitorstale
      - {eval_time: 30m, alertname: DriftgaugeMonitorStale, exp_alerts: []}

  - name: an operator that is down makes one alert, and not one for each tenant
    interval: 1m
    input_series:
      - {series: driftgauge_operator_info, values: 1x4 stale _x54 1}
      - series: driftgauge_monitor_overdue_timestamp_seconds{namespace="ads",monitor="cvr"}
        values: 600x4 stale
    alert_rule_test:
      - {eval_time: 14m, alertname: DriftgaugeOperatorDown, exp_alerts: []}
      - eval_time: 15m
        alertname: DriftgaugeOperatorDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The driftgauge operator is down, or Prometheus cannot scrape it
              description: |-
                No monitor's alert can start or resolve until it is back.
                For its pod: kubectl get pods -A -l app.kubernetes.io/name=driftgauge
              dashboard_url: /d/driftgauge-operator
              runbook_url: docs/runbook.md#driftgaugeoperatordown
      - {eval_time: 59m, alertname: DriftgaugeMonitorStale, exp_alerts: []}
      - {eval_time: 60m, alertname: DriftgaugeOperatorDown, exp_alerts: []}

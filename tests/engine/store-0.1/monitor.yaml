apiVersion: driftgauge.dev/v1alpha1
kind: ModelMonitor
metadata:
  name: demo
spec:
  columns:
    timestamp: ts
    prediction: score
    label: spend
    segments:
    - country
  schedule:
    events:
    - name: sale
      from: '2026-01-19'
      to: '2026-01-20'
  checks:
    kpi:
      metrics:
      - name: age
        expression: avg(age)
  store:
    uri: store
  data:
    reference:
      uri: reference.parquet
    current:
      uri: current.parquet

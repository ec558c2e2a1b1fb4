# A LightGBM conversion model on real marketing calls. Run prepare.py first.
apiVersion: driftgauge.dev/v1alpha1
kind: ModelMonitor
metadata: {name: bank}
spec:
  model:
    uri: models:/bank@champion
    trackingUri: sqlite:///data/mlflow.db
  data:
    reference: {uri: data/reference.parquet}
    current: {uri: data/current.parquet}
  columns:
    timestamp: ts
    id: call_id
    label: subscribed
  checks:
    kpi:
      metrics:
        - {name: conversion, expression: avg(subscribed)}

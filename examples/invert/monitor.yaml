# What would make these subscribers renew?
#   python prepare.py
#   driftgauge invert monitor.yaml --targets targets.csv --change discount,emails --out answers.csv
apiVersion: driftgauge.dev/v1alpha1
kind: ModelMonitor
metadata: {name: renewal}
spec:
  model: {uri: data/model}
  data:
    reference: {uri: data/reference.parquet}

# KServe's inference logger sends a request and its response as two CloudEvents that share an id.
# This monitor reads them as a sink has saved them, one JSON event a line, and pairs each instance
# of a request with its prediction.
#
#   python examples/kserve/simulate.py
#   driftgauge run examples/kserve/monitor.yaml --from 2026-03-08
apiVersion: driftgauge.dev/v1alpha1
kind: ModelMonitor
metadata: {name: kserve}
spec:
  data:
    reference: {from: 2026-03-01, to: 2026-03-08}
    current:
      uri: logs/
      partition: "%Y-%m-%d"
      query: |
        with pairs as (
          select request.time as ts,
                 unnest(request."data.instances") as instance,
                 unnest(response."data.predictions") as score
          from source as request
          left join source as response
            on response.id = request.id
           and response.type = 'org.kubeflow.serving.inference.response'
          where request.type = 'org.kubeflow.serving.inference.request'
        )
        select ts, instance[1] as age, instance[2] as basket, score from pairs
  columns: {timestamp: ts, prediction: score}

# Predictions in PostgreSQL, compared with the same table's first week, and a KPI from the orders.
#
# BI_HOST, such as db:5432, and BI_PASSWORD come from the environment.
apiVersion: driftgauge.dev/v1alpha1
kind: ModelMonitor
metadata: {name: cvr}
spec:
  data:
    reference: {from: 2026-03-01, to: 2026-03-08}
    current:
      uri: postgresql://bi:${BI_PASSWORD}@${BI_HOST}/postgres
      query: select * from predictions  # The window and the needed columns are added to it.
  columns: {timestamp: ts, id: request_id, prediction: score}
  checks:
    kpi:
      metrics:
        - name: revenue
          source:
            uri: postgresql://bi:${BI_PASSWORD}@${BI_HOST}/postgres
            query: select sum(amount) from orders where paid_at >= :start and paid_at < :end
          min: 1000
  job:
    envFrom:
      - secretRef: {name: bi-credentials}  # In a cluster, this Secret holds the variables.

# A Prometheus configuration for a cluster without the Prometheus operator.
scrape_configs:
  - job_name: driftgauge
    scrape_interval: 60s
    # Otherwise the target's `namespace` replaces each monitor's.
    honor_labels: true
    static_configs:
      - targets: ["driftgauge.driftgauge-system.svc:8080"]
        labels: {namespace: driftgauge-system}

rule_files:
  - ../../charts/driftgauge/files/rules.yaml

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager.monitoring.svc:9093"]

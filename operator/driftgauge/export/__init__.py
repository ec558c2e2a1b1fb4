"""What leaves for Prometheus and Grafana: metrics, alert rules and dashboards."""

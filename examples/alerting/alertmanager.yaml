# An Alertmanager configuration: one team's alerts go to Slack, and all others to a webhook.
route:
  receiver: webhook
  group_by: [alertname, namespace, monitor]
  group_wait: 30s
  group_interval: 5m
  # A monitor's alert stays one alert as findings come and go; a repeat carries the newest words.
  repeat_interval: 24h
  routes:
    # Route by namespace, which a tenant cannot choose. Its `alerts.labels` can refine that.
    - matchers: [namespace = ads]
      receiver: ads-slack

receivers:
  - name: webhook
    webhook_configs:
      - url: https://oncall.example.com/alerts
        send_resolved: true

  - name: ads-slack
    slack_configs:
      - api_url_file: /etc/alertmanager/secrets/slack-url
        channel: "#ads-models"
        send_resolved: true
        # Findings quote the data. `plain` keeps a category named <!channel> from paging everyone.
        title: &title >-
          {{ define "plain" }}{{ . | reReplaceAll "&" "&amp;" | reReplaceAll "<" "&lt;" | reReplaceAll ">" "&gt;" }}{{ end -}}
          [{{ .Status }}] {{ template "plain" .CommonAnnotations.summary }}
        fallback: *title
        title_link: "{{ .CommonAnnotations.dashboard_url }}"
        text: |-
          {{ define "plain" }}{{ . | reReplaceAll "&" "&amp;" | reReplaceAll "<" "&lt;" | reReplaceAll ">" "&gt;" }}{{ end -}}
          {{ template "plain" .CommonAnnotations.description }}
          Runbook: {{ .CommonAnnotations.runbook_url }}
        mrkdwn_in: [pretext]

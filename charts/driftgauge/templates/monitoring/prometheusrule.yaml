{{- if .Values.prometheusRule.enabled }}
{{- $rules := .Files.Get "files/rules.yaml" | fromYaml }}
{{- range $rule := (first $rules.groups).rules }}
  {{- with $rule.annotations }}
    {{- $_ := set . "dashboard_url" (print (trimSuffix "/" $.Values.alerting.grafanaUrl) .dashboard_url) }}
    {{- if $.Values.alerting.runbookUrl }}
      {{- $_ := set . "runbook_url" (printf "%s#%s" $.Values.alerting.runbookUrl (lower $rule.alert)) }}
    {{- end }}
  {{- end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "driftgauge.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge dict .Values.prometheusRule.labels (include "driftgauge.labels" . | fromYaml) | toYaml | nindent 4 }}
spec:
  {{- toYaml $rules | nindent 2 }}
{{- end }}

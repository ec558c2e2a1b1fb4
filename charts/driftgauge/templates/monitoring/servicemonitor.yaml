{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "driftgauge.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge dict .Values.serviceMonitor.labels (include "driftgauge.labels" . | fromYaml) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "driftgauge.selectorLabels" . | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ .Values.serviceMonitor.interval | quote }}
      # Otherwise the operator's namespace replaces each monitor's.
      honorLabels: true
{{- end }}

apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "driftgauge.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "driftgauge.labels" . | nindent 4 }}
data:
  config.yaml: |
    {{- include "driftgauge.config" . | nindent 4 }}

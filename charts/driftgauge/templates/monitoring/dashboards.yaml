{{- if .Values.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "driftgauge.fullname" $ }}-grafana-{{ base $path | trimSuffix ".json" }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- merge dict $.Values.dashboards.labels (include "driftgauge.labels" $ | fromYaml) | toYaml | nindent 4 }}
  {{- with $.Values.dashboards.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  # The sidecar puts every ConfigMap's files in one folder, so the name must be ours alone.
  driftgauge-{{ base $path }}: {{ $.Files.Get $path | fromJson | toJson | quote }}
{{- end }}
{{- end }}

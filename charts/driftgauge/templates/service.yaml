apiVersion: v1
kind: Service
metadata:
  name: {{ include "driftgauge.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "driftgauge.labels" . | nindent 4 }}
  {{- with .Values.metrics.serviceAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  selector:
    {{- include "driftgauge.selectorLabels" . | nindent 4 }}
  ports:
    - name: metrics
      port: {{ .Values.metrics.port }}
      targetPort: metrics

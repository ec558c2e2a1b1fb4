{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "driftgauge.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "driftgauge.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "driftgauge.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress]
  {{- /* A rule with no peers would admit everyone. */}}
  {{- with .Values.networkPolicy.from }}
  ingress:
    - ports:
        - port: metrics
      from:
        {{- toYaml . | nindent 8 }}
  {{- end }}
{{- end }}

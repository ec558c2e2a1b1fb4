{{- /*
Helm never upgrades what is in a chart's crds/ folder, so the CRDs are templates. Deleting a CRD
deletes its objects, hence `keep`. CRDs that were applied some other way are left to their owner.
*/ -}}
{{- if .Values.crds.enabled }}
{{- range $path, $_ := .Files.Glob "definitions/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- if not (include "driftgauge.crdIsForeign" (dict "name" $crd.metadata.name "root" $)) }}
---
apiVersion: {{ $crd.apiVersion }}
kind: {{ $crd.kind }}
metadata:
  name: {{ $crd.metadata.name }}
  labels:
    {{- include "driftgauge.labels" $ | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  {{- toYaml $crd.spec | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}

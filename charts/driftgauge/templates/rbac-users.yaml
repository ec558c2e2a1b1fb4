{{- $name := include "driftgauge.fullname" . -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-view
  labels:
    {{- include "driftgauge.labels" . | nindent 4 }}
    {{- if .Values.aggregatedRoles.enabled }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    {{- end }}
rules:
  - apiGroups: [driftgauge.dev]
    resources: [modelmonitors, monitorruns]
    verbs: [get, list, watch]
---
# Writing a monitor starts a pod, so only those who may start pods get this. Runs are the operator's.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-edit
  labels:
    {{- include "driftgauge.labels" . | nindent 4 }}
    {{- if .Values.aggregatedRoles.enabled }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    {{- end }}
rules:
  - apiGroups: [driftgauge.dev]
    resources: [modelmonitors]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [driftgauge.dev]
    resources: [monitorruns]
    verbs: [get, list, watch]

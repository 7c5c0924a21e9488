apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "assay.metadata" . | nindent 2 }}
data:
  platform.yaml: {{ required "give platform.yaml with --set-file platform=FILE" .Values.platform | toJson }}

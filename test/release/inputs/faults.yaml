# Input for the command, with no namespace. Its report has an error with a patch, an unknown hop, and each null that a
# scrape can have.
apiVersion: v1
kind: Pod
metadata: { name: widget, labels: { app: widget } }
spec:
  containers:
    - name: manager
      image: example/widget:v1
      args: ["--metrics-bind-address=127.0.0.1:8080", "--metrics-secure=false"]
      ports: [{ name: metrics, containerPort: 8080 }]
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: { name: widget }
spec:
  selector: { matchLabels: { app: widget } }
  podMetricsEndpoints:
    - port: metrics
    - port: metrics
      relabelings: [{ sourceLabels: [__meta_kubernetes_pod_uid], targetLabel: __address__, replacement: "node:$1" }]

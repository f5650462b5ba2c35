apiVersion: v1
kind: Pod
metadata: {name: exporter, namespace: web, labels: {app: exporter}}
spec:
  containers: [{name: main, image: "prometheus/node-exporter:v1.8.2", ports: [{name: metrics, containerPort: 9100}]}]
status:
  phase: Running
  podIP: 10.244.0.5
  containerStatuses: [{name: main, ready: false, restartCount: 212, state: {waiting: {reason: CrashLoopBackOff}}}]
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: exporter, namespace: web, labels: {release: kps}}
spec: {selector: {matchLabels: {app: exporter}}, podMetricsEndpoints: [{port: metrics}]}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
  namespace: web
spec:
  selector:
    matchLabels:
      app: app
  template:
    metadata:
      labels:
        app: app
    spec:
      containers:
        - name: main
          image: prometheus/prometheus:v3.5.0
          args:
            - --web.listen-address=127.0.0.1:9090
            - --web.enable-admin-api
            - --web.enable-lifecycle
          ports:
            - name: metrics
              containerPort: 9090
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: app
  namespace: web
spec:
  selector:
    matchLabels:
      app: app
  podMetricsEndpoints:
    - port: metrics

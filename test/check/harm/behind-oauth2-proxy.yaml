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
          ports:
            - name: metrics
              containerPort: 9090
        - name: oauth2-proxy
          image: oauth2-proxy/oauth2-proxy:v7.6.0
          envFrom:
            - secretRef:
                name: proxy
          ports:
            - name: https
              containerPort: 4180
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

apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  minReadySeconds: 0
  progressDeadlineSeconds: 600
  replicas: 2
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      cdk8s.io/metadata.addr: shop-web-c80b2a96
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        cdk8s.io/metadata.addr: shop-web-c80b2a96
    spec:
      automountServiceAccountToken: false
      containers:
        - image: example/shop:v1
          imagePullPolicy: Always
          name: main
          ports:
            - containerPort: 8080
              name: http
          resources:
            limits:
              cpu: 1500m
              memory: 2048Mi
            requests:
              cpu: 1000m
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            privileged: false
            readOnlyRootFilesystem: true
            runAsNonRoot: true
      dnsPolicy: ClusterFirst
      hostNetwork: false
      restartPolicy: Always
      securityContext:
        fsGroupChangePolicy: Always
        runAsNonRoot: true
      setHostnameAsFQDN: false
      shareProcessNamespace: false
      terminationGracePeriodSeconds: 30
---
apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
spec:
  externalIPs: []
  ports:
    - port: 80
      targetPort: 8080
  selector:
    cdk8s.io/metadata.addr: shop-web-c80b2a96
  type: ClusterIP
---
apiVersion: v1
kind: Service
metadata:
  labels:
    cdk8s-scrape/service: web-metrics
  name: web-metrics
  namespace: shop
spec:
  ports:
    - name: http
      port: 8080
      targetPort: http
  selector:
    cdk8s.io/metadata.addr: shop-web-c80b2a96
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus-stack","release":"kps","namespace":"monitoring"}]'
    cdk8s-scrape/serves: '[{"workload":"Deployment/web","container":"main","port":8080,"path":"/metrics","mode":"plain"}]'
  labels:
    release: kps
  name: web-metrics
  namespace: shop
spec:
  endpoints:
    - path: /metrics
      port: http
      scheme: http
  selector:
    matchLabels:
      cdk8s-scrape/service: web-metrics
---
apiVersion: v1
kind: Service
metadata:
  name: db
  namespace: shop
spec:
  clusterIP: None
  externalIPs: []
  ports:
    - name: postgres
      port: 5432
  selector:
    cdk8s.io/metadata.addr: shop-db-c8b8558a
  type: ClusterIP
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
  namespace: shop
spec:
  minReadySeconds: 0
  podManagementPolicy: OrderedReady
  replicas: 1
  selector:
    matchLabels:
      cdk8s.io/metadata.addr: shop-db-c8b8558a
  serviceName: db
  template:
    metadata:
      labels:
        cdk8s.io/metadata.addr: shop-db-c8b8558a
    spec:
      automountServiceAccountToken: false
      containers:
        - env:
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef:
                  key: password
                  name: db-login
          image: postgres:17
          imagePullPolicy: Always
          name: postgres
          ports:
            - containerPort: 5432
              name: postgres
          resources:
            limits:
              cpu: 1500m
              memory: 2048Mi
            requests:
              cpu: 1000m
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            privileged: false
            readOnlyRootFilesystem: false
            runAsNonRoot: true
            runAsUser: 999
        - env:
            - name: DATA_SOURCE_URI
              value: localhost/postgres?sslmode=disable
            - name: DATA_SOURCE_USER
              value: postgres
            - name: DATA_SOURCE_PASS
              valueFrom:
                secretKeyRef:
                  key: password
                  name: db-login
          image: prometheuscommunity/postgres-exporter:v0.17.1
          imagePullPolicy: Always
          name: exporter
          ports:
            - containerPort: 9187
              name: metrics
          resources:
            limits:
              cpu: 1500m
              memory: 2048Mi
            requests:
              cpu: 1000m
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            privileged: false
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            runAsUser: 65534
      dnsPolicy: ClusterFirst
      hostNetwork: false
      restartPolicy: Always
      securityContext:
        fsGroupChangePolicy: Always
        runAsNonRoot: true
      setHostnameAsFQDN: false
      shareProcessNamespace: false
      terminationGracePeriodSeconds: 30
  updateStrategy:
    rollingUpdate:
      partition: 0
    type: RollingUpdate
---
apiVersion: v1
kind: Service
metadata:
  labels:
    cdk8s-scrape/service: db-metrics
  name: db-metrics
  namespace: shop
spec:
  ports:
    - name: metrics
      port: 9187
      targetPort: metrics
  selector:
    cdk8s.io/metadata.addr: shop-db-c8b8558a
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus-stack","release":"kps","namespace":"monitoring"}]'
    cdk8s-scrape/serves: '[{"workload":"StatefulSet/db","container":"exporter","port":9187,"path":"/metrics","mode":"plain"}]'
  labels:
    release: kps
  name: db-metrics
  namespace: shop
spec:
  endpoints:
    - path: /metrics
      port: metrics
      scheme: http
  selector:
    matchLabels:
      cdk8s-scrape/service: db-metrics
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/accept-unknown: the platform team installs ingress-nginx
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus-stack","release":"kps","namespace":"monitoring"}]'
    cdk8s-scrape/external: "true"
  labels:
    release: kps
  name: ingress-nginx-metrics
  namespace: ingress-nginx
spec:
  endpoints:
    - path: /metrics
      port: metrics
      scheme: http
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/name: ingress-nginx
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus-stack","release":"kps","namespace":"monitoring"}]'
  labels:
    release: kps
  name: web-metrics-rules
  namespace: shop
spec:
  groups:
    - name: web-metrics-rules
      rules:
        - alert: ShopRequestsFailing
          annotations:
            summary: "{{ $value | humanizePercentage }} of the requests to the shop fail."
          expr: sum(rate(http_requests_total{job="web-metrics",namespace="shop",scrape_tenant="",code=~"5.."}[5m])) / sum(rate(http_requests_total{job="web-metrics",namespace="shop",scrape_tenant=""}[5m])) > 0.05
          for: 10m
          labels:
            severity: critical

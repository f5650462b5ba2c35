apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  minReadySeconds: 0
  progressDeadlineSeconds: 600
  replicas: 2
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
        - image: example/web:v1
          imagePullPolicy: Always
          name: main
          ports:
            - containerPort: 8080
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
          startupProbe:
            failureThreshold: 3
            tcpSocket:
              port: 8080
      dnsPolicy: ClusterFirst
      hostNetwork: false
      restartPolicy: Always
      securityContext:
        fsGroupChangePolicy: Always
        runAsNonRoot: true
      setHostnameAsFQDN: false
      terminationGracePeriodSeconds: 30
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
    - name: metrics
      port: 8080
      targetPort: 8080
  selector:
    cdk8s.io/metadata.addr: shop-web-c80b2a96
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
    cdk8s-scrape/serves: '[{"workload":"Deployment/web","container":"main","port":8080,"path":"/metrics","mode":"plain"}]'
  name: web-metrics
  namespace: shop
spec:
  endpoints:
    - path: /metrics
      port: metrics
      scheme: http
  selector:
    matchLabels:
      cdk8s-scrape/service: web-metrics
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: web-metrics-service-discovery
  namespace: shop
rules:
  - apiGroups:
      - ""
    resources:
      - endpoints
      - pods
      - services
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - discovery.k8s.io
    resources:
      - endpointslices
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: web-metrics-service-discovery
  namespace: shop
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: web-metrics-service-discovery
subjects:
  - kind: ServiceAccount
    name: prometheus-k8s
    namespace: monitoring
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: web-metrics-alerts
  namespace: shop
spec:
  groups:
    - name: web-metrics-alerts
      rules:
        - alert: ScrapeTargetDown
          annotations:
            description: "{{ $labels.instance }} of job {{ $labels.job }} cannot be scraped."
            summary: A metrics endpoint is down.
          expr: up{job="web-metrics",namespace="shop",scrape_tenant=""} == 0
          for: 600s
          labels:
            severity: critical
        - alert: ScrapeTargetAbsent
          annotations:
            description: ServiceMonitor web-metrics finds no target.
            summary: A metrics endpoint has disappeared.
          expr: absent(up{job="web-metrics",namespace="shop",scrape_tenant=""})
          for: 600s
          labels:
            severity: critical
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
  name: web-metrics-rules
  namespace: shop
spec:
  groups:
    - name: web-metrics-rules
      rules:
        - expr: sum(rate(orders_total{job="web-metrics",namespace="shop",scrape_tenant=""}[5m]))
          record: shop:orders:rate5m
        - alert: NoOrders
          expr: shop:orders:rate5m == 0
          for: 3600s
          labels:
            severity: warning

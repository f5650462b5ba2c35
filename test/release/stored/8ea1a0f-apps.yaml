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
        - image: example/web:v1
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
        - image: example/exporter:v1
          imagePullPolicy: Always
          name: exporter
          ports:
            - containerPort: 9113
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
  labels:
    cdk8s-scrape/service: web-metrics
  name: web-metrics
  namespace: shop
spec:
  ports:
    - name: metrics
      port: 9113
      targetPort: metrics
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
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
    cdk8s-scrape/serves: '[{"workload":"Deployment/web","container":"exporter","port":9113,"path":"/metrics","mode":"plain"},{"workload":"Deployment/web","container":"main","port":8080,"path":"/actuator/prometheus","mode":"plain"}]'
  name: web-metrics
  namespace: shop
spec:
  endpoints:
    - path: /metrics
      port: metrics
      scheme: http
    - interval: 60s
      path: /actuator/prometheus
      port: http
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
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/accept-unknown: the platform team installs it
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
    cdk8s-scrape/external: "true"
  name: ingress-nginx-metrics
  namespace: ingress-nginx
spec:
  endpoints:
    - path: /metrics
      port: metrics
      scheme: http
  selector:
    matchLabels:
      app.kubernetes.io/name: ingress-nginx
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: ingress-nginx-metrics-service-discovery
  namespace: ingress-nginx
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
  name: ingress-nginx-metrics-service-discovery
  namespace: ingress-nginx
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: ingress-nginx-metrics-service-discovery
subjects:
  - kind: ServiceAccount
    name: prometheus-k8s
    namespace: monitoring
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/accept-unknown: the database team runs it
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
    cdk8s-scrape/external: "true"
  name: postgres
  namespace: data
spec:
  endpoints:
    - path: /metrics
      port: exporter
      relabelings:
        - action: keep
          regex: postgres
          sourceLabels:
            - __meta_kubernetes_service_name
      scheme: http
  selector:
    matchLabels:
      app: postgres
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: postgres-service-discovery
  namespace: data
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
  name: postgres-service-discovery
  namespace: data
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: postgres-service-discovery
subjects:
  - kind: ServiceAccount
    name: prometheus-k8s
    namespace: monitoring

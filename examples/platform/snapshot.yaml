apiVersion: v1
kind: Namespace
metadata:
  name: platform
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: platform
spec:
  minReadySeconds: 0
  progressDeadlineSeconds: 600
  replicas: 2
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      cdk8s.io/metadata.addr: platform-web-c8dcc5ea
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        cdk8s.io/metadata.addr: platform-web-c8dcc5ea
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
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  namespace: platform
spec:
  minReadySeconds: 0
  progressDeadlineSeconds: 600
  replicas: 2
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      cdk8s.io/metadata.addr: platform-api-c8fa624f
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        cdk8s.io/metadata.addr: platform-api-c8fa624f
    spec:
      automountServiceAccountToken: false
      containers:
        - image: example/api:v1
          imagePullPolicy: Always
          name: main
          ports:
            - containerPort: 8080
              name: http
            - containerPort: 9090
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
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: node
  namespace: platform
spec:
  minReadySeconds: 0
  selector:
    matchLabels:
      cdk8s.io/metadata.addr: platform-node-c8598faf
  template:
    metadata:
      labels:
        cdk8s.io/metadata.addr: platform-node-c8598faf
    spec:
      automountServiceAccountToken: false
      containers:
        - image: prom/node-exporter:v1.9.1
          imagePullPolicy: Always
          name: main
          ports:
            - containerPort: 9100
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
          startupProbe:
            failureThreshold: 3
            tcpSocket:
              port: 9100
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
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: db
  namespace: platform
spec:
  instances: 2
  storage:
    size: 10Gi
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: blackbox
  namespace: platform
data:
  config.yml: |
    modules:
      http_2xx:
        prober: http
        timeout: 5s
immutable: false
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: blackbox
  namespace: platform
spec:
  minReadySeconds: 0
  progressDeadlineSeconds: 600
  replicas: 2
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      cdk8s.io/metadata.addr: platform-blackbox-c81bf1ef
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        cdk8s.io/metadata.addr: platform-blackbox-c81bf1ef
    spec:
      automountServiceAccountToken: false
      containers:
        - args:
            - --config.file=/config/config.yml
          image: prom/blackbox-exporter:v0.27.0
          imagePullPolicy: Always
          name: main
          ports:
            - containerPort: 9115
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
            runAsUser: 65534
          volumeMounts:
            - mountPath: /config
              name: configmap-blackbox
      dnsPolicy: ClusterFirst
      hostNetwork: false
      restartPolicy: Always
      securityContext:
        fsGroupChangePolicy: Always
        runAsNonRoot: true
      setHostnameAsFQDN: false
      shareProcessNamespace: false
      terminationGracePeriodSeconds: 30
      volumes:
        - configMap:
            name: blackbox
          name: configmap-blackbox
---
apiVersion: v1
kind: Service
metadata:
  name: blackbox
  namespace: platform
spec:
  externalIPs: []
  ports:
    - name: http
      port: 9115
      targetPort: 9115
  selector:
    cdk8s.io/metadata.addr: platform-blackbox-c81bf1ef
  type: ClusterIP
---
apiVersion: v1
kind: Service
metadata:
  labels:
    cdk8s-scrape/service: api-metrics
  name: api-metrics
  namespace: platform
spec:
  ports:
    - name: metrics
      port: 9090
      targetPort: metrics
  selector:
    cdk8s.io/metadata.addr: platform-api-c8fa624f
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus-stack","release":"kps","namespace":"monitoring"}]'
    cdk8s-scrape/serves: '[{"workload":"Deployment/api","container":"main","port":9090,"path":"/metrics","mode":"plain"}]'
  labels:
    release: kps
  name: api-metrics
  namespace: platform
spec:
  endpoints:
    - interval: 60s
      path: /metrics
      port: metrics
      scheme: http
  selector:
    matchLabels:
      cdk8s-scrape/service: api-metrics
---
apiVersion: v1
kind: Service
metadata:
  labels:
    cdk8s-scrape/service: node-metrics
  name: node-metrics
  namespace: platform
spec:
  ports:
    - name: metrics
      port: 9100
      targetPort: 9100
  selector:
    cdk8s.io/metadata.addr: platform-node-c8598faf
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus-stack","release":"kps","namespace":"monitoring"}]'
    cdk8s-scrape/serves: '[{"workload":"DaemonSet/node","container":"main","port":9100,"path":"/metrics","mode":"plain"}]'
  labels:
    release: kps
  name: node-metrics
  namespace: platform
spec:
  endpoints:
    - interval: 60s
      path: /metrics
      port: metrics
      scheme: http
  selector:
    matchLabels:
      cdk8s-scrape/service: node-metrics
---
apiVersion: v1
kind: Service
metadata:
  labels:
    cdk8s-scrape/service: blackbox-metrics
  name: blackbox-metrics
  namespace: platform
spec:
  ports:
    - name: http
      port: 9115
      targetPort: http
  selector:
    cdk8s.io/metadata.addr: platform-blackbox-c81bf1ef
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus-stack","release":"kps","namespace":"monitoring"}]'
    cdk8s-scrape/serves: '[{"workload":"Deployment/blackbox","container":"main","port":9115,"path":"/metrics","mode":"plain"}]'
  labels:
    release: kps
  name: blackbox-metrics
  namespace: platform
spec:
  endpoints:
    - interval: 60s
      path: /metrics
      port: http
      scheme: http
  selector:
    matchLabels:
      cdk8s-scrape/service: blackbox-metrics
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  annotations:
    cdk8s-scrape/accept-unknown-target: someone else deploys these pods
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus-stack","release":"kps","namespace":"monitoring"}]'
    cdk8s-scrape/external: "true"
  labels:
    release: kps
  name: db-metrics
  namespace: platform
spec:
  podMetricsEndpoints:
    - interval: 60s
      path: /metrics
      port: metrics
      relabelings:
        - action: replace
          replacement: db
          targetLabel: job
      scheme: http
  selector:
    matchLabels:
      cnpg.io/cluster: db
---
apiVersion: monitoring.coreos.com/v1alpha1
kind: ScrapeConfig
metadata:
  annotations:
    cdk8s-scrape/accept-unknown-target: only a real scrape can show what these addresses serve
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus-stack","release":"kps","namespace":"monitoring"}]'
  labels:
    release: kps
  name: nas
  namespace: platform
spec:
  jobName: nas
  metricsPath: /metrics
  scheme: http
  scrapeInterval: 60s
  staticConfigs:
    - targets:
        - nas.example.com:9100
---
apiVersion: monitoring.coreos.com/v1
kind: Probe
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus-stack","release":"kps","namespace":"monitoring"}]'
  labels:
    release: kps
  name: sites
  namespace: platform
spec:
  interval: 60s
  jobName: sites
  module: http_2xx
  prober:
    path: /probe
    scheme: http
    url: blackbox.platform.svc:9115
  targets:
    staticConfig:
      static:
        - https://example.com
        - https://docs.example.com
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus-stack","release":"kps","namespace":"monitoring"}]'
  labels:
    release: kps
  name: sites-probe-alerts
  namespace: platform
spec:
  groups:
    - name: sites-probe-alerts
      rules:
        - alert: ScrapeTargetDown
          annotations:
            description: The prober cannot be scraped for {{ $labels.instance }} of job {{ $labels.job }}. It may be down or slow, or lack the module.
            summary: A prober gives no result.
          expr: up{job="sites"} == 0
          for: 5m
          labels:
            severity: warning
        - alert: ScrapeTargetAbsent
          annotations:
            description: No target of Probe sites is being scraped.
            summary: A probe is not being run.
          expr: absent(up{job="sites"})
          for: 5m
          labels:
            severity: warning
        - alert: ProbeFailed
          annotations:
            description: The probe of {{ $labels.instance }} of job {{ $labels.job }} fails.
            summary: A probed target is failing.
          expr: probe_success{job="sites"} == 0
          for: 5m
          labels:
            severity: warning
        - alert: ProbeCertificateExpiring
          annotations:
            description: A certificate of {{ $labels.instance }} of job {{ $labels.job }} is valid only until {{ $value | humanizeTimestamp }}.
            summary: A probed target's certificate is about to expire.
          expr: probe_ssl_earliest_cert_expiry{job="sites"} < time() + 1209600
          for: 5m
          labels:
            severity: warning
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus-stack","release":"kps","namespace":"monitoring"}]'
  labels:
    release: kps
  name: platform
  namespace: platform
spec:
  groups:
    - name: disks
      rules:
        - expr: node_filesystem_avail_bytes{job="nas"} / node_filesystem_size_bytes{job="nas"}
          record: nas:filesystem_free:ratio
        - alert: NasAlmostFull
          annotations:
            summary: "{{ $labels.mountpoint }} of the NAS has {{ $value | humanizePercentage }} left."
          expr: nas:filesystem_free:ratio < 0.1
          for: 15m
          labels:
            severity: warning
    - name: database
      rules:
        - alert: DatabaseReplicaLagging
          annotations:
            summary: "{{ $labels.pod }} is {{ $value | humanizeDuration }} behind the primary."
          expr: cnpg_pg_replication_lag{job="db"} > 300
          for: 5m
          labels:
            severity: critical

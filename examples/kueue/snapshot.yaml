apiVersion: v1
kind: Namespace
metadata:
  name: kueue-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    cdk8s-scrape/dialect: '[{"dialect":"kueue","container":"manager"}]'
  name: kueue-controller-manager
  namespace: kueue-system
spec:
  minReadySeconds: 0
  progressDeadlineSeconds: 600
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: kueue-controller-manager
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      annotations:
        cdk8s-scrape/config-hash: 65a15432fdb67320
      labels:
        app.kubernetes.io/name: kueue-controller-manager
    spec:
      automountServiceAccountToken: true
      containers:
        - args:
            - --config=/controller_manager_config.yaml
            - --zap-log-level=2
          command:
            - /manager
          image: kueue/kueue:v0.17.0
          imagePullPolicy: IfNotPresent
          livenessProbe:
            failureThreshold: 3
            httpGet:
              path: /healthz
              port: 8081
              scheme: HTTP
            initialDelaySeconds: 15
            periodSeconds: 20
          name: manager
          ports:
            - containerPort: 8443
              name: metrics
          readinessProbe:
            failureThreshold: 3
            httpGet:
              path: /readyz
              port: 8081
              scheme: HTTP
            initialDelaySeconds: 5
            periodSeconds: 10
          resources:
            requests:
              cpu: 10m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            privileged: false
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - mountPath: /controller_manager_config.yaml
              name: manager-config
              readOnly: true
              subPath: controller_manager_config.yaml
            - mountPath: /tmp/k8s-webhook-server/serving-certs
              name: kueue-webhook-certs
              readOnly: true
            - mountPath: /visibility
              name: kueue-visibility
      dnsPolicy: ClusterFirst
      hostNetwork: false
      restartPolicy: Always
      securityContext:
        fsGroupChangePolicy: Always
        runAsNonRoot: true
      serviceAccountName: kueue-controller-manager
      setHostnameAsFQDN: false
      terminationGracePeriodSeconds: 30
      volumes:
        - configMap:
            name: kueue-controller-manager-config
          name: manager-config
        - name: kueue-webhook-certs
          secret:
            optional: true
            secretName: kueue-webhook-server-cert
        - emptyDir: {}
          name: kueue-visibility
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kueue-controller-manager
  namespace: kueue-system
automountServiceAccountToken: false
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: kueue-controller-manager-config
  namespace: kueue-system
data:
  controller_manager_config.yaml: |
    apiVersion: config.kueue.x-k8s.io/v1beta2
    kind: Configuration
    leaderElection:
      leaderElect: true
      resourceName: c1f6bfd2.kueue.x-k8s.io
    integrations:
      frameworks:
        - batch/job
    featureGates:
      LocalQueueMetrics: true
    metrics:
      localQueueMetrics:
        enable: true
      bindAddress: :8443
    health:
      healthProbeBindAddress: :8081
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kueue-system.kueue-controller-manager-metrics-auth
rules:
  - apiGroups:
      - authentication.k8s.io
    resources:
      - tokenreviews
    verbs:
      - create
  - apiGroups:
      - authorization.k8s.io
    resources:
      - subjectaccessreviews
    verbs:
      - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kueue-system.kueue-controller-manager-metrics-auth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kueue-system.kueue-controller-manager-metrics-auth
subjects:
  - kind: ServiceAccount
    name: kueue-controller-manager
    namespace: kueue-system
---
apiVersion: v1
kind: Service
metadata:
  labels:
    cdk8s-scrape/service: kueue-controller-manager-metrics
  name: kueue-controller-manager-metrics
  namespace: kueue-system
spec:
  ports:
    - name: metrics
      port: 8443
      targetPort: metrics
  selector:
    app.kubernetes.io/name: kueue-controller-manager
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kueue-system.kueue-controller-manager-metrics-reader
rules:
  - nonResourceURLs:
      - /metrics
    verbs:
      - get
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kueue-controller-manager-metrics-reader
  namespace: kueue-system
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    kubernetes.io/service-account.name: kueue-controller-manager-metrics-reader
  name: kueue-controller-manager-metrics-reader-token
  namespace: kueue-system
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kueue-system.kueue-controller-manager-metrics-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kueue-system.kueue-controller-manager-metrics-reader
subjects:
  - kind: ServiceAccount
    name: kueue-controller-manager-metrics-reader
    namespace: kueue-system
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus-stack","release":"kps","namespace":"monitoring"}]'
  labels:
    release: kps
  name: kueue-controller-manager-metrics
  namespace: kueue-system
spec:
  endpoints:
    - authorization:
        credentials:
          key: token
          name: kueue-controller-manager-metrics-reader-token
        type: Bearer
      honorLabels: true
      path: /metrics
      port: metrics
      scheme: https
      tlsConfig:
        insecureSkipVerify: true
  selector:
    matchLabels:
      cdk8s-scrape/service: kueue-controller-manager-metrics
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus-stack","release":"kps","namespace":"monitoring"}]'
  labels:
    release: kps
  name: kueue-controller-manager-metrics-alerts
  namespace: kueue-system
spec:
  groups:
    - name: kueue-controller-manager-metrics-alerts
      rules:
        - alert: ScrapeTargetDown
          annotations:
            description: "{{ $labels.instance }} of job {{ $labels.job }} cannot be scraped."
            summary: A metrics endpoint is down.
          expr: up{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant=""} == 0
          for: 5m
          labels:
            severity: critical
        - alert: ScrapeTargetAbsent
          annotations:
            description: ServiceMonitor kueue-controller-manager-metrics finds no target.
            summary: A metrics endpoint has disappeared.
          expr: absent(up{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant=""})
          for: 5m
          labels:
            severity: critical
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kueue-system.kueue-controller-manager-metrics-tenant-team-a-servicemonitor-reader
rules:
  - nonResourceURLs:
      - /metrics
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kueue-system.kueue-controller-manager-metrics-tenant-team-a-servicemonitor-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kueue-system.kueue-controller-manager-metrics-tenant-team-a-servicemonitor-reader
subjects:
  - kind: ServiceAccount
    name: kueue-controller-manager-metrics-tenant-team-a-servicemonitor-reader
    namespace: kueue-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kueue-controller-manager-metrics-tenant-team-a-servicemonitor-reader
  namespace: kueue-system
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    kubernetes.io/service-account.name: kueue-controller-manager-metrics-tenant-team-a-servicemonitor-reader
  name: kueue-controller-manager-metrics-tenant-team-a-servicemonitor-reader-token
  namespace: kueue-system
type: kubernetes.io/service-account-token
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"custom","namespace":"tenant-monitoring","serviceAccountName":"prometheus-team-a","monitorLabels":{"tenant":"team-a"}}]'
  labels:
    cdk8s-scrape/tenant: team-a
    tenant: team-a
  name: kueue-controller-manager-metrics-tenant-team-a
  namespace: kueue-system
spec:
  endpoints:
    - authorization:
        credentials:
          key: token
          name: kueue-controller-manager-metrics-tenant-team-a-servicemonitor-reader-token
        type: Bearer
      honorLabels: true
      metricRelabelings:
        - action: keep
          regex: team-a
          sourceLabels:
            - namespace
      path: /metrics
      port: metrics
      relabelings:
        - action: replace
          replacement: team-a
          targetLabel: scrape_tenant
      scheme: https
      tlsConfig:
        insecureSkipVerify: true
  selector:
    matchLabels:
      cdk8s-scrape/service: kueue-controller-manager-metrics
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kueue-controller-manager-metrics-tenant-team-a-service-discovery
  namespace: kueue-system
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
  name: kueue-controller-manager-metrics-tenant-team-a-service-discovery
  namespace: kueue-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kueue-controller-manager-metrics-tenant-team-a-service-discovery
subjects:
  - kind: ServiceAccount
    name: prometheus-team-a
    namespace: tenant-monitoring
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kueue-controller-manager-metrics-tenant-team-a-viewer
  namespace: kueue-system
rules:
  - apiGroups:
      - monitoring.coreos.com
    resourceNames:
      - kueue-controller-manager-metrics-tenant-team-a
    resources:
      - servicemonitors
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kueue-controller-manager-metrics-tenant-team-a-viewer
  namespace: kueue-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kueue-controller-manager-metrics-tenant-team-a-viewer
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: team-a
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"custom","namespace":"tenant-monitoring","serviceAccountName":"prometheus-team-a","monitorLabels":{"tenant":"team-a"}}]'
  labels:
    cdk8s-scrape/tenant: team-a
    tenant: team-a
  name: kueue-controller-manager-metrics-tenant-team-a-alerts
  namespace: kueue-system
spec:
  groups:
    - name: kueue-controller-manager-metrics-tenant-team-a-alerts
      rules:
        - alert: ScrapeTargetDown
          annotations:
            description: "{{ $labels.instance }} of job {{ $labels.job }} cannot be scraped."
            summary: A metrics endpoint is down.
          expr: up{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant="team-a"} == 0
          for: 5m
          labels:
            severity: warning
        - alert: ScrapeTargetAbsent
          annotations:
            description: ServiceMonitor kueue-controller-manager-metrics-tenant-team-a finds no target.
            summary: A metrics endpoint has disappeared.
          expr: absent(up{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant="team-a"})
          for: 5m
          labels:
            severity: warning
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kueue-system.kueue-controller-manager-metrics-tenant-team-b-servicemonitor-reader
rules:
  - nonResourceURLs:
      - /metrics
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kueue-system.kueue-controller-manager-metrics-tenant-team-b-servicemonitor-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kueue-system.kueue-controller-manager-metrics-tenant-team-b-servicemonitor-reader
subjects:
  - kind: ServiceAccount
    name: kueue-controller-manager-metrics-tenant-team-b-servicemonitor-reader
    namespace: kueue-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kueue-controller-manager-metrics-tenant-team-b-servicemonitor-reader
  namespace: kueue-system
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    kubernetes.io/service-account.name: kueue-controller-manager-metrics-tenant-team-b-servicemonitor-reader
  name: kueue-controller-manager-metrics-tenant-team-b-servicemonitor-reader-token
  namespace: kueue-system
type: kubernetes.io/service-account-token
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"custom","namespace":"tenant-monitoring","serviceAccountName":"prometheus-team-b","monitorLabels":{"tenant":"team-b"}}]'
  labels:
    cdk8s-scrape/tenant: team-b
    tenant: team-b
  name: kueue-controller-manager-metrics-tenant-team-b
  namespace: kueue-system
spec:
  endpoints:
    - authorization:
        credentials:
          key: token
          name: kueue-controller-manager-metrics-tenant-team-b-servicemonitor-reader-token
        type: Bearer
      honorLabels: true
      metricRelabelings:
        - action: keep
          regex: team-b
          sourceLabels:
            - namespace
      path: /metrics
      port: metrics
      relabelings:
        - action: replace
          replacement: team-b
          targetLabel: scrape_tenant
      scheme: https
      tlsConfig:
        insecureSkipVerify: true
  selector:
    matchLabels:
      cdk8s-scrape/service: kueue-controller-manager-metrics
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kueue-controller-manager-metrics-tenant-team-b-service-discovery
  namespace: kueue-system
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
  name: kueue-controller-manager-metrics-tenant-team-b-service-discovery
  namespace: kueue-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kueue-controller-manager-metrics-tenant-team-b-service-discovery
subjects:
  - kind: ServiceAccount
    name: prometheus-team-b
    namespace: tenant-monitoring
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kueue-controller-manager-metrics-tenant-team-b-viewer
  namespace: kueue-system
rules:
  - apiGroups:
      - monitoring.coreos.com
    resourceNames:
      - kueue-controller-manager-metrics-tenant-team-b
    resources:
      - servicemonitors
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kueue-controller-manager-metrics-tenant-team-b-viewer
  namespace: kueue-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kueue-controller-manager-metrics-tenant-team-b-viewer
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: team-b
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"custom","namespace":"tenant-monitoring","serviceAccountName":"prometheus-team-b","monitorLabels":{"tenant":"team-b"}}]'
  labels:
    cdk8s-scrape/tenant: team-b
    tenant: team-b
  name: kueue-controller-manager-metrics-tenant-team-b-alerts
  namespace: kueue-system
spec:
  groups:
    - name: kueue-controller-manager-metrics-tenant-team-b-alerts
      rules:
        - alert: ScrapeTargetDown
          annotations:
            description: "{{ $labels.instance }} of job {{ $labels.job }} cannot be scraped."
            summary: A metrics endpoint is down.
          expr: up{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant="team-b"} == 0
          for: 5m
          labels:
            severity: warning
        - alert: ScrapeTargetAbsent
          annotations:
            description: ServiceMonitor kueue-controller-manager-metrics-tenant-team-b finds no target.
            summary: A metrics endpoint has disappeared.
          expr: absent(up{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant="team-b"})
          for: 5m
          labels:
            severity: warning

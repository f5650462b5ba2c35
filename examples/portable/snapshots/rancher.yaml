apiVersion: v1
kind: Namespace
metadata:
  name: widget-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    cdk8s-scrape/dialect: '[{"dialect":"kubebuilder","container":"manager"}]'
  name: widget
  namespace: widget-system
spec:
  minReadySeconds: 0
  progressDeadlineSeconds: 600
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: widget
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/name: widget
    spec:
      automountServiceAccountToken: true
      containers:
        - args:
            - --metrics-bind-address=:8443
            - --metrics-secure=true
            - --metrics-cert-path=/tmp/k8s-metrics-server/metrics-certs
          image: example.com/controller:v1
          imagePullPolicy: IfNotPresent
          name: manager
          ports:
            - containerPort: 8443
              name: metrics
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
            - mountPath: /tmp/k8s-metrics-server/metrics-certs
              name: metrics-certs
              readOnly: true
      dnsPolicy: ClusterFirst
      hostNetwork: false
      restartPolicy: Always
      securityContext:
        fsGroupChangePolicy: Always
        runAsNonRoot: true
      serviceAccountName: widget
      setHostnameAsFQDN: false
      terminationGracePeriodSeconds: 30
      volumes:
        - name: metrics-certs
          secret:
            secretName: widget-metrics-tls
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: widget
  namespace: widget-system
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: widget-system.widget-metrics-auth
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
  name: widget-system.widget-metrics-auth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: widget-system.widget-metrics-auth
subjects:
  - kind: ServiceAccount
    name: widget
    namespace: widget-system
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: widget-metrics-selfsigned
  namespace: widget-system
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: widget-metrics-ca
  namespace: widget-system
spec:
  commonName: widget-metrics-ca
  duration: 87600h
  isCA: true
  issuerRef:
    group: cert-manager.io
    kind: Issuer
    name: widget-metrics-selfsigned
  secretName: widget-metrics-ca
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: widget-metrics-ca
  namespace: widget-system
spec:
  ca:
    secretName: widget-metrics-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: widget-metrics
  namespace: widget-system
spec:
  dnsNames:
    - widget-metrics.widget-system.svc
    - widget-metrics.widget-system.svc.cluster.local
  issuerRef:
    group: cert-manager.io
    kind: Issuer
    name: widget-metrics-ca
  secretName: widget-metrics-tls
  usages:
    - digital signature
    - key encipherment
    - server auth
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: widget-system.widget-metrics-reader
rules:
  - nonResourceURLs:
      - /metrics
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: widget-system.widget-metrics-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: widget-system.widget-metrics-reader
subjects:
  - kind: ServiceAccount
    name: rancher-monitoring-prometheus
    namespace: cattle-monitoring-system
---
apiVersion: v1
kind: Service
metadata:
  labels:
    cdk8s-scrape/service: widget-metrics
  name: widget-metrics
  namespace: widget-system
spec:
  ports:
    - name: metrics
      port: 8443
      targetPort: metrics
  selector:
    app.kubernetes.io/name: widget
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"rancher"}]'
  name: widget-metrics
  namespace: widget-system
spec:
  endpoints:
    - bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      path: /metrics
      port: metrics
      scheme: https
      tlsConfig:
        ca:
          secret:
            key: ca.crt
            name: widget-metrics-tls
        serverName: widget-metrics.widget-system.svc
  selector:
    matchLabels:
      cdk8s-scrape/service: widget-metrics
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: widget-metrics
  namespace: widget-system
spec:
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: cattle-monitoring-system
          podSelector:
            matchLabels:
              app.kubernetes.io/instance: rancher-monitoring-prometheus
              app.kubernetes.io/name: prometheus
      ports:
        - port: 8443
          protocol: TCP
    - ports:
        - endPort: 8442
          port: 1
          protocol: TCP
        - endPort: 65535
          port: 8444
          protocol: TCP
        - protocol: UDP
        - protocol: SCTP
  podSelector:
    matchLabels:
      app.kubernetes.io/name: widget
  policyTypes:
    - Ingress
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"rancher"}]'
  name: widget-metrics-alerts
  namespace: widget-system
spec:
  groups:
    - name: widget-metrics-alerts
      rules:
        - alert: ScrapeTargetDown
          annotations:
            description: "{{ $labels.instance }} of job {{ $labels.job }} cannot be scraped."
            summary: A metrics endpoint is down.
          expr: up{job="widget-metrics",namespace="widget-system",scrape_tenant=""} == 0
          for: 5m
          labels:
            severity: warning
        - alert: ScrapeTargetAbsent
          annotations:
            description: ServiceMonitor widget-metrics finds no target.
            summary: A metrics endpoint has disappeared.
          expr: absent(up{job="widget-metrics",namespace="widget-system",scrape_tenant=""})
          for: 5m
          labels:
            severity: warning

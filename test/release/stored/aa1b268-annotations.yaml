apiVersion: v1
kind: Namespace
metadata:
  labels:
    openshift.io/cluster-monitoring: "true"
  name: widget-system
  namespace: widget-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    cdk8s-scrape/dialect: '[{"dialect":"custom","container":"manager","path":"/metrics","flags":{"address":"listen"},"port":8080,"mode":"plain"}]'
    suppress.cdk8s-scrape/broken-upstream: accepted
    suppress.cdk8s-scrape/collector-file-missing: accepted
    suppress.cdk8s-scrape/collector-token-missing: accepted
    suppress.cdk8s-scrape/config-refused: accepted
    suppress.cdk8s-scrape/conflicting-objects: accepted
    suppress.cdk8s-scrape/discovery-forbidden: accepted
    suppress.cdk8s-scrape/duplicate-scrape: accepted
    suppress.cdk8s-scrape/file-access-denied: accepted
    suppress.cdk8s-scrape/flags-not-parsed: accepted
    suppress.cdk8s-scrape/invalid-annotation: accepted
    suppress.cdk8s-scrape/invalid-certificate: accepted
    suppress.cdk8s-scrape/invalid-endpoint: accepted
    suppress.cdk8s-scrape/invalid-monitor: accepted
    suppress.cdk8s-scrape/invalid-object: accepted
    suppress.cdk8s-scrape/invalid-relabeling: accepted
    suppress.cdk8s-scrape/limit-too-low: accepted
    suppress.cdk8s-scrape/loopback-bind: accepted
    suppress.cdk8s-scrape/metrics-disabled: accepted
    suppress.cdk8s-scrape/monitor-not-selected: accepted
    suppress.cdk8s-scrape/namespace-mismatch: accepted
    suppress.cdk8s-scrape/namespace-overwritten: accepted
    suppress.cdk8s-scrape/network-policy-blocks: accepted
    suppress.cdk8s-scrape/no-credentials: accepted
    suppress.cdk8s-scrape/no-monitors: accepted
    suppress.cdk8s-scrape/no-replicas: accepted
    suppress.cdk8s-scrape/operator-dependent: accepted
    suppress.cdk8s-scrape/pod-cannot-start: accepted
    suppress.cdk8s-scrape/port-not-found: accepted
    suppress.cdk8s-scrape/process-exits: accepted
    suppress.cdk8s-scrape/reader-forbidden: accepted
    suppress.cdk8s-scrape/reference-missing: accepted
    suppress.cdk8s-scrape/relabel-drops-target: accepted
    suppress.cdk8s-scrape/review-forbidden: accepted
    suppress.cdk8s-scrape/scheme-mismatch: accepted
    suppress.cdk8s-scrape/selector-mismatch: accepted
    suppress.cdk8s-scrape/service-without-pods: accepted
    suppress.cdk8s-scrape/target-port-not-found: accepted
    suppress.cdk8s-scrape/tenant-token: accepted
    suppress.cdk8s-scrape/timeout-exceeds-interval: accepted
    suppress.cdk8s-scrape/tls-name-mismatch: accepted
    suppress.cdk8s-scrape/tls-untrusted: accepted
    suppress.cdk8s-scrape/token-not-mounted: accepted
    suppress.cdk8s-scrape/unknown-field: accepted
    suppress.cdk8s-scrape/unknown-scrape-class: accepted
    suppress.cdk8s-scrape/unscraped-workload: accepted
    suppress.cdk8s-scrape/watch-forbidden: accepted
    suppress.cdk8s-scrape/webhook-certificate-missing: accepted
    suppress.cdk8s-scrape/wrong-path: accepted
    suppress.cdk8s-scrape/wrong-port: accepted
  name: custom
  namespace: widget-system
spec:
  minReadySeconds: 0
  progressDeadlineSeconds: 600
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: custom
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/name: custom
    spec:
      automountServiceAccountToken: true
      containers:
        - args:
            - --listen=:8080
          image: example/widget:v1
          imagePullPolicy: IfNotPresent
          name: manager
          ports:
            - containerPort: 8080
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
      dnsPolicy: ClusterFirst
      hostNetwork: false
      restartPolicy: Always
      securityContext:
        fsGroupChangePolicy: Always
        runAsNonRoot: true
      serviceAccountName: custom
      setHostnameAsFQDN: false
      terminationGracePeriodSeconds: 30
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: custom
  namespace: widget-system
automountServiceAccountToken: false
---
apiVersion: v1
kind: Service
metadata:
  labels:
    cdk8s-scrape/service: custom-metrics
  name: custom-metrics
  namespace: widget-system
spec:
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
  selector:
    app.kubernetes.io/name: custom
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"alloy","namespace":"observability","monitorLabels":{"team":"web"}},{"preset":"openshift-platform"}]'
  labels:
    team: web
  name: custom-metrics
  namespace: widget-system
spec:
  endpoints:
    - path: /metrics
      port: metrics
      scheme: http
  selector:
    matchLabels:
      cdk8s-scrape/service: custom-metrics
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: custom-metrics-service-discovery
  namespace: widget-system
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
  name: custom-metrics-service-discovery
  namespace: widget-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: custom-metrics-service-discovery
subjects:
  - kind: ServiceAccount
    name: prometheus-k8s
    namespace: openshift-monitoring
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    cdk8s-scrape/dialect: '[{"dialect":"custom","container":"manager","path":"/metrics","flags":{"address":"metrics-bind-address"},"port":8080,"mode":"plain"},{"dialect":"kube-rbac-proxy","container":"kube-rbac-proxy"}]'
  name: proxied
  namespace: widget-system
spec:
  minReadySeconds: 0
  progressDeadlineSeconds: 600
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: proxied
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/name: proxied
    spec:
      automountServiceAccountToken: true
      containers:
        - args:
            - --metrics-bind-address=127.0.0.1:8080
          image: example/widget:v1
          imagePullPolicy: IfNotPresent
          name: manager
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
        - args:
            - --secure-listen-address=:8443
            - --upstream=http://127.0.0.1:8080/
          image: example/kube-rbac-proxy:v1
          imagePullPolicy: IfNotPresent
          name: kube-rbac-proxy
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
      dnsPolicy: ClusterFirst
      hostNetwork: false
      restartPolicy: Always
      securityContext:
        fsGroupChangePolicy: Always
        runAsNonRoot: true
      serviceAccountName: proxied
      setHostnameAsFQDN: false
      terminationGracePeriodSeconds: 30
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: proxied
  namespace: widget-system
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: widget-system.proxied-metrics-auth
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
  name: widget-system.proxied-metrics-auth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: widget-system.proxied-metrics-auth
subjects:
  - kind: ServiceAccount
    name: proxied
    namespace: widget-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: widget-system.proxied-metrics-reader
rules:
  - nonResourceURLs:
      - /metrics
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: widget-system.proxied-metrics-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: widget-system.proxied-metrics-reader
subjects:
  - kind: ServiceAccount
    name: prometheus-k8s
    namespace: monitoring
---
apiVersion: v1
kind: Service
metadata:
  labels:
    cdk8s-scrape/service: proxied-metrics
  name: proxied-metrics
  namespace: widget-system
spec:
  ports:
    - name: metrics
      port: 8443
      targetPort: metrics
  selector:
    app.kubernetes.io/name: proxied
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
  name: proxied-metrics
  namespace: widget-system
spec:
  endpoints:
    - bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      path: /metrics
      port: metrics
      scheme: https
      tlsConfig:
        insecureSkipVerify: true
  selector:
    matchLabels:
      cdk8s-scrape/service: proxied-metrics
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: proxied-metrics-service-discovery
  namespace: widget-system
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
  name: proxied-metrics-service-discovery
  namespace: widget-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: proxied-metrics-service-discovery
subjects:
  - kind: ServiceAccount
    name: prometheus-k8s
    namespace: monitoring

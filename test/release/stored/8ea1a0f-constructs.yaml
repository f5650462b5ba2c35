apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    cdk8s-scrape/dialect: '[{"dialect":"kserve-llmisvc","container":"manager"},{"dialect":"none","container":"manager","path":"/cache/metrics","port":9090,"mode":"plain"}]'
  name: llmisvc-controller-manager
  namespace: kserve
spec:
  minReadySeconds: 0
  progressDeadlineSeconds: 600
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: llmisvc-controller-manager
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/name: llmisvc-controller-manager
    spec:
      automountServiceAccountToken: true
      containers:
        - args:
            - --metrics-addr=:8443
            - --metrics-secure=true
            - --health-probe-addr=:8081
            - --leader-elect
          image: kserve/llmisvc-controller:v0.20.0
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
            - containerPort: 9090
              name: cache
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
      dnsPolicy: ClusterFirst
      hostNetwork: false
      restartPolicy: Always
      securityContext:
        fsGroupChangePolicy: Always
        runAsNonRoot: true
      serviceAccountName: llmisvc-controller-manager
      setHostnameAsFQDN: false
      terminationGracePeriodSeconds: 30
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: llmisvc-controller-manager
  namespace: kserve
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kserve.llmisvc-controller-manager-metrics-auth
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
  name: kserve.llmisvc-controller-manager-metrics-auth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kserve.llmisvc-controller-manager-metrics-auth
subjects:
  - kind: ServiceAccount
    name: llmisvc-controller-manager
    namespace: kserve
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kserve.llmisvc-controller-manager-metrics-reader
rules:
  - nonResourceURLs:
      - /metrics
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kserve.llmisvc-controller-manager-metrics-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kserve.llmisvc-controller-manager-metrics-reader
subjects:
  - kind: ServiceAccount
    name: prometheus-k8s
    namespace: monitoring
---
apiVersion: v1
kind: Service
metadata:
  labels:
    cdk8s-scrape/service: llmisvc-controller-manager-metrics
  name: llmisvc-controller-manager-metrics
  namespace: kserve
spec:
  ports:
    - name: metrics
      port: 8443
      targetPort: metrics
  selector:
    app.kubernetes.io/name: llmisvc-controller-manager
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
  name: llmisvc-controller-manager-metrics
  namespace: kserve
spec:
  endpoints:
    - bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      interval: 60s
      path: /metrics
      port: metrics
      scheme: https
      tlsConfig:
        insecureSkipVerify: true
  selector:
    matchLabels:
      cdk8s-scrape/service: llmisvc-controller-manager-metrics
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: llmisvc-controller-manager-metrics-service-discovery
  namespace: kserve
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
  name: llmisvc-controller-manager-metrics-service-discovery
  namespace: kserve
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: llmisvc-controller-manager-metrics-service-discovery
subjects:
  - kind: ServiceAccount
    name: prometheus-k8s
    namespace: monitoring
---
apiVersion: v1
kind: Service
metadata:
  labels:
    cdk8s-scrape/service: llmisvc-controller-manager-cache-metrics
  name: llmisvc-controller-manager-cache-metrics
  namespace: kserve
spec:
  ports:
    - name: cache
      port: 80
      targetPort: cache
  selector:
    app.kubernetes.io/name: llmisvc-controller-manager
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
  name: llmisvc-controller-manager-cache-metrics
  namespace: kserve
spec:
  endpoints:
    - metricRelabelings:
        - action: drop
          regex: go_.*
          sourceLabels:
            - __name__
      path: /cache/metrics
      port: cache
      scheme: http
  sampleLimit: 10000
  selector:
    matchLabels:
      cdk8s-scrape/service: llmisvc-controller-manager-cache-metrics
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: llmisvc-controller-manager-cache-metrics-service-discovery
  namespace: kserve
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
  name: llmisvc-controller-manager-cache-metrics-service-discovery
  namespace: kserve
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: llmisvc-controller-manager-cache-metrics-service-discovery
subjects:
  - kind: ServiceAccount
    name: prometheus-k8s
    namespace: monitoring
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: llmisvc-controller-manager-metrics
  namespace: kserve
spec:
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
          podSelector:
            matchLabels:
              app.kubernetes.io/instance: k8s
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
      app.kubernetes.io/name: llmisvc-controller-manager
  policyTypes:
    - Ingress

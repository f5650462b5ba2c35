apiVersion: v1
kind: Namespace
metadata:
  name: widget-system
  namespace: widget-system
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
          image: example/widget:v1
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
      dnsPolicy: ClusterFirst
      hostNetwork: false
      restartPolicy: Always
      securityContext:
        fsGroupChangePolicy: Always
        runAsNonRoot: true
      serviceAccountName: widget
      setHostnameAsFQDN: false
      terminationGracePeriodSeconds: 30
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
apiVersion: v1
kind: ServiceAccount
metadata:
  name: widget-metrics-reader
  namespace: widget-system
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    kubernetes.io/service-account.name: widget-metrics-reader
  name: widget-metrics-reader-token
  namespace: widget-system
type: kubernetes.io/service-account-token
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
    name: widget-metrics-reader
    namespace: widget-system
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
    cdk8s-scrape/collectors: '[{"preset":"openshift-user-workload"},{"preset":"custom","namespace":"observability","serviceAccountName":"agent","monitorLabels":{"team":"platform"},"podLabels":{"app":"agent"}}]'
  labels:
    team: platform
  name: widget-metrics
  namespace: widget-system
spec:
  endpoints:
    - authorization:
        credentials:
          key: token
          name: widget-metrics-reader-token
        type: Bearer
      path: /metrics
      port: metrics
      scheme: https
      tlsConfig:
        insecureSkipVerify: true
  selector:
    matchLabels:
      cdk8s-scrape/service: widget-metrics
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: widget-metrics-service-discovery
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
  name: widget-metrics-service-discovery
  namespace: widget-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: widget-metrics-service-discovery
subjects:
  - kind: ServiceAccount
    name: agent
    namespace: observability

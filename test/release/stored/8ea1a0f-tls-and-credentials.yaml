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
apiVersion: v1
kind: Pod
metadata:
  labels:
    cdk8s.io/metadata.addr: widget-client-c8cce341
  name: widget-client-c865cee6
  namespace: widget-system
spec:
  automountServiceAccountToken: false
  containers:
    - args:
        - https://widget-metrics.widget-system.svc:8443
        - --ca=/etc/ca/ca.crt
      image: example/client:v1
      imagePullPolicy: Always
      name: main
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
      volumeMounts:
        - mountPath: /etc/ca
          name: widget-metrics-ca
  dnsPolicy: ClusterFirst
  hostNetwork: false
  restartPolicy: Always
  securityContext:
    fsGroupChangePolicy: Always
    runAsNonRoot: true
  setHostnameAsFQDN: false
  terminationGracePeriodSeconds: 30
  volumes:
    - name: widget-metrics-ca
      secret:
        items:
          - key: ca.crt
            path: ca.crt
        secretName: widget-metrics-tls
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
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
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
        ca:
          secret:
            key: ca.crt
            name: widget-metrics-tls
        serverName: widget-metrics.widget-system.svc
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
    name: prometheus-k8s
    namespace: monitoring
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: widget-web-c818c4ef
  namespace: widget-system
spec:
  minReadySeconds: 0
  progressDeadlineSeconds: 600
  replicas: 2
  selector:
    matchLabels:
      cdk8s.io/metadata.addr: widget-web-c8cad820
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        cdk8s.io/metadata.addr: widget-web-c8cad820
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
    cdk8s-scrape/service: widget-web-c818c4ef-metrics
  name: widget-web-c818c4ef-metrics
  namespace: widget-system
spec:
  ports:
    - name: metrics
      port: 8080
      targetPort: 8080
  selector:
    cdk8s.io/metadata.addr: widget-web-c8cad820
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/accept-unknown: the vault fills web-login
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
    cdk8s-scrape/serves: '[{"workload":"Deployment/widget-web-c818c4ef","container":"main","port":8080,"path":"/metrics","mode":"plain"}]'
  name: widget-web-c818c4ef-metrics
  namespace: widget-system
spec:
  endpoints:
    - basicAuth:
        password:
          key: password
          name: web-login
        username:
          key: username
          name: web-login
      path: /metrics
      port: metrics
      scheme: http
  selector:
    matchLabels:
      cdk8s-scrape/service: widget-web-c818c4ef-metrics
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: widget-web-c818c4ef-metrics-service-discovery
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
  name: widget-web-c818c4ef-metrics-service-discovery
  namespace: widget-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: widget-web-c818c4ef-metrics-service-discovery
subjects:
  - kind: ServiceAccount
    name: prometheus-k8s
    namespace: monitoring

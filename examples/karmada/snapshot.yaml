apiVersion: v1
kind: Namespace
metadata:
  name: karmada-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    cdk8s-scrape/dialect: '[{"dialect":"karmada","container":"karmada-controller-manager"}]'
  name: karmada-controller-manager
  namespace: karmada-system
spec:
  minReadySeconds: 0
  progressDeadlineSeconds: 600
  replicas: 1
  selector:
    matchLabels:
      app: karmada-controller-manager
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: karmada-controller-manager
    spec:
      automountServiceAccountToken: true
      containers:
        - args:
            - --metrics-bind-address=:8080
            - --kubeconfig=/etc/karmada/config/karmada.config
          command:
            - /bin/karmada-controller-manager
          image: karmada/karmada-controller-manager:v1.15.0
          imagePullPolicy: IfNotPresent
          name: karmada-controller-manager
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
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - mountPath: /etc/karmada/config
              name: karmada-config
              readOnly: true
      dnsPolicy: ClusterFirst
      hostNetwork: false
      restartPolicy: Always
      securityContext:
        fsGroupChangePolicy: Always
        runAsNonRoot: true
      serviceAccountName: karmada-controller-manager
      setHostnameAsFQDN: false
      terminationGracePeriodSeconds: 30
      volumes:
        - name: karmada-config
          secret:
            secretName: karmada-config
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: karmada-controller-manager
  namespace: karmada-system
automountServiceAccountToken: false
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
  name: karmada-controller-manager-metrics
  namespace: karmada-system
spec:
  podMetricsEndpoints:
    - path: /metrics
      port: metrics
      scheme: http
  selector:
    matchLabels:
      app: karmada-controller-manager
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: karmada-controller-manager-metrics-pod-discovery
  namespace: karmada-system
rules:
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: karmada-controller-manager-metrics-pod-discovery
  namespace: karmada-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: karmada-controller-manager-metrics-pod-discovery
subjects:
  - kind: ServiceAccount
    name: prometheus-k8s
    namespace: monitoring
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    cdk8s-scrape/dialect: '[{"dialect":"karmada","container":"karmada-scheduler"}]'
  name: karmada-scheduler
  namespace: karmada-system
spec:
  minReadySeconds: 0
  progressDeadlineSeconds: 600
  replicas: 1
  selector:
    matchLabels:
      app: karmada-scheduler
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: karmada-scheduler
    spec:
      automountServiceAccountToken: true
      containers:
        - args:
            - --metrics-bind-address=:8080
            - --kubeconfig=/etc/karmada/config/karmada.config
          command:
            - /bin/karmada-scheduler
          image: karmada/karmada-scheduler:v1.15.0
          imagePullPolicy: IfNotPresent
          name: karmada-scheduler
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
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - mountPath: /etc/karmada/config
              name: karmada-config
              readOnly: true
      dnsPolicy: ClusterFirst
      hostNetwork: false
      restartPolicy: Always
      securityContext:
        fsGroupChangePolicy: Always
        runAsNonRoot: true
      serviceAccountName: karmada-scheduler
      setHostnameAsFQDN: false
      terminationGracePeriodSeconds: 30
      volumes:
        - name: karmada-config
          secret:
            secretName: karmada-config
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: karmada-scheduler
  namespace: karmada-system
automountServiceAccountToken: false
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
  name: karmada-scheduler-metrics
  namespace: karmada-system
spec:
  podMetricsEndpoints:
    - path: /metrics
      port: metrics
      scheme: http
  selector:
    matchLabels:
      app: karmada-scheduler
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: karmada-scheduler-metrics-pod-discovery
  namespace: karmada-system
rules:
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: karmada-scheduler-metrics-pod-discovery
  namespace: karmada-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: karmada-scheduler-metrics-pod-discovery
subjects:
  - kind: ServiceAccount
    name: prometheus-k8s
    namespace: monitoring
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    cdk8s-scrape/dialect: '[{"dialect":"karmada","container":"karmada-agent"}]'
  name: karmada-agent
  namespace: karmada-system
spec:
  minReadySeconds: 0
  progressDeadlineSeconds: 600
  replicas: 1
  selector:
    matchLabels:
      app: karmada-agent
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: karmada-agent
    spec:
      automountServiceAccountToken: true
      containers:
        - args:
            - --metrics-bind-address=:8080
            - --karmada-kubeconfig=/etc/karmada/config/karmada.config
            - --cluster-name=member1
          command:
            - /bin/karmada-agent
          image: karmada/karmada-agent:v1.15.0
          imagePullPolicy: IfNotPresent
          name: karmada-agent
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
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - mountPath: /etc/karmada/config
              name: karmada-config
              readOnly: true
      dnsPolicy: ClusterFirst
      hostNetwork: false
      restartPolicy: Always
      securityContext:
        fsGroupChangePolicy: Always
        runAsNonRoot: true
      serviceAccountName: karmada-agent
      setHostnameAsFQDN: false
      terminationGracePeriodSeconds: 30
      volumes:
        - name: karmada-config
          secret:
            secretName: karmada-config
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: karmada-agent
  namespace: karmada-system
automountServiceAccountToken: false
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
  name: karmada-agent-metrics
  namespace: karmada-system
spec:
  podMetricsEndpoints:
    - path: /metrics
      port: metrics
      scheme: http
  selector:
    matchLabels:
      app: karmada-agent
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: karmada-agent-metrics-pod-discovery
  namespace: karmada-system
rules:
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: karmada-agent-metrics-pod-discovery
  namespace: karmada-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: karmada-agent-metrics-pod-discovery
subjects:
  - kind: ServiceAccount
    name: prometheus-k8s
    namespace: monitoring
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    cdk8s-scrape/dialect: '[{"dialect":"kube-component","container":"karmada-search"}]'
  name: karmada-search
  namespace: karmada-system
spec:
  minReadySeconds: 0
  progressDeadlineSeconds: 600
  replicas: 1
  selector:
    matchLabels:
      app: karmada-search
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: karmada-search
    spec:
      automountServiceAccountToken: true
      containers:
        - args:
            - --bind-address=0.0.0.0
            - --secure-port=443
            - --kubeconfig=/etc/karmada/config/karmada.config
            - --authentication-kubeconfig=/etc/karmada/config/karmada.config
            - --authorization-kubeconfig=/etc/karmada/config/karmada.config
            - --etcd-servers=https://etcd-client:2379
            - --cert-dir=/tmp
          command:
            - /bin/karmada-search
          image: karmada/karmada-search:v1.15.0
          imagePullPolicy: IfNotPresent
          name: karmada-search
          ports:
            - containerPort: 443
              name: https
          resources:
            requests:
              cpu: 10m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              add:
                - NET_BIND_SERVICE
              drop:
                - ALL
            privileged: false
            readOnlyRootFilesystem: false
            runAsNonRoot: false
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - mountPath: /etc/karmada/config
              name: karmada-config
              readOnly: true
      dnsPolicy: ClusterFirst
      hostNetwork: false
      restartPolicy: Always
      securityContext:
        fsGroupChangePolicy: Always
        runAsNonRoot: true
      serviceAccountName: karmada-search
      setHostnameAsFQDN: false
      terminationGracePeriodSeconds: 30
      volumes:
        - name: karmada-config
          secret:
            secretName: karmada-config
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: karmada-search
  namespace: karmada-system
automountServiceAccountToken: false
---
apiVersion: v1
kind: Service
metadata:
  labels:
    cdk8s-scrape/service: karmada-search
  name: karmada-search
  namespace: karmada-system
spec:
  ports:
    - name: https
      port: 443
      targetPort: https
  selector:
    app: karmada-search
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
  name: karmada-search
  namespace: karmada-system
spec:
  endpoints:
    - authorization:
        credentials:
          key: token
          name: karmada-search-metrics-token
        type: Bearer
      path: /metrics
      port: https
      scheme: https
      tlsConfig:
        insecureSkipVerify: true
  selector:
    matchLabels:
      cdk8s-scrape/service: karmada-search
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: karmada-search-service-discovery
  namespace: karmada-system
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
  name: karmada-search-service-discovery
  namespace: karmada-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: karmada-search-service-discovery
subjects:
  - kind: ServiceAccount
    name: prometheus-k8s
    namespace: monitoring
---
apiVersion: v1
kind: Namespace
metadata:
  name: karmada-adopted
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    cdk8s-scrape/dialect: '[{"dialect":"karmada","container":"karmada-controller-manager"}]'
  name: karmada-controller-manager
  namespace: karmada-adopted
spec:
  selector:
    matchLabels:
      app: karmada-controller-manager
  template:
    metadata:
      labels:
        app: karmada-controller-manager
    spec:
      automountServiceAccountToken: false
      containers:
        - command:
            - /bin/karmada-controller-manager
            - --metrics-bind-address=:8080
            - --kubeconfig=/etc/karmada/config/karmada.config
          image: karmada/karmada-controller-manager:v1.15.0
          name: karmada-controller-manager
          volumeMounts:
            - mountPath: /etc/karmada/config
              name: karmada-config
              readOnly: true
          ports:
            - name: metrics
              containerPort: 8080
      volumes:
        - name: karmada-config
          secret:
            secretName: karmada-config
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    cdk8s-scrape/dialect: '[{"dialect":"karmada","container":"karmada-scheduler"}]'
  name: karmada-scheduler
  namespace: karmada-adopted
spec:
  selector:
    matchLabels:
      app: karmada-scheduler
  template:
    metadata:
      labels:
        app: karmada-scheduler
    spec:
      automountServiceAccountToken: false
      containers:
        - command:
            - /bin/karmada-scheduler
            - --kubeconfig=/etc/karmada/config/karmada.config
            - --metrics-bind-address=:8080
          image: karmada/karmada-scheduler:v1.15.0
          name: karmada-scheduler
          volumeMounts:
            - mountPath: /etc/karmada/config
              name: karmada-config
              readOnly: true
          ports:
            - name: metrics
              containerPort: 8080
      volumes:
        - name: karmada-config
          secret:
            secretName: karmada-config
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    cdk8s-scrape/dialect: '[{"dialect":"karmada","container":"karmada-agent"}]'
  name: karmada-agent
  namespace: karmada-adopted
spec:
  selector:
    matchLabels:
      app: karmada-agent
  template:
    metadata:
      labels:
        app: karmada-agent
    spec:
      automountServiceAccountToken: true
      containers:
        - command:
            - /bin/karmada-agent
            - --metrics-bind-address=:8080
            - --karmada-kubeconfig=/etc/karmada/config/karmada.config
            - --cluster-name=member1
          image: karmada/karmada-agent:v1.15.0
          name: karmada-agent
          volumeMounts:
            - mountPath: /etc/karmada/config
              name: karmada-config
              readOnly: true
          ports:
            - name: metrics
              containerPort: 8080
      volumes:
        - name: karmada-config
          secret:
            secretName: karmada-config
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    cdk8s-scrape/dialect: '[{"dialect":"kube-component","container":"karmada-search"}]'
  name: karmada-search
  namespace: karmada-adopted
spec:
  selector:
    matchLabels:
      app: karmada-search
  template:
    metadata:
      labels:
        app: karmada-search
    spec:
      automountServiceAccountToken: false
      containers:
        - command:
            - /bin/karmada-search
            - --bind-address=0.0.0.0
            - --secure-port=443
            - --kubeconfig=/etc/karmada/config/karmada.config
            - --authentication-kubeconfig=/etc/karmada/config/karmada.config
            - --authorization-kubeconfig=/etc/karmada/config/karmada.config
            - --etcd-servers=https://etcd-client:2379
          image: karmada/karmada-search:v1.15.0
          name: karmada-search
          volumeMounts:
            - mountPath: /etc/karmada/config
              name: karmada-config
              readOnly: true
          ports:
            - name: https
              containerPort: 443
      volumes:
        - name: karmada-config
          secret:
            secretName: karmada-config
---
apiVersion: v1
kind: Service
metadata:
  labels:
    cdk8s-scrape/service: karmada-search
  name: karmada-search
  namespace: karmada-adopted
spec:
  ports:
    - port: 443
      targetPort: 443
      name: https
  selector:
    app: karmada-search
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
  name: karmada-controller-manager-metrics
  namespace: karmada-adopted
spec:
  podMetricsEndpoints:
    - path: /metrics
      port: metrics
      scheme: http
  selector:
    matchLabels:
      app: karmada-controller-manager
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: karmada-controller-manager-metrics-pod-discovery
  namespace: karmada-adopted
rules:
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: karmada-controller-manager-metrics-pod-discovery
  namespace: karmada-adopted
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: karmada-controller-manager-metrics-pod-discovery
subjects:
  - kind: ServiceAccount
    name: prometheus-k8s
    namespace: monitoring
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
  name: karmada-scheduler-metrics
  namespace: karmada-adopted
spec:
  podMetricsEndpoints:
    - path: /metrics
      port: metrics
      scheme: http
  selector:
    matchLabels:
      app: karmada-scheduler
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: karmada-scheduler-metrics-pod-discovery
  namespace: karmada-adopted
rules:
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: karmada-scheduler-metrics-pod-discovery
  namespace: karmada-adopted
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: karmada-scheduler-metrics-pod-discovery
subjects:
  - kind: ServiceAccount
    name: prometheus-k8s
    namespace: monitoring
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
  name: karmada-agent-metrics
  namespace: karmada-adopted
spec:
  podMetricsEndpoints:
    - path: /metrics
      port: metrics
      scheme: http
  selector:
    matchLabels:
      app: karmada-agent
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: karmada-agent-metrics-pod-discovery
  namespace: karmada-adopted
rules:
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: karmada-agent-metrics-pod-discovery
  namespace: karmada-adopted
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: karmada-agent-metrics-pod-discovery
subjects:
  - kind: ServiceAccount
    name: prometheus-k8s
    namespace: monitoring
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
  name: karmada-search
  namespace: karmada-adopted
spec:
  endpoints:
    - authorization:
        credentials:
          key: token
          name: karmada-search-metrics-token
        type: Bearer
      path: /metrics
      port: https
      scheme: https
      tlsConfig:
        insecureSkipVerify: true
  selector:
    matchLabels:
      cdk8s-scrape/service: karmada-search
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: karmada-search-service-discovery
  namespace: karmada-adopted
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
  name: karmada-search-service-discovery
  namespace: karmada-adopted
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: karmada-search-service-discovery
subjects:
  - kind: ServiceAccount
    name: prometheus-k8s
    namespace: monitoring

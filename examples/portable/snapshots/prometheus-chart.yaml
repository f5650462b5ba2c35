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
            - --metrics-bind-address=:8080
            - --metrics-secure=false
          image: example.com/controller:v1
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
apiVersion: v1
kind: Service
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"prometheus-chart","release":"obs","namespace":"monitoring"}]'
    prometheus.io/scrape: "true"
    prometheus.io/port: "8080"
    prometheus.io/path: /metrics
  labels:
    cdk8s-scrape/service: widget-metrics
  name: widget-metrics
  namespace: widget-system
spec:
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
  selector:
    app.kubernetes.io/name: widget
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
              kubernetes.io/metadata.name: monitoring
          podSelector:
            matchLabels:
              app.kubernetes.io/component: server
              app.kubernetes.io/instance: obs
              app.kubernetes.io/name: prometheus
      ports:
        - port: 8080
          protocol: TCP
    - ports:
        - endPort: 8079
          port: 1
          protocol: TCP
        - endPort: 65535
          port: 8081
          protocol: TCP
        - protocol: UDP
        - protocol: SCTP
  podSelector:
    matchLabels:
      app.kubernetes.io/name: widget
  policyTypes:
    - Ingress

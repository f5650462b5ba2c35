apiVersion: v1
kind: Namespace
metadata:
  labels:
    app.kubernetes.io/component: controller
  name: kserve
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    cdk8s-scrape/dialect: '[{"dialect":"kserve-llmisvc","container":"manager"}]'
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/instance: kserve-llmisvc
    app.kubernetes.io/name: llmisvc-controller-manager
    control-plane: llmisvc-controller-manager
    controller-tools.k8s.io: "1.0"
  name: llmisvc-controller-manager
  namespace: kserve
spec:
  minReadySeconds: 0
  progressDeadlineSeconds: 600
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/instance: kserve-llmisvc
      app.kubernetes.io/name: llmisvc-controller-manager
      control-plane: llmisvc-controller-manager
      controller-tools.k8s.io: "1.0"
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      annotations:
        kubectl.kubernetes.io/default-container: manager
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/instance: kserve-llmisvc
        app.kubernetes.io/name: llmisvc-controller-manager
        control-plane: llmisvc-controller-manager
        controller-tools.k8s.io: "1.0"
    spec:
      automountServiceAccountToken: true
      containers:
        - args:
            - --metrics-addr=:8443
            - --metrics-secure=true
            - --leader-elect
          command:
            - /manager
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          image: kserve/llmisvc-controller:v0.20.0
          imagePullPolicy: Always
          livenessProbe:
            failureThreshold: 5
            httpGet:
              path: /healthz
              port: 8081
              scheme: HTTP
            initialDelaySeconds: 30
            periodSeconds: 10
            timeoutSeconds: 5
          name: manager
          ports:
            - containerPort: 9443
              name: webhook-server
            - containerPort: 8443
              name: metrics
          readinessProbe:
            failureThreshold: 5
            httpGet:
              path: /readyz
              port: 8081
              scheme: HTTP
            initialDelaySeconds: 30
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            limits:
              cpu: 100m
              memory: 300Mi
            requests:
              cpu: 100m
              memory: 300Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            privileged: false
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            runAsUser: 1000
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - mountPath: /tmp/k8s-webhook-server/serving-certs
              name: cert
              readOnly: true
      dnsPolicy: ClusterFirst
      hostNetwork: false
      restartPolicy: Always
      securityContext:
        fsGroupChangePolicy: Always
        runAsNonRoot: true
      serviceAccountName: llmisvc-controller-manager
      setHostnameAsFQDN: false
      terminationGracePeriodSeconds: 10
      volumes:
        - name: cert
          secret:
            secretName: llmisvc-webhook-server-cert
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: controller
  name: llmisvc-controller-manager
  namespace: kserve
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: controller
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
  labels:
    app.kubernetes.io/component: controller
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
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: controller
  name: llmisvc-leader-election-role
  namespace: kserve
rules:
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - create
      - get
      - list
      - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/component: controller
  name: llmisvc-leader-election-rolebinding
  namespace: kserve
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: llmisvc-leader-election-role
subjects:
  - apiGroup: ""
    kind: ServiceAccount
    name: llmisvc-controller-manager
    namespace: kserve
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: controller
  name: llmisvc-webhook-server-service
  namespace: kserve
spec:
  externalIPs: []
  ports:
    - name: https
      port: 443
      targetPort: 9443
  selector:
    app.kubernetes.io/instance: kserve-llmisvc
    app.kubernetes.io/name: llmisvc-controller-manager
    control-plane: llmisvc-controller-manager
    controller-tools.k8s.io: "1.0"
  type: ClusterIP
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  labels:
    app.kubernetes.io/component: controller
  name: selfsigned-issuer
  namespace: kserve
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  labels:
    app.kubernetes.io/component: controller
  name: llmisvc-serving-cert
  namespace: kserve
spec:
  secretName: llmisvc-webhook-server-cert
  dnsNames:
    - llmisvc-webhook-server-service.kserve.svc
  issuerRef:
    name: selfsigned-issuer
    kind: Issuer
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: controller
    cdk8s-scrape/service: llmisvc-controller-manager-service
  name: llmisvc-controller-manager-service
  namespace: kserve
spec:
  ports:
    - name: https
      port: 8443
      targetPort: metrics
  selector:
    app.kubernetes.io/instance: kserve-llmisvc
    app.kubernetes.io/name: llmisvc-controller-manager
    control-plane: llmisvc-controller-manager
    controller-tools.k8s.io: "1.0"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: controller
  name: llmisvc-controller-manager-metrics-reader
rules:
  - nonResourceURLs:
      - /metrics
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/component: controller
  name: llmisvc-controller-manager-metrics-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: llmisvc-controller-manager-metrics-reader
subjects:
  - kind: ServiceAccount
    name: kps-kube-prometheus-stack-prometheus
    namespace: monitoring
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus-stack","release":"kps","namespace":"monitoring"}]'
  labels:
    app.kubernetes.io/component: controller
    release: kps
  name: llmisvc-controller-manager
  namespace: kserve
spec:
  endpoints:
    - bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      interval: 60s
      path: /metrics
      port: https
      scheme: https
      tlsConfig:
        insecureSkipVerify: true
  selector:
    matchLabels:
      cdk8s-scrape/service: llmisvc-controller-manager-service

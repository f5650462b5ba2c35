apiVersion: v1
kind: Namespace
metadata:
  name: models
---
apiVersion: trustyai.opendatahub.io/v1alpha1
kind: TrustyAIService
metadata:
  name: trustyai-service
  namespace: models
spec:
  storage:
    format: PVC
    folder: /inputs
    size: 1Gi
  data:
    filename: data.csv
    format: CSV
  metrics:
    schedule: 5s
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    cdk8s-scrape/dialect: '[{"dialect":"none","container":"trustyai-service","path":"/q/metrics","port":4443,"mode":"tls","certDir":"/etc/tls/internal"}]'
  name: trustyai-service
  namespace: models
spec:
  minReadySeconds: 0
  progressDeadlineSeconds: 600
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: trustyai-service
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/name: trustyai-service
    spec:
      automountServiceAccountToken: true
      containers:
        - env:
            - name: QUARKUS_HTTP_PORT
              value: "8080"
            - name: QUARKUS_HIBERNATE_ORM_ACTIVE
              value: "false"
            - name: SERVICE_STORAGE_FORMAT
              value: PVC
            - name: SERVICE_METRICS_SCHEDULE
              value: 5s
            - name: SERVICE_DATA_FORMAT
              value: CSV
            - name: STORAGE_DATA_FOLDER
              value: /inputs
            - name: STORAGE_DATA_FILENAME
              value: data.csv
            - name: QUARKUS_HTTP_SSL_PORT
              value: "4443"
            - name: QUARKUS_HTTP_SSL_CERTIFICATE_FILES
              value: /etc/tls/internal/tls.crt
            - name: QUARKUS_HTTP_SSL_CERTIFICATE_KEY_FILES
              value: /etc/tls/internal/tls.key
          image: trustyai/trustyai-service:v0.28.0
          imagePullPolicy: IfNotPresent
          name: trustyai-service
          ports:
            - containerPort: 4443
              name: https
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
            readOnlyRootFilesystem: false
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - mountPath: /inputs
              name: data
            - mountPath: /etc/tls/internal
              name: https-certs
              readOnly: true
      dnsPolicy: ClusterFirst
      hostNetwork: false
      restartPolicy: Always
      securityContext:
        fsGroupChangePolicy: Always
        runAsNonRoot: true
      serviceAccountName: trustyai-service
      setHostnameAsFQDN: false
      terminationGracePeriodSeconds: 30
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: trustyai-service-pvc
            readOnly: false
        - name: https-certs
          secret:
            secretName: trustyai-service-internal
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: trustyai-service
  namespace: models
automountServiceAccountToken: false
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    service.beta.openshift.io/inject-cabundle: "true"
  name: trustyai-service-metrics-ca
  namespace: models
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    service.beta.openshift.io/serving-cert-secret-name: trustyai-service-internal
  labels:
    cdk8s-scrape/service: trustyai-service
  name: trustyai-service
  namespace: models
spec:
  ports:
    - name: https
      port: 443
      targetPort: https
    - name: http
      port: 80
      targetPort: 8080
  selector:
    app.kubernetes.io/name: trustyai-service
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"openshift-user-workload"}]'
  name: trustyai-service
  namespace: models
spec:
  endpoints:
    - interval: 4s
      metricRelabelings:
        - action: keep
          regex: trustyai_.*
          sourceLabels:
            - __name__
      path: /q/metrics
      port: https
      scheme: https
      tlsConfig:
        ca:
          configMap:
            key: service-ca.crt
            name: trustyai-service-metrics-ca
        serverName: trustyai-service.models.svc
  selector:
    matchLabels:
      cdk8s-scrape/service: trustyai-service
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  annotations:
    serving.kserve.io/deploymentMode: RawDeployment
  name: credit
  namespace: models
spec:
  predictor:
    logger:
      mode: all
      url: https://trustyai-service.models.svc.cluster.local
    model:
      modelFormat:
        name: sklearn
      storageUri: pvc://models/credit
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  annotations:
    serving.kserve.io/deploymentMode: Serverless
  name: churn
  namespace: models
spec:
  predictor:
    logger:
      mode: all
      url: http://trustyai-service.models.svc.cluster.local
    model:
      modelFormat:
        name: sklearn
      storageUri: pvc://models/churn

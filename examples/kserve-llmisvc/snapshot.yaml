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
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus-stack","release":"kps","namespace":"monitoring"}]'
  labels:
    app.kubernetes.io/component: controller
    release: kps
  name: llmisvc-controller-manager-controller-alerts
  namespace: kserve
spec:
  groups:
    - name: llmisvc-controller-manager-controller-alerts
      rules:
        - alert: ControllerReconcileErrors
          annotations:
            description: "{{ $value | humanizePercentage }} of the reconciles of controller {{ $labels.controller }} of job {{ $labels.job }} fail. Look for \"Reconciler error\" in the leader's log, which names the object and the cause."
            summary: A controller keeps failing to reconcile.
          expr: sum by (job, namespace, controller) (increase(controller_runtime_reconcile_errors_total{job="llmisvc-controller-manager-service",namespace="kserve",scrape_tenant=""}[20m])) / sum by (job, namespace, controller) (increase(controller_runtime_reconcile_total{job="llmisvc-controller-manager-service",namespace="kserve",scrape_tenant=""}[20m])) > 0.1 and sum by (job, namespace, controller) (increase(controller_runtime_reconcile_errors_total{job="llmisvc-controller-manager-service",namespace="kserve",scrape_tenant=""}[1h])) >= 3
          for: 25m
          labels:
            severity: warning
        - alert: ControllerWorkerStuck
          annotations:
            description: A worker of queue {{ $labels.name }} in {{ or $labels.pod $labels.instance }} of job {{ $labels.job }} has had one item for {{ $value | humanizeDuration }}. Look in that pod's log, or in a dump of its goroutines, for a call that never returns. Restarting the pod frees the worker.
            summary: A worker of a controller is stuck on one item.
          expr: max by (job, namespace, instance, pod, name) (workqueue_longest_running_processor_seconds{job="llmisvc-controller-manager-service",namespace="kserve",scrape_tenant=""}) > 300
          for: 5m
          labels:
            severity: warning
        - alert: ControllerQueueGrowing
          annotations:
            description: Queue {{ $labels.name }} in {{ or $labels.pod $labels.instance }} of job {{ $labels.job }} holds {{ $value }} items, and is not getting shorter. Look at the latency of its reconciles, at whether all its workers are busy, and in the log for client-side throttling.
            summary: A controller is not keeping up with its queue.
          expr: sum by (job, namespace, instance, pod, name) (workqueue_depth{job="llmisvc-controller-manager-service",namespace="kserve",scrape_tenant=""}) > 50 and sum by (job, namespace, instance, pod, name) (workqueue_depth{job="llmisvc-controller-manager-service",namespace="kserve",scrape_tenant=""}) >= sum by (job, namespace, instance, pod, name) (workqueue_depth{job="llmisvc-controller-manager-service",namespace="kserve",scrape_tenant=""} offset 10m) unless on (job, namespace, instance) max by (job, namespace, instance) (leader_election_master_status{job="llmisvc-controller-manager-service",namespace="kserve",scrape_tenant=""}) == 0
          for: 15m
          labels:
            severity: warning
        - alert: ControllerNoLeader
          annotations:
            description: No scraped replica of job {{ $labels.job }} holds its lease{{ with $labels.name }} {{ . }}{{ end }}, so nothing may be reconciled. Look at the holder of the Lease, and in the replicas' logs for errors of leader election, such as a missing right to update it.
            summary: No replica of a controller is the leader.
          expr: max by (job, namespace, name) (leader_election_master_status{job="llmisvc-controller-manager-service",namespace="kserve",scrape_tenant=""}) == 0
          for: 5m
          labels:
            severity: warning
        - alert: ControllerPanics
          annotations:
            description: '{{ with $labels.controller }}Controller {{ . }}{{ else }}A webhook{{ end }} of job {{ $labels.job }} has panicked in the last 20 minutes, which is a bug. Look for "panic" in the log, which has the stack trace.'
            summary: A controller has panicked.
          expr: round(sum by (job, namespace, controller) (increase(controller_runtime_reconcile_panics_total{job="llmisvc-controller-manager-service",namespace="kserve",scrape_tenant=""}[20m]))) > 0 or round(sum by (job, namespace, controller) (increase(controller_runtime_webhook_panics_total{job="llmisvc-controller-manager-service",namespace="kserve",scrape_tenant=""}[20m]))) > 0
          labels:
            severity: warning
        - alert: ControllerApiErrors
          annotations:
            description: "{{ $value | humanizePercentage }} of the calls of job {{ $labels.job }} to {{ $labels.host }} fail. Look at their status in rest_client_requests_total: 401 is a bad token, 403 a missing right, 429 throttling, and the rest a fault of the API server, a webhook or the network."
            summary: A controller's calls to the API server keep failing.
          expr: sum by (job, namespace, host) (increase(rest_client_requests_total{job="llmisvc-controller-manager-service",namespace="kserve",scrape_tenant="",code=~"401|403|429|5..|<error>"}[10m])) / sum by (job, namespace, host) (increase(rest_client_requests_total{job="llmisvc-controller-manager-service",namespace="kserve",scrape_tenant=""}[10m])) > 0.05 and sum by (job, namespace, host) (increase(rest_client_requests_total{job="llmisvc-controller-manager-service",namespace="kserve",scrape_tenant="",code=~"401|403|429|5..|<error>"}[1h])) >= 3
          for: 15m
          labels:
            severity: warning
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus-stack","release":"kps","namespace":"monitoring"}]'
  labels:
    app.kubernetes.io/component: controller
    grafana_dashboard: "1"
  name: llmisvc-controller-manager-dashboard
  namespace: kserve
data:
  kserve.llmisvc-controller-manager-dashboard.json: |
    {
    "uid":"scrape-8b254a34cc06efae",
    "title":"kserve / llmisvc-controller-manager",
    "tags":["cdk8s-scrape"],
    "editable":false,
    "schemaVersion":39,
    "graphTooltip":1,
    "refresh":"1m",
    "time":{"from":"now-3h","to":"now"},
    "templating":{"list":[{"type":"datasource","name":"datasource","label":"Data source","query":"prometheus","refresh":1,"current":{"text":"prometheus","value":"prometheus"}},{"type":"query","name":"job","label":"Job","datasource":{"type":"prometheus","uid":"$datasource"},"query":"label_values(go_goroutines{job=\"llmisvc-controller-manager-service\",namespace=\"kserve\",scrape_tenant=\"\"}, job)","refresh":2,"multi":true,"includeAll":true,"allValue":".+","current":{"text":"All","value":"$__all"}},{"type":"query","name":"instance","label":"Instance","datasource":{"type":"prometheus","uid":"$datasource"},"query":"label_values(go_goroutines{job=~\"$job\",job=\"llmisvc-controller-manager-service\",namespace=\"kserve\",scrape_tenant=\"\"}, instance)","refresh":2,"multi":true,"includeAll":true,"allValue":".+","current":{"text":"All","value":"$__all"}}]},
    "panels":[
    {"id":1,"type":"row","title":"Reconciles","collapsed":false,"gridPos":{"x":0,"y":0,"w":24,"h":1},"panels":[]},
    {"id":2,"type":"timeseries","title":"Reconciles","description":"Reconciles per second, whatever their result.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"ops","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (controller) (rate(controller_runtime_reconcile_total{job=~\"$job\",instance=~\"$instance\",job=\"llmisvc-controller-manager-service\",namespace=\"kserve\",scrape_tenant=\"\"}[$__rate_interval]))","legendFormat":"{{controller}}"}],"gridPos":{"x":0,"y":1,"w":12,"h":8}},
    {"id":3,"type":"timeseries","title":"Reconcile errors","description":"Reconciles per second that return an error. A requeue is no error.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"ops","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (controller) (rate(controller_runtime_reconcile_errors_total{job=~\"$job\",instance=~\"$instance\",job=\"llmisvc-controller-manager-service\",namespace=\"kserve\",scrape_tenant=\"\"}[$__rate_interval]))","legendFormat":"{{controller}}"}],"gridPos":{"x":12,"y":1,"w":12,"h":8}},
    {"id":4,"type":"timeseries","title":"Reconcile latency","description":"The time within which 95% of reconciles end. The highest bucket is 60 seconds.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"histogram_quantile(0.95, sum by (le, controller) (rate(controller_runtime_reconcile_time_seconds_bucket{job=~\"$job\",instance=~\"$instance\",job=\"llmisvc-controller-manager-service\",namespace=\"kserve\",scrape_tenant=\"\"}[$__rate_interval])))","legendFormat":"{{controller}}"}],"gridPos":{"x":0,"y":9,"w":12,"h":8}},
    {"id":5,"type":"timeseries","title":"Busy workers","description":"The share of workers that are reconciling, in the busiest pod. At 100%, new work has to wait.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"percentunit","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (controller) (controller_runtime_active_workers{job=~\"$job\",instance=~\"$instance\",job=\"llmisvc-controller-manager-service\",namespace=\"kserve\",scrape_tenant=\"\"} / controller_runtime_max_concurrent_reconciles{job=~\"$job\",instance=~\"$instance\",job=\"llmisvc-controller-manager-service\",namespace=\"kserve\",scrape_tenant=\"\"})","legendFormat":"{{controller}}"}],"gridPos":{"x":12,"y":9,"w":12,"h":8}},
    {"id":6,"type":"row","title":"Work queues","collapsed":false,"gridPos":{"x":0,"y":17,"w":24,"h":1},"panels":[]},
    {"id":7,"type":"timeseries","title":"Queue depth","description":"The items that wait for a worker.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (name) (workqueue_depth{job=~\"$job\",instance=~\"$instance\",job=\"llmisvc-controller-manager-service\",namespace=\"kserve\",scrape_tenant=\"\"})","legendFormat":"{{name}}"}],"gridPos":{"x":0,"y":18,"w":12,"h":8}},
    {"id":8,"type":"timeseries","title":"Time in the queue","description":"The time within which 95% of items reach a worker. The buckets are powers of ten, so read it as an order of magnitude.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"histogram_quantile(0.95, sum by (le, name) (rate(workqueue_queue_duration_seconds_bucket{job=~\"$job\",instance=~\"$instance\",job=\"llmisvc-controller-manager-service\",namespace=\"kserve\",scrape_tenant=\"\"}[$__rate_interval])))","legendFormat":"{{name}}"}],"gridPos":{"x":12,"y":18,"w":12,"h":8}},
    {"id":9,"type":"timeseries","title":"Retries","description":"Items per second that are queued again with a delay, after an error or on request.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"ops","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (name) (rate(workqueue_retries_total{job=~\"$job\",instance=~\"$instance\",job=\"llmisvc-controller-manager-service\",namespace=\"kserve\",scrape_tenant=\"\"}[$__rate_interval]))","legendFormat":"{{name}}"}],"gridPos":{"x":0,"y":26,"w":12,"h":8}},
    {"id":10,"type":"timeseries","title":"Longest running item","description":"How long the slowest worker has had its current item. A line that keeps rising is a stuck worker.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (name) (workqueue_longest_running_processor_seconds{job=~\"$job\",instance=~\"$instance\",job=\"llmisvc-controller-manager-service\",namespace=\"kserve\",scrape_tenant=\"\"})","legendFormat":"{{name}}"}],"gridPos":{"x":12,"y":26,"w":12,"h":8}},
    {"id":11,"type":"row","title":"Webhooks","collapsed":false,"gridPos":{"x":0,"y":34,"w":24,"h":1},"panels":[]},
    {"id":12,"type":"timeseries","title":"Webhook requests","description":"Requests per second, by HTTP status. A denial counts as 200. It is empty without webhooks.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"reqps","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (webhook, code) (rate(controller_runtime_webhook_requests_total{job=~\"$job\",instance=~\"$instance\",job=\"llmisvc-controller-manager-service\",namespace=\"kserve\",scrape_tenant=\"\"}[$__rate_interval]))","legendFormat":"{{webhook}} {{code}}"}],"gridPos":{"x":0,"y":35,"w":12,"h":8}},
    {"id":13,"type":"timeseries","title":"Webhook latency","description":"The time within which 95% of requests are answered. The buckets are powers of ten, so read it as an order of magnitude.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"histogram_quantile(0.95, sum by (le, webhook) (rate(controller_runtime_webhook_latency_seconds_bucket{job=~\"$job\",instance=~\"$instance\",job=\"llmisvc-controller-manager-service\",namespace=\"kserve\",scrape_tenant=\"\"}[$__rate_interval])))","legendFormat":"{{webhook}}"}],"gridPos":{"x":12,"y":35,"w":12,"h":8}},
    {"id":14,"type":"row","title":"API calls","collapsed":false,"gridPos":{"x":0,"y":43,"w":24,"h":1},"panels":[]},
    {"id":15,"type":"timeseries","title":"API calls by method","description":"Requests per second to Kubernetes API servers. Reads from the cache make none.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"reqps","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (method) (rate(rest_client_requests_total{job=~\"$job\",instance=~\"$instance\",job=\"llmisvc-controller-manager-service\",namespace=\"kserve\",scrape_tenant=\"\"}[$__rate_interval]))","legendFormat":"{{method}}"}],"gridPos":{"x":0,"y":44,"w":12,"h":8}},
    {"id":16,"type":"timeseries","title":"API calls by status","description":"The same requests by HTTP status. 404 and 409 are usual, and 403 is a missing right.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"reqps","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (code) (rate(rest_client_requests_total{job=~\"$job\",instance=~\"$instance\",job=\"llmisvc-controller-manager-service\",namespace=\"kserve\",scrape_tenant=\"\"}[$__rate_interval]))","legendFormat":"{{code}}"}],"gridPos":{"x":12,"y":44,"w":12,"h":8}},
    {"id":17,"type":"row","title":"Process","collapsed":false,"gridPos":{"x":0,"y":52,"w":24,"h":1},"panels":[]},
    {"id":18,"type":"timeseries","title":"CPU","description":"The cores that each pod uses.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (pod, instance) (rate(process_cpu_seconds_total{job=~\"$job\",instance=~\"$instance\",job=\"llmisvc-controller-manager-service\",namespace=\"kserve\",scrape_tenant=\"\"}[$__rate_interval]))","legendFormat":"{{pod}} {{instance}}"}],"gridPos":{"x":0,"y":53,"w":8,"h":8}},
    {"id":19,"type":"timeseries","title":"Memory","description":"The resident memory of each pod.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"bytes","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (pod, instance) (process_resident_memory_bytes{job=~\"$job\",instance=~\"$instance\",job=\"llmisvc-controller-manager-service\",namespace=\"kserve\",scrape_tenant=\"\"})","legendFormat":"{{pod}} {{instance}}"}],"gridPos":{"x":8,"y":53,"w":8,"h":8}},
    {"id":20,"type":"timeseries","title":"Goroutines","description":"The goroutines of each pod. A line that keeps rising is a leak.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (pod, instance) (go_goroutines{job=~\"$job\",instance=~\"$instance\",job=\"llmisvc-controller-manager-service\",namespace=\"kserve\",scrape_tenant=\"\"})","legendFormat":"{{pod}} {{instance}}"}],"gridPos":{"x":16,"y":53,"w":8,"h":8}}
    ]
    }

apiVersion: v1
kind: Namespace
metadata:
  name: kueue-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    cdk8s-scrape/dialect: '[{"dialect":"kueue","container":"manager"}]'
  name: kueue-controller-manager
  namespace: kueue-system
spec:
  minReadySeconds: 0
  progressDeadlineSeconds: 600
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: kueue-controller-manager
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      annotations:
        cdk8s-scrape/config-hash: fbc8c4a67e87d2e0
      labels:
        app.kubernetes.io/name: kueue-controller-manager
    spec:
      automountServiceAccountToken: true
      containers:
        - args:
            - --config=/controller_manager_config.yaml
            - --zap-log-level=2
          command:
            - /manager
          image: kueue/kueue:v0.17.0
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
          volumeMounts:
            - mountPath: /controller_manager_config.yaml
              name: manager-config
              readOnly: true
              subPath: controller_manager_config.yaml
            - mountPath: /tmp/k8s-webhook-server/serving-certs
              name: kueue-webhook-certs
              readOnly: true
            - mountPath: /visibility
              name: kueue-visibility
      dnsPolicy: ClusterFirst
      hostNetwork: false
      restartPolicy: Always
      securityContext:
        fsGroupChangePolicy: Always
        runAsNonRoot: true
      serviceAccountName: kueue-controller-manager
      setHostnameAsFQDN: false
      terminationGracePeriodSeconds: 30
      volumes:
        - configMap:
            name: kueue-controller-manager-config
          name: manager-config
        - name: kueue-webhook-certs
          secret:
            optional: true
            secretName: kueue-webhook-server-cert
        - emptyDir: {}
          name: kueue-visibility
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kueue-controller-manager
  namespace: kueue-system
automountServiceAccountToken: false
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: kueue-controller-manager-config
  namespace: kueue-system
data:
  controller_manager_config.yaml: |
    apiVersion: config.kueue.x-k8s.io/v1beta2
    kind: Configuration
    leaderElection:
      leaderElect: true
      resourceName: c1f6bfd2.kueue.x-k8s.io
    integrations:
      frameworks:
        - batch/job
    featureGates:
      LocalQueueMetrics: true
    metrics:
      enableClusterQueueResources: true
      localQueueMetrics:
        enable: true
      bindAddress: :8443
    health:
      healthProbeBindAddress: :8081
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kueue-system.kueue-controller-manager-metrics-auth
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
  name: kueue-system.kueue-controller-manager-metrics-auth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kueue-system.kueue-controller-manager-metrics-auth
subjects:
  - kind: ServiceAccount
    name: kueue-controller-manager
    namespace: kueue-system
---
apiVersion: v1
kind: Service
metadata:
  labels:
    cdk8s-scrape/service: kueue-controller-manager-metrics
  name: kueue-controller-manager-metrics
  namespace: kueue-system
spec:
  ports:
    - name: metrics
      port: 8443
      targetPort: metrics
  selector:
    app.kubernetes.io/name: kueue-controller-manager
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kueue-system.kueue-controller-manager-metrics-reader
rules:
  - nonResourceURLs:
      - /metrics
    verbs:
      - get
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kueue-controller-manager-metrics-reader
  namespace: kueue-system
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    kubernetes.io/service-account.name: kueue-controller-manager-metrics-reader
  name: kueue-controller-manager-metrics-reader-token
  namespace: kueue-system
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kueue-system.kueue-controller-manager-metrics-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kueue-system.kueue-controller-manager-metrics-reader
subjects:
  - kind: ServiceAccount
    name: kueue-controller-manager-metrics-reader
    namespace: kueue-system
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus-stack","release":"kps","namespace":"monitoring"}]'
  labels:
    release: kps
  name: kueue-controller-manager-metrics
  namespace: kueue-system
spec:
  endpoints:
    - authorization:
        credentials:
          key: token
          name: kueue-controller-manager-metrics-reader-token
        type: Bearer
      honorLabels: true
      path: /metrics
      port: metrics
      scheme: https
      tlsConfig:
        insecureSkipVerify: true
  selector:
    matchLabels:
      cdk8s-scrape/service: kueue-controller-manager-metrics
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus-stack","release":"kps","namespace":"monitoring"}]'
  labels:
    release: kps
  name: kueue-controller-manager-metrics-alerts
  namespace: kueue-system
spec:
  groups:
    - name: kueue-controller-manager-metrics-alerts
      rules:
        - alert: ScrapeTargetDown
          annotations:
            description: "{{ $labels.instance }} of job {{ $labels.job }} cannot be scraped."
            summary: A metrics endpoint is down.
          expr: up{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant=""} == 0
          for: 5m
          labels:
            severity: critical
        - alert: ScrapeTargetAbsent
          annotations:
            description: ServiceMonitor kueue-controller-manager-metrics finds no target.
            summary: A metrics endpoint has disappeared.
          expr: absent(up{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant=""})
          for: 5m
          labels:
            severity: critical
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus-stack","release":"kps","namespace":"monitoring"}]'
  labels:
    release: kps
  name: kueue-controller-manager-metrics-controller-alerts
  namespace: kueue-system
spec:
  groups:
    - name: kueue-controller-manager-metrics-controller-alerts
      rules:
        - alert: ControllerReconcileErrors
          annotations:
            description: "{{ $value | humanizePercentage }} of the reconciles of controller {{ $labels.controller }} of job {{ $labels.job }} fail. Look for \"Reconciler error\" in the leader's log, which names the object and the cause."
            summary: A controller keeps failing to reconcile.
          expr: sum by (job, namespace, controller) (increase(controller_runtime_reconcile_errors_total{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant=""}[20m])) / sum by (job, namespace, controller) (increase(controller_runtime_reconcile_total{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant=""}[20m])) > 0.1 and sum by (job, namespace, controller) (increase(controller_runtime_reconcile_errors_total{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant=""}[1h])) >= 3
          for: 25m
          labels:
            severity: warning
        - alert: ControllerWorkerStuck
          annotations:
            description: A worker of queue {{ $labels.name }} in {{ or $labels.pod $labels.instance }} of job {{ $labels.job }} has had one item for {{ $value | humanizeDuration }}. Look in that pod's log, or in a dump of its goroutines, for a call that never returns. Restarting the pod frees the worker.
            summary: A worker of a controller is stuck on one item.
          expr: max by (job, namespace, instance, pod, name) (workqueue_longest_running_processor_seconds{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant=""}) > 300
          for: 5m
          labels:
            severity: warning
        - alert: ControllerQueueGrowing
          annotations:
            description: Queue {{ $labels.name }} in {{ or $labels.pod $labels.instance }} of job {{ $labels.job }} holds {{ $value }} items, and is not getting shorter. Look at the latency of its reconciles, at whether all its workers are busy, and in the log for client-side throttling.
            summary: A controller is not keeping up with its queue.
          expr: sum by (job, namespace, instance, pod, name) (workqueue_depth{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant=""}) > 50 and sum by (job, namespace, instance, pod, name) (workqueue_depth{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant=""}) >= sum by (job, namespace, instance, pod, name) (workqueue_depth{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant=""} offset 10m) unless on (job, namespace, instance) max by (job, namespace, instance) (leader_election_master_status{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant=""}) == 0
          for: 15m
          labels:
            severity: warning
        - alert: ControllerNoLeader
          annotations:
            description: No scraped replica of job {{ $labels.job }} holds its lease{{ with $labels.name }} {{ . }}{{ end }}, so nothing may be reconciled. Look at the holder of the Lease, and in the replicas' logs for errors of leader election, such as a missing right to update it.
            summary: No replica of a controller is the leader.
          expr: max by (job, namespace, name) (leader_election_master_status{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant=""}) == 0
          for: 5m
          labels:
            severity: warning
        - alert: ControllerPanics
          annotations:
            description: '{{ with $labels.controller }}Controller {{ . }}{{ else }}A webhook{{ end }} of job {{ $labels.job }} has panicked in the last 20 minutes, which is a bug. Look for "panic" in the log, which has the stack trace.'
            summary: A controller has panicked.
          expr: round(sum by (job, namespace, controller) (increase(controller_runtime_reconcile_panics_total{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant=""}[20m]))) > 0 or round(sum by (job, namespace, controller) (increase(controller_runtime_webhook_panics_total{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant=""}[20m]))) > 0
          labels:
            severity: warning
        - alert: ControllerApiErrors
          annotations:
            description: "{{ $value | humanizePercentage }} of the calls of job {{ $labels.job }} to {{ $labels.host }} fail. Look at their status in rest_client_requests_total: 401 is a bad token, 403 a missing right, 429 throttling, and the rest a fault of the API server, a webhook or the network."
            summary: A controller's calls to the API server keep failing.
          expr: sum by (job, namespace, host) (increase(rest_client_requests_total{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant="",code=~"401|403|429|5..|<error>"}[10m])) / sum by (job, namespace, host) (increase(rest_client_requests_total{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant=""}[10m])) > 0.05 and sum by (job, namespace, host) (increase(rest_client_requests_total{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant="",code=~"401|403|429|5..|<error>"}[1h])) >= 3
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
    grafana_dashboard: "1"
  name: kueue-controller-manager-metrics-dashboard
  namespace: kueue-system
data:
  kueue-system.kueue-controller-manager-metrics-dashboard.json: |
    {
    "uid":"scrape-aa8e057ce320e792",
    "title":"kueue-system / kueue-controller-manager-metrics",
    "tags":["cdk8s-scrape"],
    "editable":false,
    "schemaVersion":39,
    "graphTooltip":1,
    "refresh":"1m",
    "time":{"from":"now-3h","to":"now"},
    "templating":{"list":[{"type":"datasource","name":"datasource","label":"Data source","query":"prometheus","refresh":1,"current":{"text":"prometheus","value":"prometheus"}},{"type":"query","name":"job","label":"Job","datasource":{"type":"prometheus","uid":"$datasource"},"query":"label_values(go_goroutines{job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\"}, job)","refresh":2,"multi":true,"includeAll":true,"allValue":".+","current":{"text":"All","value":"$__all"}},{"type":"query","name":"instance","label":"Instance","datasource":{"type":"prometheus","uid":"$datasource"},"query":"label_values(go_goroutines{job=~\"$job\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\"}, instance)","refresh":2,"multi":true,"includeAll":true,"allValue":".+","current":{"text":"All","value":"$__all"}}]},
    "panels":[
    {"id":1,"type":"row","title":"ClusterQueues","collapsed":false,"gridPos":{"x":0,"y":0,"w":24,"h":1},"panels":[]},
    {"id":2,"type":"timeseries","title":"Pending workloads by ClusterQueue","description":"Workloads that wait. An inadmissible one did not fit, and is tried again when something changes.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (cluster_queue, status) (kueue_pending_workloads{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\",replica_role!=\"follower\"})","legendFormat":"{{cluster_queue}} {{status}}"}],"gridPos":{"x":0,"y":1,"w":8,"h":8}},
    {"id":3,"type":"timeseries","title":"Admitted workloads by ClusterQueue","description":"Workloads that were admitted, and have not finished.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (cluster_queue) (kueue_admitted_active_workloads{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\",replica_role!=\"follower\"}) or on (cluster_queue) 0 * max by (cluster_queue) (kueue_pending_workloads{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\",replica_role!=\"follower\"})","legendFormat":"{{cluster_queue}}"}],"gridPos":{"x":8,"y":1,"w":8,"h":8}},
    {"id":4,"type":"timeseries","title":"Wait for admission by ClusterQueue","description":"The time within which 95% of workloads were admitted. It has gaps while none is.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"histogram_quantile(0.95, sum by (le, cluster_queue) (rate(kueue_admission_wait_time_seconds_bucket{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\",replica_role!=\"follower\"}[$__rate_interval])))","legendFormat":"{{cluster_queue}}"}],"gridPos":{"x":16,"y":1,"w":8,"h":8}},
    {"id":5,"type":"timeseries","title":"Evictions by ClusterQueue","description":"Workloads evicted per second, by reason.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"ops","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (cluster_queue, reason) (rate(kueue_evicted_workloads_total{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\",replica_role!=\"follower\"}[$__rate_interval])) or on (cluster_queue) 0 * max by (cluster_queue) (kueue_pending_workloads{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\",replica_role!=\"follower\"})","legendFormat":"{{cluster_queue}} {{reason}}"}],"gridPos":{"x":0,"y":9,"w":8,"h":8}},
    {"id":6,"type":"timeseries","title":"Quota in use","description":"What each ClusterQueue uses of its nominal quota. Above 100%, it borrows from its cohort.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"percentunit","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (cluster_queue, flavor, resource) (kueue_cluster_queue_resource_usage{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\",replica_role!=\"follower\"}) / (max by (cluster_queue, flavor, resource) (kueue_cluster_queue_nominal_quota{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\",replica_role!=\"follower\"}) > 0)","legendFormat":"{{cluster_queue}} {{flavor}} {{resource}}"}],"gridPos":{"x":8,"y":9,"w":8,"h":8}},
    {"id":7,"type":"timeseries","title":"Active ClusterQueues","description":"It is 0 for a ClusterQueue that admits nothing, such as one that is stopped or lacks a flavor.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (cluster_queue) (kueue_cluster_queue_status{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\",status=\"active\",replica_role!=\"follower\"})","legendFormat":"{{cluster_queue}}"}],"gridPos":{"x":16,"y":9,"w":8,"h":8}},
    {"id":8,"type":"row","title":"LocalQueues","collapsed":false,"gridPos":{"x":0,"y":17,"w":24,"h":1},"panels":[]},
    {"id":9,"type":"timeseries","title":"Pending workloads by LocalQueue","description":"Workloads that wait. An inadmissible one did not fit, and is tried again when something changes.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (namespace, name, status) (kueue_local_queue_pending_workloads{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"\",replica_role!=\"follower\"})","legendFormat":"{{namespace}}/{{name}} {{status}}"}],"gridPos":{"x":0,"y":18,"w":8,"h":8}},
    {"id":10,"type":"timeseries","title":"Admitted workloads by LocalQueue","description":"Workloads that were admitted, and have not finished.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (namespace, name) (kueue_local_queue_admitted_active_workloads{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"\",replica_role!=\"follower\"}) or on (namespace, name) 0 * max by (namespace, name) (kueue_local_queue_pending_workloads{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"\",replica_role!=\"follower\"})","legendFormat":"{{namespace}}/{{name}}"}],"gridPos":{"x":8,"y":18,"w":8,"h":8}},
    {"id":11,"type":"timeseries","title":"Wait for admission by LocalQueue","description":"The time within which 95% of workloads were admitted. It has gaps while none is.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"histogram_quantile(0.95, sum by (le, namespace, name) (rate(kueue_local_queue_admission_wait_time_seconds_bucket{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"\",replica_role!=\"follower\"}[$__rate_interval])))","legendFormat":"{{namespace}}/{{name}}"}],"gridPos":{"x":16,"y":18,"w":8,"h":8}},
    {"id":12,"type":"timeseries","title":"Evictions by LocalQueue","description":"Workloads evicted per second, by reason.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"ops","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (namespace, name, reason) (rate(kueue_local_queue_evicted_workloads_total{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"\",replica_role!=\"follower\"}[$__rate_interval])) or on (namespace, name) 0 * max by (namespace, name) (kueue_local_queue_pending_workloads{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"\",replica_role!=\"follower\"})","legendFormat":"{{namespace}}/{{name}} {{reason}}"}],"gridPos":{"x":0,"y":26,"w":8,"h":8}},
    {"id":13,"type":"timeseries","title":"Resources in use","description":"What the admitted workloads of each LocalQueue request. CPU is in cores, and memory in bytes.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (namespace, name, flavor, resource) (kueue_local_queue_resource_usage{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"\",replica_role!=\"follower\"})","legendFormat":"{{namespace}}/{{name}} {{flavor}} {{resource}}"}],"gridPos":{"x":8,"y":26,"w":8,"h":8}},
    {"id":14,"type":"timeseries","title":"Active LocalQueues","description":"It is 0 for a LocalQueue that admits nothing, such as one whose ClusterQueue is not active.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (namespace, name) (kueue_local_queue_status{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"\",active=\"True\",replica_role!=\"follower\"})","legendFormat":"{{namespace}}/{{name}}"}],"gridPos":{"x":16,"y":26,"w":8,"h":8}},
    {"id":15,"type":"row","title":"Reconciles","collapsed":false,"gridPos":{"x":0,"y":34,"w":24,"h":1},"panels":[]},
    {"id":16,"type":"timeseries","title":"Reconciles","description":"Reconciles per second, whatever their result.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"ops","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (controller) (rate(controller_runtime_reconcile_total{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\"}[$__rate_interval]))","legendFormat":"{{controller}}"}],"gridPos":{"x":0,"y":35,"w":12,"h":8}},
    {"id":17,"type":"timeseries","title":"Reconcile errors","description":"Reconciles per second that return an error. A requeue is no error.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"ops","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (controller) (rate(controller_runtime_reconcile_errors_total{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\"}[$__rate_interval]))","legendFormat":"{{controller}}"}],"gridPos":{"x":12,"y":35,"w":12,"h":8}},
    {"id":18,"type":"timeseries","title":"Reconcile latency","description":"The time within which 95% of reconciles end. The highest bucket is 60 seconds.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"histogram_quantile(0.95, sum by (le, controller) (rate(controller_runtime_reconcile_time_seconds_bucket{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\"}[$__rate_interval])))","legendFormat":"{{controller}}"}],"gridPos":{"x":0,"y":43,"w":12,"h":8}},
    {"id":19,"type":"timeseries","title":"Busy workers","description":"The share of workers that are reconciling, in the busiest pod. At 100%, new work has to wait.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"percentunit","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (controller) (controller_runtime_active_workers{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\"} / controller_runtime_max_concurrent_reconciles{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\"})","legendFormat":"{{controller}}"}],"gridPos":{"x":12,"y":43,"w":12,"h":8}},
    {"id":20,"type":"row","title":"Work queues","collapsed":false,"gridPos":{"x":0,"y":51,"w":24,"h":1},"panels":[]},
    {"id":21,"type":"timeseries","title":"Queue depth","description":"The items that wait for a worker.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (name) (workqueue_depth{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\"})","legendFormat":"{{name}}"}],"gridPos":{"x":0,"y":52,"w":12,"h":8}},
    {"id":22,"type":"timeseries","title":"Time in the queue","description":"The time within which 95% of items reach a worker. The buckets are powers of ten, so read it as an order of magnitude.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"histogram_quantile(0.95, sum by (le, name) (rate(workqueue_queue_duration_seconds_bucket{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\"}[$__rate_interval])))","legendFormat":"{{name}}"}],"gridPos":{"x":12,"y":52,"w":12,"h":8}},
    {"id":23,"type":"timeseries","title":"Retries","description":"Items per second that are queued again with a delay, after an error or on request.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"ops","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (name) (rate(workqueue_retries_total{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\"}[$__rate_interval]))","legendFormat":"{{name}}"}],"gridPos":{"x":0,"y":60,"w":12,"h":8}},
    {"id":24,"type":"timeseries","title":"Longest running item","description":"How long the slowest worker has had its current item. A line that keeps rising is a stuck worker.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (name) (workqueue_longest_running_processor_seconds{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\"})","legendFormat":"{{name}}"}],"gridPos":{"x":12,"y":60,"w":12,"h":8}},
    {"id":25,"type":"row","title":"Webhooks","collapsed":false,"gridPos":{"x":0,"y":68,"w":24,"h":1},"panels":[]},
    {"id":26,"type":"timeseries","title":"Webhook requests","description":"Requests per second, by HTTP status. A denial counts as 200. It is empty without webhooks.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"reqps","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (webhook, code) (rate(controller_runtime_webhook_requests_total{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\"}[$__rate_interval]))","legendFormat":"{{webhook}} {{code}}"}],"gridPos":{"x":0,"y":69,"w":12,"h":8}},
    {"id":27,"type":"timeseries","title":"Webhook latency","description":"The time within which 95% of requests are answered. The buckets are powers of ten, so read it as an order of magnitude.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"histogram_quantile(0.95, sum by (le, webhook) (rate(controller_runtime_webhook_latency_seconds_bucket{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\"}[$__rate_interval])))","legendFormat":"{{webhook}}"}],"gridPos":{"x":12,"y":69,"w":12,"h":8}},
    {"id":28,"type":"row","title":"Process","collapsed":false,"gridPos":{"x":0,"y":77,"w":24,"h":1},"panels":[]},
    {"id":29,"type":"timeseries","title":"CPU","description":"The cores that each pod uses.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (pod, instance) (rate(process_cpu_seconds_total{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\"}[$__rate_interval]))","legendFormat":"{{pod}} {{instance}}"}],"gridPos":{"x":0,"y":78,"w":8,"h":8}},
    {"id":30,"type":"timeseries","title":"Memory","description":"The resident memory of each pod.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"bytes","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (pod, instance) (process_resident_memory_bytes{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\"})","legendFormat":"{{pod}} {{instance}}"}],"gridPos":{"x":8,"y":78,"w":8,"h":8}},
    {"id":31,"type":"timeseries","title":"Goroutines","description":"The goroutines of each pod. A line that keeps rising is a leak.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (pod, instance) (go_goroutines{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",namespace=\"kueue-system\",scrape_tenant=\"\"})","legendFormat":"{{pod}} {{instance}}"}],"gridPos":{"x":16,"y":78,"w":8,"h":8}}
    ]
    }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kueue-system.kueue-controller-manager-metrics-tenant-team-a-servicemonitor-reader
rules:
  - nonResourceURLs:
      - /metrics
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kueue-system.kueue-controller-manager-metrics-tenant-team-a-servicemonitor-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kueue-system.kueue-controller-manager-metrics-tenant-team-a-servicemonitor-reader
subjects:
  - kind: ServiceAccount
    name: kueue-controller-manager-metrics-tenant-team-a-servicemonitor-reader
    namespace: kueue-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kueue-controller-manager-metrics-tenant-team-a-servicemonitor-reader
  namespace: kueue-system
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    kubernetes.io/service-account.name: kueue-controller-manager-metrics-tenant-team-a-servicemonitor-reader
  name: kueue-controller-manager-metrics-tenant-team-a-servicemonitor-reader-token
  namespace: kueue-system
type: kubernetes.io/service-account-token
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"custom","namespace":"tenant-monitoring","serviceAccountName":"prometheus-team-a","monitorLabels":{"tenant":"team-a"}}]'
  labels:
    cdk8s-scrape/tenant: team-a
    tenant: team-a
  name: kueue-controller-manager-metrics-tenant-team-a
  namespace: kueue-system
spec:
  endpoints:
    - authorization:
        credentials:
          key: token
          name: kueue-controller-manager-metrics-tenant-team-a-servicemonitor-reader-token
        type: Bearer
      honorLabels: true
      metricRelabelings:
        - action: keep
          regex: team-a
          sourceLabels:
            - namespace
      path: /metrics
      port: metrics
      relabelings:
        - action: replace
          replacement: team-a
          targetLabel: scrape_tenant
      scheme: https
      tlsConfig:
        insecureSkipVerify: true
  selector:
    matchLabels:
      cdk8s-scrape/service: kueue-controller-manager-metrics
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kueue-controller-manager-metrics-tenant-team-a-service-discovery
  namespace: kueue-system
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
  name: kueue-controller-manager-metrics-tenant-team-a-service-discovery
  namespace: kueue-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kueue-controller-manager-metrics-tenant-team-a-service-discovery
subjects:
  - kind: ServiceAccount
    name: prometheus-team-a
    namespace: tenant-monitoring
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kueue-controller-manager-metrics-tenant-team-a-viewer
  namespace: kueue-system
rules:
  - apiGroups:
      - monitoring.coreos.com
    resourceNames:
      - kueue-controller-manager-metrics-tenant-team-a
    resources:
      - servicemonitors
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kueue-controller-manager-metrics-tenant-team-a-viewer
  namespace: kueue-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kueue-controller-manager-metrics-tenant-team-a-viewer
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: team-a
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"custom","namespace":"tenant-monitoring","serviceAccountName":"prometheus-team-a","monitorLabels":{"tenant":"team-a"}}]'
  labels:
    cdk8s-scrape/tenant: team-a
    tenant: team-a
  name: kueue-controller-manager-metrics-tenant-team-a-alerts
  namespace: kueue-system
spec:
  groups:
    - name: kueue-controller-manager-metrics-tenant-team-a-alerts
      rules:
        - alert: ScrapeTargetDown
          annotations:
            description: "{{ $labels.instance }} of job {{ $labels.job }} cannot be scraped."
            summary: A metrics endpoint is down.
          expr: up{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant="team-a"} == 0
          for: 5m
          labels:
            severity: warning
        - alert: ScrapeTargetAbsent
          annotations:
            description: ServiceMonitor kueue-controller-manager-metrics-tenant-team-a finds no target.
            summary: A metrics endpoint has disappeared.
          expr: absent(up{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant="team-a"})
          for: 5m
          labels:
            severity: warning
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    cdk8s-scrape/external: "true"
  labels:
    cdk8s-scrape/tenant: team-a
    tenant_dashboard: team-a
  name: kueue-controller-manager-metrics-tenant-team-a-dashboard
  namespace: kueue-system
data:
  kueue-system.kueue-controller-manager-metrics-tenant-team-a-dashboard.json: |
    {
    "uid":"scrape-cdd535dc1c85d653",
    "title":"kueue-system / kueue-controller-manager-metrics-tenant-team-a",
    "tags":["cdk8s-scrape"],
    "editable":false,
    "schemaVersion":39,
    "graphTooltip":1,
    "refresh":"1m",
    "time":{"from":"now-3h","to":"now"},
    "templating":{"list":[{"type":"datasource","name":"datasource","label":"Data source","query":"prometheus","refresh":1},{"type":"query","name":"job","label":"Job","datasource":{"type":"prometheus","uid":"$datasource"},"query":"label_values(kueue_local_queue_status{job=\"kueue-controller-manager-metrics\",scrape_tenant=\"team-a\"}, job)","refresh":2,"multi":true,"includeAll":true,"allValue":".+","current":{"text":"All","value":"$__all"}},{"type":"query","name":"instance","label":"Instance","datasource":{"type":"prometheus","uid":"$datasource"},"query":"label_values(kueue_local_queue_status{job=~\"$job\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"team-a\"}, instance)","refresh":2,"multi":true,"includeAll":true,"allValue":".+","current":{"text":"All","value":"$__all"}}]},
    "panels":[
    {"id":1,"type":"row","title":"LocalQueues","collapsed":false,"gridPos":{"x":0,"y":0,"w":24,"h":1},"panels":[]},
    {"id":2,"type":"timeseries","title":"Pending workloads by LocalQueue","description":"Workloads that wait. An inadmissible one did not fit, and is tried again when something changes.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (namespace, name, status) (kueue_local_queue_pending_workloads{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"team-a\",replica_role!=\"follower\"})","legendFormat":"{{namespace}}/{{name}} {{status}}"}],"gridPos":{"x":0,"y":1,"w":8,"h":8}},
    {"id":3,"type":"timeseries","title":"Admitted workloads by LocalQueue","description":"Workloads that were admitted, and have not finished.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (namespace, name) (kueue_local_queue_admitted_active_workloads{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"team-a\",replica_role!=\"follower\"}) or on (namespace, name) 0 * max by (namespace, name) (kueue_local_queue_pending_workloads{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"team-a\",replica_role!=\"follower\"})","legendFormat":"{{namespace}}/{{name}}"}],"gridPos":{"x":8,"y":1,"w":8,"h":8}},
    {"id":4,"type":"timeseries","title":"Wait for admission by LocalQueue","description":"The time within which 95% of workloads were admitted. It has gaps while none is.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"histogram_quantile(0.95, sum by (le, namespace, name) (rate(kueue_local_queue_admission_wait_time_seconds_bucket{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"team-a\",replica_role!=\"follower\"}[$__rate_interval])))","legendFormat":"{{namespace}}/{{name}}"}],"gridPos":{"x":16,"y":1,"w":8,"h":8}},
    {"id":5,"type":"timeseries","title":"Evictions by LocalQueue","description":"Workloads evicted per second, by reason.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"ops","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (namespace, name, reason) (rate(kueue_local_queue_evicted_workloads_total{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"team-a\",replica_role!=\"follower\"}[$__rate_interval])) or on (namespace, name) 0 * max by (namespace, name) (kueue_local_queue_pending_workloads{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"team-a\",replica_role!=\"follower\"})","legendFormat":"{{namespace}}/{{name}} {{reason}}"}],"gridPos":{"x":0,"y":9,"w":8,"h":8}},
    {"id":6,"type":"timeseries","title":"Resources in use","description":"What the admitted workloads of each LocalQueue request. CPU is in cores, and memory in bytes.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (namespace, name, flavor, resource) (kueue_local_queue_resource_usage{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"team-a\",replica_role!=\"follower\"})","legendFormat":"{{namespace}}/{{name}} {{flavor}} {{resource}}"}],"gridPos":{"x":8,"y":9,"w":8,"h":8}},
    {"id":7,"type":"timeseries","title":"Active LocalQueues","description":"It is 0 for a LocalQueue that admits nothing, such as one whose ClusterQueue is not active.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (namespace, name) (kueue_local_queue_status{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"team-a\",active=\"True\",replica_role!=\"follower\"})","legendFormat":"{{namespace}}/{{name}}"}],"gridPos":{"x":16,"y":9,"w":8,"h":8}}
    ]
    }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kueue-system.kueue-controller-manager-metrics-tenant-team-b-servicemonitor-reader
rules:
  - nonResourceURLs:
      - /metrics
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kueue-system.kueue-controller-manager-metrics-tenant-team-b-servicemonitor-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kueue-system.kueue-controller-manager-metrics-tenant-team-b-servicemonitor-reader
subjects:
  - kind: ServiceAccount
    name: kueue-controller-manager-metrics-tenant-team-b-servicemonitor-reader
    namespace: kueue-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kueue-controller-manager-metrics-tenant-team-b-servicemonitor-reader
  namespace: kueue-system
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    kubernetes.io/service-account.name: kueue-controller-manager-metrics-tenant-team-b-servicemonitor-reader
  name: kueue-controller-manager-metrics-tenant-team-b-servicemonitor-reader-token
  namespace: kueue-system
type: kubernetes.io/service-account-token
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"custom","namespace":"tenant-monitoring","serviceAccountName":"prometheus-team-b","monitorLabels":{"tenant":"team-b"}}]'
  labels:
    cdk8s-scrape/tenant: team-b
    tenant: team-b
  name: kueue-controller-manager-metrics-tenant-team-b
  namespace: kueue-system
spec:
  endpoints:
    - authorization:
        credentials:
          key: token
          name: kueue-controller-manager-metrics-tenant-team-b-servicemonitor-reader-token
        type: Bearer
      honorLabels: true
      metricRelabelings:
        - action: keep
          regex: team-b
          sourceLabels:
            - namespace
      path: /metrics
      port: metrics
      relabelings:
        - action: replace
          replacement: team-b
          targetLabel: scrape_tenant
      scheme: https
      tlsConfig:
        insecureSkipVerify: true
  selector:
    matchLabels:
      cdk8s-scrape/service: kueue-controller-manager-metrics
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kueue-controller-manager-metrics-tenant-team-b-service-discovery
  namespace: kueue-system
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
  name: kueue-controller-manager-metrics-tenant-team-b-service-discovery
  namespace: kueue-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kueue-controller-manager-metrics-tenant-team-b-service-discovery
subjects:
  - kind: ServiceAccount
    name: prometheus-team-b
    namespace: tenant-monitoring
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kueue-controller-manager-metrics-tenant-team-b-viewer
  namespace: kueue-system
rules:
  - apiGroups:
      - monitoring.coreos.com
    resourceNames:
      - kueue-controller-manager-metrics-tenant-team-b
    resources:
      - servicemonitors
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kueue-controller-manager-metrics-tenant-team-b-viewer
  namespace: kueue-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kueue-controller-manager-metrics-tenant-team-b-viewer
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: team-b
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"custom","namespace":"tenant-monitoring","serviceAccountName":"prometheus-team-b","monitorLabels":{"tenant":"team-b"}}]'
  labels:
    cdk8s-scrape/tenant: team-b
    tenant: team-b
  name: kueue-controller-manager-metrics-tenant-team-b-alerts
  namespace: kueue-system
spec:
  groups:
    - name: kueue-controller-manager-metrics-tenant-team-b-alerts
      rules:
        - alert: ScrapeTargetDown
          annotations:
            description: "{{ $labels.instance }} of job {{ $labels.job }} cannot be scraped."
            summary: A metrics endpoint is down.
          expr: up{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant="team-b"} == 0
          for: 5m
          labels:
            severity: warning
        - alert: ScrapeTargetAbsent
          annotations:
            description: ServiceMonitor kueue-controller-manager-metrics-tenant-team-b finds no target.
            summary: A metrics endpoint has disappeared.
          expr: absent(up{job="kueue-controller-manager-metrics",namespace="kueue-system",scrape_tenant="team-b"})
          for: 5m
          labels:
            severity: warning
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    cdk8s-scrape/external: "true"
  labels:
    cdk8s-scrape/tenant: team-b
    tenant_dashboard: team-b
  name: kueue-controller-manager-metrics-tenant-team-b-dashboard
  namespace: kueue-system
data:
  kueue-system.kueue-controller-manager-metrics-tenant-team-b-dashboard.json: |
    {
    "uid":"scrape-1975b8e15c420c49",
    "title":"kueue-system / kueue-controller-manager-metrics-tenant-team-b",
    "tags":["cdk8s-scrape"],
    "editable":false,
    "schemaVersion":39,
    "graphTooltip":1,
    "refresh":"1m",
    "time":{"from":"now-3h","to":"now"},
    "templating":{"list":[{"type":"datasource","name":"datasource","label":"Data source","query":"prometheus","refresh":1},{"type":"query","name":"job","label":"Job","datasource":{"type":"prometheus","uid":"$datasource"},"query":"label_values(kueue_local_queue_status{job=\"kueue-controller-manager-metrics\",scrape_tenant=\"team-b\"}, job)","refresh":2,"multi":true,"includeAll":true,"allValue":".+","current":{"text":"All","value":"$__all"}},{"type":"query","name":"instance","label":"Instance","datasource":{"type":"prometheus","uid":"$datasource"},"query":"label_values(kueue_local_queue_status{job=~\"$job\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"team-b\"}, instance)","refresh":2,"multi":true,"includeAll":true,"allValue":".+","current":{"text":"All","value":"$__all"}}]},
    "panels":[
    {"id":1,"type":"row","title":"LocalQueues","collapsed":false,"gridPos":{"x":0,"y":0,"w":24,"h":1},"panels":[]},
    {"id":2,"type":"timeseries","title":"Pending workloads by LocalQueue","description":"Workloads that wait. An inadmissible one did not fit, and is tried again when something changes.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (namespace, name, status) (kueue_local_queue_pending_workloads{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"team-b\",replica_role!=\"follower\"})","legendFormat":"{{namespace}}/{{name}} {{status}}"}],"gridPos":{"x":0,"y":1,"w":8,"h":8}},
    {"id":3,"type":"timeseries","title":"Admitted workloads by LocalQueue","description":"Workloads that were admitted, and have not finished.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (namespace, name) (kueue_local_queue_admitted_active_workloads{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"team-b\",replica_role!=\"follower\"}) or on (namespace, name) 0 * max by (namespace, name) (kueue_local_queue_pending_workloads{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"team-b\",replica_role!=\"follower\"})","legendFormat":"{{namespace}}/{{name}}"}],"gridPos":{"x":8,"y":1,"w":8,"h":8}},
    {"id":4,"type":"timeseries","title":"Wait for admission by LocalQueue","description":"The time within which 95% of workloads were admitted. It has gaps while none is.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"histogram_quantile(0.95, sum by (le, namespace, name) (rate(kueue_local_queue_admission_wait_time_seconds_bucket{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"team-b\",replica_role!=\"follower\"}[$__rate_interval])))","legendFormat":"{{namespace}}/{{name}}"}],"gridPos":{"x":16,"y":1,"w":8,"h":8}},
    {"id":5,"type":"timeseries","title":"Evictions by LocalQueue","description":"Workloads evicted per second, by reason.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"ops","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (namespace, name, reason) (rate(kueue_local_queue_evicted_workloads_total{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"team-b\",replica_role!=\"follower\"}[$__rate_interval])) or on (namespace, name) 0 * max by (namespace, name) (kueue_local_queue_pending_workloads{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"team-b\",replica_role!=\"follower\"})","legendFormat":"{{namespace}}/{{name}} {{reason}}"}],"gridPos":{"x":0,"y":9,"w":8,"h":8}},
    {"id":6,"type":"timeseries","title":"Resources in use","description":"What the admitted workloads of each LocalQueue request. CPU is in cores, and memory in bytes.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (namespace, name, flavor, resource) (kueue_local_queue_resource_usage{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"team-b\",replica_role!=\"follower\"})","legendFormat":"{{namespace}}/{{name}} {{flavor}} {{resource}}"}],"gridPos":{"x":8,"y":9,"w":8,"h":8}},
    {"id":7,"type":"timeseries","title":"Active LocalQueues","description":"It is 0 for a LocalQueue that admits nothing, such as one whose ClusterQueue is not active.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (namespace, name) (kueue_local_queue_status{job=~\"$job\",instance=~\"$instance\",job=\"kueue-controller-manager-metrics\",scrape_tenant=\"team-b\",active=\"True\",replica_role!=\"follower\"})","legendFormat":"{{namespace}}/{{name}}"}],"gridPos":{"x":16,"y":9,"w":8,"h":8}}
    ]
    }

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
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
  name: karmada-controller-manager-metrics-pod-controller-alerts
  namespace: karmada-system
spec:
  groups:
    - name: karmada-controller-manager-metrics-pod-controller-alerts
      rules:
        - alert: ControllerReconcileErrors
          annotations:
            description: "{{ $value | humanizePercentage }} of the reconciles of controller {{ $labels.controller }} of job {{ $labels.job }} fail. Look for \"Reconciler error\" in the leader's log, which names the object and the cause."
            summary: A controller keeps failing to reconcile.
          expr: sum by (job, namespace, controller) (increase(controller_runtime_reconcile_errors_total{job="karmada-system/karmada-controller-manager-metrics",namespace="karmada-system"}[20m])) / sum by (job, namespace, controller) (increase(controller_runtime_reconcile_total{job="karmada-system/karmada-controller-manager-metrics",namespace="karmada-system"}[20m])) > 0.1 and sum by (job, namespace, controller) (increase(controller_runtime_reconcile_errors_total{job="karmada-system/karmada-controller-manager-metrics",namespace="karmada-system"}[1h])) >= 3
          for: 25m
          labels:
            severity: warning
        - alert: ControllerWorkerStuck
          annotations:
            description: A worker of queue {{ $labels.name }} in {{ or $labels.pod $labels.instance }} of job {{ $labels.job }} has had one item for {{ $value | humanizeDuration }}. Look in that pod's log, or in a dump of its goroutines, for a call that never returns. Restarting the pod frees the worker.
            summary: A worker of a controller is stuck on one item.
          expr: max by (job, namespace, instance, pod, name) (workqueue_longest_running_processor_seconds{job="karmada-system/karmada-controller-manager-metrics",namespace="karmada-system"}) > 300
          for: 5m
          labels:
            severity: warning
        - alert: ControllerQueueGrowing
          annotations:
            description: Queue {{ $labels.name }} in {{ or $labels.pod $labels.instance }} of job {{ $labels.job }} holds {{ $value }} items, and is not getting shorter. Look at the latency of its reconciles, at whether all its workers are busy, and in the log for client-side throttling.
            summary: A controller is not keeping up with its queue.
          expr: sum by (job, namespace, instance, pod, name) (workqueue_depth{job="karmada-system/karmada-controller-manager-metrics",namespace="karmada-system"}) > 50 and sum by (job, namespace, instance, pod, name) (workqueue_depth{job="karmada-system/karmada-controller-manager-metrics",namespace="karmada-system"}) >= sum by (job, namespace, instance, pod, name) (workqueue_depth{job="karmada-system/karmada-controller-manager-metrics",namespace="karmada-system"} offset 10m) unless on (job, namespace, instance) max by (job, namespace, instance) (leader_election_master_status{job="karmada-system/karmada-controller-manager-metrics",namespace="karmada-system"}) == 0
          for: 15m
          labels:
            severity: warning
        - alert: ControllerNoLeader
          annotations:
            description: No scraped replica of job {{ $labels.job }} holds its lease{{ with $labels.name }} {{ . }}{{ end }}, so nothing may be reconciled. Look at the holder of the Lease, and in the replicas' logs for errors of leader election, such as a missing right to update it.
            summary: No replica of a controller is the leader.
          expr: max by (job, namespace, name) (leader_election_master_status{job="karmada-system/karmada-controller-manager-metrics",namespace="karmada-system"}) == 0
          for: 5m
          labels:
            severity: warning
        - alert: ControllerPanics
          annotations:
            description: '{{ with $labels.controller }}Controller {{ . }}{{ else }}A webhook{{ end }} of job {{ $labels.job }} has panicked in the last 20 minutes, which is a bug. Look for "panic" in the log, which has the stack trace.'
            summary: A controller has panicked.
          expr: round(sum by (job, namespace, controller) (increase(controller_runtime_reconcile_panics_total{job="karmada-system/karmada-controller-manager-metrics",namespace="karmada-system"}[20m]))) > 0 or round(sum by (job, namespace, controller) (increase(controller_runtime_webhook_panics_total{job="karmada-system/karmada-controller-manager-metrics",namespace="karmada-system"}[20m]))) > 0
          labels:
            severity: warning
        - alert: ControllerApiErrors
          annotations:
            description: "{{ $value | humanizePercentage }} of the calls of job {{ $labels.job }} to {{ $labels.host }} fail. Look at their status in rest_client_requests_total: 401 is a bad token, 403 a missing right, 429 throttling, and the rest a fault of the API server, a webhook or the network."
            summary: A controller's calls to the API server keep failing.
          expr: sum by (job, namespace, host) (increase(rest_client_requests_total{job="karmada-system/karmada-controller-manager-metrics",namespace="karmada-system",code=~"401|403|429|5..|<error>"}[10m])) / sum by (job, namespace, host) (increase(rest_client_requests_total{job="karmada-system/karmada-controller-manager-metrics",namespace="karmada-system"}[10m])) > 0.05 and sum by (job, namespace, host) (increase(rest_client_requests_total{job="karmada-system/karmada-controller-manager-metrics",namespace="karmada-system",code=~"401|403|429|5..|<error>"}[1h])) >= 3
          for: 15m
          labels:
            severity: warning
---
apiVersion: grafana.integreatly.org/v1beta1
kind: GrafanaDashboard
metadata:
  name: karmada-system.karmada-controller-manager-metrics-pod-dashboard
  namespace: monitoring
spec:
  folder: Karmada
  instanceSelector:
    matchLabels:
      dashboards: grafana
  json: |
    {
    "uid":"scrape-da6061209735d0e5",
    "title":"karmada-system / karmada-controller-manager-metrics-pod",
    "tags":["cdk8s-scrape"],
    "editable":false,
    "schemaVersion":39,
    "graphTooltip":1,
    "refresh":"1m",
    "time":{"from":"now-3h","to":"now"},
    "templating":{"list":[{"type":"datasource","name":"datasource","label":"Data source","query":"prometheus","refresh":1},{"type":"query","name":"job","label":"Job","datasource":{"type":"prometheus","uid":"$datasource"},"query":"label_values(go_goroutines{job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"}, job)","refresh":2,"multi":true,"includeAll":true,"allValue":".+","current":{"text":"All","value":"$__all"}},{"type":"query","name":"instance","label":"Instance","datasource":{"type":"prometheus","uid":"$datasource"},"query":"label_values(go_goroutines{job=~\"$job\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"}, instance)","refresh":2,"multi":true,"includeAll":true,"allValue":".+","current":{"text":"All","value":"$__all"}}]},
    "panels":[
    {"id":1,"type":"row","title":"Member clusters","collapsed":false,"gridPos":{"x":0,"y":0,"w":24,"h":1},"panels":[]},
    {"id":2,"type":"timeseries","title":"Ready clusters","description":"It is 1 for each member cluster that is ready, and 0 for one that is not.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (member_cluster, cluster_name) (cluster_ready_state{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"})","legendFormat":"__auto"}],"gridPos":{"x":0,"y":1,"w":8,"h":8}},
    {"id":3,"type":"timeseries","title":"Ready nodes","description":"The share of each member cluster's nodes that are ready.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"percentunit","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (member_cluster, cluster_name) (cluster_ready_node_number{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"}) / max by (member_cluster, cluster_name) (cluster_node_number{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"})","legendFormat":"__auto"}],"gridPos":{"x":8,"y":1,"w":8,"h":8}},
    {"id":4,"type":"timeseries","title":"Allocated CPU","description":"The share of each member cluster's allocatable CPU that its pods request.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"percentunit","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (member_cluster, cluster_name) (cluster_cpu_allocated_number{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"}) / max by (member_cluster, cluster_name) (cluster_cpu_allocatable_number{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"})","legendFormat":"__auto"}],"gridPos":{"x":16,"y":1,"w":8,"h":8}},
    {"id":5,"type":"row","title":"Propagation","collapsed":false,"gridPos":{"x":0,"y":9,"w":24,"h":1},"panels":[]},
    {"id":6,"type":"timeseries","title":"Policies applied","description":"Attempts per second to apply a propagation policy to a resource template, by result.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"ops","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (result) (rate(policy_apply_attempts_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"}[$__rate_interval]))","legendFormat":"{{result}}"}],"gridPos":{"x":0,"y":10,"w":8,"h":8}},
    {"id":7,"type":"timeseries","title":"From binding to Work","description":"The time within which 95% of bindings are turned into Work objects, by result.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"histogram_quantile(0.95, sum by (le, result) (rate(binding_sync_work_duration_seconds_bucket{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"}[$__rate_interval])))","legendFormat":"{{result}}"}],"gridPos":{"x":8,"y":10,"w":8,"h":8}},
    {"id":8,"type":"timeseries","title":"From Work to cluster","description":"The time within which 95% of Work objects are applied to their member cluster, by result.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"histogram_quantile(0.95, sum by (le, result) (rate(work_sync_workload_duration_seconds_bucket{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"}[$__rate_interval])))","legendFormat":"{{result}}"}],"gridPos":{"x":16,"y":10,"w":8,"h":8}},
    {"id":9,"type":"row","title":"Reconciles","collapsed":false,"gridPos":{"x":0,"y":18,"w":24,"h":1},"panels":[]},
    {"id":10,"type":"timeseries","title":"Reconciles","description":"Reconciles per second, whatever their result.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"ops","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (controller) (rate(controller_runtime_reconcile_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"}[$__rate_interval]))","legendFormat":"{{controller}}"}],"gridPos":{"x":0,"y":19,"w":12,"h":8}},
    {"id":11,"type":"timeseries","title":"Reconcile errors","description":"Reconciles per second that return an error. A requeue is no error.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"ops","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (controller) (rate(controller_runtime_reconcile_errors_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"}[$__rate_interval]))","legendFormat":"{{controller}}"}],"gridPos":{"x":12,"y":19,"w":12,"h":8}},
    {"id":12,"type":"timeseries","title":"Reconcile latency","description":"The time within which 95% of reconciles end. The highest bucket is 60 seconds.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"histogram_quantile(0.95, sum by (le, controller) (rate(controller_runtime_reconcile_time_seconds_bucket{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"}[$__rate_interval])))","legendFormat":"{{controller}}"}],"gridPos":{"x":0,"y":27,"w":12,"h":8}},
    {"id":13,"type":"timeseries","title":"Busy workers","description":"The share of workers that are reconciling, in the busiest pod. At 100%, new work has to wait.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"percentunit","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (controller) (controller_runtime_active_workers{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"} / controller_runtime_max_concurrent_reconciles{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"})","legendFormat":"{{controller}}"}],"gridPos":{"x":12,"y":27,"w":12,"h":8}},
    {"id":14,"type":"row","title":"Work queues","collapsed":false,"gridPos":{"x":0,"y":35,"w":24,"h":1},"panels":[]},
    {"id":15,"type":"timeseries","title":"Queue depth","description":"The items that wait for a worker.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (name) (workqueue_depth{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"})","legendFormat":"{{name}}"}],"gridPos":{"x":0,"y":36,"w":12,"h":8}},
    {"id":16,"type":"timeseries","title":"Time in the queue","description":"The time within which 95% of items reach a worker. The buckets are powers of ten, so read it as an order of magnitude.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"histogram_quantile(0.95, sum by (le, name) (rate(workqueue_queue_duration_seconds_bucket{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"}[$__rate_interval])))","legendFormat":"{{name}}"}],"gridPos":{"x":12,"y":36,"w":12,"h":8}},
    {"id":17,"type":"timeseries","title":"Retries","description":"Items per second that are queued again with a delay, after an error or on request.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"ops","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (name) (rate(workqueue_retries_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"}[$__rate_interval]))","legendFormat":"{{name}}"}],"gridPos":{"x":0,"y":44,"w":12,"h":8}},
    {"id":18,"type":"timeseries","title":"Longest running item","description":"How long the slowest worker has had its current item. A line that keeps rising is a stuck worker.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (name) (workqueue_longest_running_processor_seconds{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"})","legendFormat":"{{name}}"}],"gridPos":{"x":12,"y":44,"w":12,"h":8}},
    {"id":19,"type":"row","title":"API calls","collapsed":false,"gridPos":{"x":0,"y":52,"w":24,"h":1},"panels":[]},
    {"id":20,"type":"timeseries","title":"API calls by method","description":"Requests per second to Kubernetes API servers. Reads from the cache make none.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"reqps","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (method) (rate(rest_client_requests_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"}[$__rate_interval]))","legendFormat":"{{method}}"}],"gridPos":{"x":0,"y":53,"w":12,"h":8}},
    {"id":21,"type":"timeseries","title":"API calls by status","description":"The same requests by HTTP status. 404 and 409 are usual, and 403 is a missing right.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"reqps","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (code) (rate(rest_client_requests_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"}[$__rate_interval]))","legendFormat":"{{code}}"}],"gridPos":{"x":12,"y":53,"w":12,"h":8}},
    {"id":22,"type":"row","title":"Process","collapsed":false,"gridPos":{"x":0,"y":61,"w":24,"h":1},"panels":[]},
    {"id":23,"type":"timeseries","title":"CPU","description":"The cores that each pod uses.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (pod, instance) (rate(process_cpu_seconds_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"}[$__rate_interval]))","legendFormat":"{{pod}} {{instance}}"}],"gridPos":{"x":0,"y":62,"w":8,"h":8}},
    {"id":24,"type":"timeseries","title":"Memory","description":"The resident memory of each pod.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"bytes","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (pod, instance) (process_resident_memory_bytes{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"})","legendFormat":"{{pod}} {{instance}}"}],"gridPos":{"x":8,"y":62,"w":8,"h":8}},
    {"id":25,"type":"timeseries","title":"Goroutines","description":"The goroutines of each pod. A line that keeps rising is a leak.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (pod, instance) (go_goroutines{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-controller-manager-metrics\",namespace=\"karmada-system\"})","legendFormat":"{{pod}} {{instance}}"}],"gridPos":{"x":16,"y":62,"w":8,"h":8}}
    ]
    }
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
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
  name: karmada-scheduler-metrics-pod-controller-alerts
  namespace: karmada-system
spec:
  groups:
    - name: karmada-scheduler-metrics-pod-controller-alerts
      rules:
        - alert: ControllerReconcileErrors
          annotations:
            description: "{{ $value | humanizePercentage }} of the reconciles of controller {{ $labels.controller }} of job {{ $labels.job }} fail. Look for \"Reconciler error\" in the leader's log, which names the object and the cause."
            summary: A controller keeps failing to reconcile.
          expr: sum by (job, namespace, controller) (increase(controller_runtime_reconcile_errors_total{job="karmada-system/karmada-scheduler-metrics",namespace="karmada-system"}[20m])) / sum by (job, namespace, controller) (increase(controller_runtime_reconcile_total{job="karmada-system/karmada-scheduler-metrics",namespace="karmada-system"}[20m])) > 0.1 and sum by (job, namespace, controller) (increase(controller_runtime_reconcile_errors_total{job="karmada-system/karmada-scheduler-metrics",namespace="karmada-system"}[1h])) >= 3
          for: 25m
          labels:
            severity: warning
        - alert: ControllerWorkerStuck
          annotations:
            description: A worker of queue {{ $labels.name }} in {{ or $labels.pod $labels.instance }} of job {{ $labels.job }} has had one item for {{ $value | humanizeDuration }}. Look in that pod's log, or in a dump of its goroutines, for a call that never returns. Restarting the pod frees the worker.
            summary: A worker of a controller is stuck on one item.
          expr: max by (job, namespace, instance, pod, name) (workqueue_longest_running_processor_seconds{job="karmada-system/karmada-scheduler-metrics",namespace="karmada-system"}) > 300
          for: 5m
          labels:
            severity: warning
        - alert: ControllerQueueGrowing
          annotations:
            description: Queue {{ $labels.name }} in {{ or $labels.pod $labels.instance }} of job {{ $labels.job }} holds {{ $value }} items, and is not getting shorter. Look at the latency of its reconciles, at whether all its workers are busy, and in the log for client-side throttling.
            summary: A controller is not keeping up with its queue.
          expr: sum by (job, namespace, instance, pod, name) (workqueue_depth{job="karmada-system/karmada-scheduler-metrics",namespace="karmada-system"}) > 50 and sum by (job, namespace, instance, pod, name) (workqueue_depth{job="karmada-system/karmada-scheduler-metrics",namespace="karmada-system"}) >= sum by (job, namespace, instance, pod, name) (workqueue_depth{job="karmada-system/karmada-scheduler-metrics",namespace="karmada-system"} offset 10m) unless on (job, namespace, instance) max by (job, namespace, instance) (leader_election_master_status{job="karmada-system/karmada-scheduler-metrics",namespace="karmada-system"}) == 0
          for: 15m
          labels:
            severity: warning
        - alert: ControllerNoLeader
          annotations:
            description: No scraped replica of job {{ $labels.job }} holds its lease{{ with $labels.name }} {{ . }}{{ end }}, so nothing may be reconciled. Look at the holder of the Lease, and in the replicas' logs for errors of leader election, such as a missing right to update it.
            summary: No replica of a controller is the leader.
          expr: max by (job, namespace, name) (leader_election_master_status{job="karmada-system/karmada-scheduler-metrics",namespace="karmada-system"}) == 0
          for: 5m
          labels:
            severity: warning
        - alert: ControllerPanics
          annotations:
            description: '{{ with $labels.controller }}Controller {{ . }}{{ else }}A webhook{{ end }} of job {{ $labels.job }} has panicked in the last 20 minutes, which is a bug. Look for "panic" in the log, which has the stack trace.'
            summary: A controller has panicked.
          expr: round(sum by (job, namespace, controller) (increase(controller_runtime_reconcile_panics_total{job="karmada-system/karmada-scheduler-metrics",namespace="karmada-system"}[20m]))) > 0 or round(sum by (job, namespace, controller) (increase(controller_runtime_webhook_panics_total{job="karmada-system/karmada-scheduler-metrics",namespace="karmada-system"}[20m]))) > 0
          labels:
            severity: warning
        - alert: ControllerApiErrors
          annotations:
            description: "{{ $value | humanizePercentage }} of the calls of job {{ $labels.job }} to {{ $labels.host }} fail. Look at their status in rest_client_requests_total: 401 is a bad token, 403 a missing right, 429 throttling, and the rest a fault of the API server, a webhook or the network."
            summary: A controller's calls to the API server keep failing.
          expr: sum by (job, namespace, host) (increase(rest_client_requests_total{job="karmada-system/karmada-scheduler-metrics",namespace="karmada-system",code=~"401|403|429|5..|<error>"}[10m])) / sum by (job, namespace, host) (increase(rest_client_requests_total{job="karmada-system/karmada-scheduler-metrics",namespace="karmada-system"}[10m])) > 0.05 and sum by (job, namespace, host) (increase(rest_client_requests_total{job="karmada-system/karmada-scheduler-metrics",namespace="karmada-system",code=~"401|403|429|5..|<error>"}[1h])) >= 3
          for: 15m
          labels:
            severity: warning
---
apiVersion: grafana.integreatly.org/v1beta1
kind: GrafanaDashboard
metadata:
  name: karmada-system.karmada-scheduler-metrics-pod-dashboard
  namespace: monitoring
spec:
  folder: Karmada
  instanceSelector:
    matchLabels:
      dashboards: grafana
  json: |
    {
    "uid":"scrape-09cfa705b86a83e5",
    "title":"karmada-system / karmada-scheduler-metrics-pod",
    "tags":["cdk8s-scrape"],
    "editable":false,
    "schemaVersion":39,
    "graphTooltip":1,
    "refresh":"1m",
    "time":{"from":"now-3h","to":"now"},
    "templating":{"list":[{"type":"datasource","name":"datasource","label":"Data source","query":"prometheus","refresh":1},{"type":"query","name":"job","label":"Job","datasource":{"type":"prometheus","uid":"$datasource"},"query":"label_values(go_goroutines{job=\"karmada-system/karmada-scheduler-metrics\",namespace=\"karmada-system\"}, job)","refresh":2,"multi":true,"includeAll":true,"allValue":".+","current":{"text":"All","value":"$__all"}},{"type":"query","name":"instance","label":"Instance","datasource":{"type":"prometheus","uid":"$datasource"},"query":"label_values(go_goroutines{job=~\"$job\",job=\"karmada-system/karmada-scheduler-metrics\",namespace=\"karmada-system\"}, instance)","refresh":2,"multi":true,"includeAll":true,"allValue":".+","current":{"text":"All","value":"$__all"}}]},
    "panels":[
    {"id":1,"type":"row","title":"Scheduling","collapsed":false,"gridPos":{"x":0,"y":0,"w":24,"h":1},"panels":[]},
    {"id":2,"type":"timeseries","title":"Scheduling attempts","description":"Attempts per second to choose the clusters of a binding, by result.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"ops","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (schedule_type, result) (rate(karmada_scheduler_schedule_attempts_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-scheduler-metrics\",namespace=\"karmada-system\"}[$__rate_interval]))","legendFormat":"{{schedule_type}} {{result}}"}],"gridPos":{"x":0,"y":1,"w":12,"h":8}},
    {"id":3,"type":"timeseries","title":"Scheduling latency","description":"The time within which 95% of those attempts end, by result.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"histogram_quantile(0.95, sum by (le, result) (rate(karmada_scheduler_e2e_scheduling_duration_seconds_bucket{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-scheduler-metrics\",namespace=\"karmada-system\"}[$__rate_interval])))","legendFormat":"{{result}}"}],"gridPos":{"x":12,"y":1,"w":12,"h":8}},
    {"id":4,"type":"row","title":"Work queues","collapsed":false,"gridPos":{"x":0,"y":9,"w":24,"h":1},"panels":[]},
    {"id":5,"type":"timeseries","title":"Queue depth","description":"The items that wait for a worker.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (name) (workqueue_depth{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-scheduler-metrics\",namespace=\"karmada-system\"})","legendFormat":"{{name}}"}],"gridPos":{"x":0,"y":10,"w":12,"h":8}},
    {"id":6,"type":"timeseries","title":"Time in the queue","description":"The time within which 95% of items reach a worker. The buckets are powers of ten, so read it as an order of magnitude.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"histogram_quantile(0.95, sum by (le, name) (rate(workqueue_queue_duration_seconds_bucket{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-scheduler-metrics\",namespace=\"karmada-system\"}[$__rate_interval])))","legendFormat":"{{name}}"}],"gridPos":{"x":12,"y":10,"w":12,"h":8}},
    {"id":7,"type":"timeseries","title":"Retries","description":"Items per second that are queued again with a delay, after an error or on request.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"ops","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (name) (rate(workqueue_retries_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-scheduler-metrics\",namespace=\"karmada-system\"}[$__rate_interval]))","legendFormat":"{{name}}"}],"gridPos":{"x":0,"y":18,"w":12,"h":8}},
    {"id":8,"type":"timeseries","title":"Longest running item","description":"How long the slowest worker has had its current item. A line that keeps rising is a stuck worker.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (name) (workqueue_longest_running_processor_seconds{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-scheduler-metrics\",namespace=\"karmada-system\"})","legendFormat":"{{name}}"}],"gridPos":{"x":12,"y":18,"w":12,"h":8}},
    {"id":9,"type":"row","title":"API calls","collapsed":false,"gridPos":{"x":0,"y":26,"w":24,"h":1},"panels":[]},
    {"id":10,"type":"timeseries","title":"API calls by method","description":"Requests per second to Kubernetes API servers. Reads from the cache make none.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"reqps","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (method) (rate(rest_client_requests_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-scheduler-metrics\",namespace=\"karmada-system\"}[$__rate_interval]))","legendFormat":"{{method}}"}],"gridPos":{"x":0,"y":27,"w":12,"h":8}},
    {"id":11,"type":"timeseries","title":"API calls by status","description":"The same requests by HTTP status. 404 and 409 are usual, and 403 is a missing right.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"reqps","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (code) (rate(rest_client_requests_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-scheduler-metrics\",namespace=\"karmada-system\"}[$__rate_interval]))","legendFormat":"{{code}}"}],"gridPos":{"x":12,"y":27,"w":12,"h":8}},
    {"id":12,"type":"row","title":"Process","collapsed":false,"gridPos":{"x":0,"y":35,"w":24,"h":1},"panels":[]},
    {"id":13,"type":"timeseries","title":"CPU","description":"The cores that each pod uses.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (pod, instance) (rate(process_cpu_seconds_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-scheduler-metrics\",namespace=\"karmada-system\"}[$__rate_interval]))","legendFormat":"{{pod}} {{instance}}"}],"gridPos":{"x":0,"y":36,"w":8,"h":8}},
    {"id":14,"type":"timeseries","title":"Memory","description":"The resident memory of each pod.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"bytes","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (pod, instance) (process_resident_memory_bytes{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-scheduler-metrics\",namespace=\"karmada-system\"})","legendFormat":"{{pod}} {{instance}}"}],"gridPos":{"x":8,"y":36,"w":8,"h":8}},
    {"id":15,"type":"timeseries","title":"Goroutines","description":"The goroutines of each pod. A line that keeps rising is a leak.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (pod, instance) (go_goroutines{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-scheduler-metrics\",namespace=\"karmada-system\"})","legendFormat":"{{pod}} {{instance}}"}],"gridPos":{"x":16,"y":36,"w":8,"h":8}}
    ]
    }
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
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
  name: karmada-agent-metrics-pod-controller-alerts
  namespace: karmada-system
spec:
  groups:
    - name: karmada-agent-metrics-pod-controller-alerts
      rules:
        - alert: ControllerReconcileErrors
          annotations:
            description: "{{ $value | humanizePercentage }} of the reconciles of controller {{ $labels.controller }} of job {{ $labels.job }} fail. Look for \"Reconciler error\" in the leader's log, which names the object and the cause."
            summary: A controller keeps failing to reconcile.
          expr: sum by (job, namespace, controller) (increase(controller_runtime_reconcile_errors_total{job="karmada-system/karmada-agent-metrics",namespace="karmada-system"}[20m])) / sum by (job, namespace, controller) (increase(controller_runtime_reconcile_total{job="karmada-system/karmada-agent-metrics",namespace="karmada-system"}[20m])) > 0.1 and sum by (job, namespace, controller) (increase(controller_runtime_reconcile_errors_total{job="karmada-system/karmada-agent-metrics",namespace="karmada-system"}[1h])) >= 3
          for: 25m
          labels:
            severity: warning
        - alert: ControllerWorkerStuck
          annotations:
            description: A worker of queue {{ $labels.name }} in {{ or $labels.pod $labels.instance }} of job {{ $labels.job }} has had one item for {{ $value | humanizeDuration }}. Look in that pod's log, or in a dump of its goroutines, for a call that never returns. Restarting the pod frees the worker.
            summary: A worker of a controller is stuck on one item.
          expr: max by (job, namespace, instance, pod, name) (workqueue_longest_running_processor_seconds{job="karmada-system/karmada-agent-metrics",namespace="karmada-system"}) > 300
          for: 5m
          labels:
            severity: warning
        - alert: ControllerQueueGrowing
          annotations:
            description: Queue {{ $labels.name }} in {{ or $labels.pod $labels.instance }} of job {{ $labels.job }} holds {{ $value }} items, and is not getting shorter. Look at the latency of its reconciles, at whether all its workers are busy, and in the log for client-side throttling.
            summary: A controller is not keeping up with its queue.
          expr: sum by (job, namespace, instance, pod, name) (workqueue_depth{job="karmada-system/karmada-agent-metrics",namespace="karmada-system"}) > 50 and sum by (job, namespace, instance, pod, name) (workqueue_depth{job="karmada-system/karmada-agent-metrics",namespace="karmada-system"}) >= sum by (job, namespace, instance, pod, name) (workqueue_depth{job="karmada-system/karmada-agent-metrics",namespace="karmada-system"} offset 10m) unless on (job, namespace, instance) max by (job, namespace, instance) (leader_election_master_status{job="karmada-system/karmada-agent-metrics",namespace="karmada-system"}) == 0
          for: 15m
          labels:
            severity: warning
        - alert: ControllerNoLeader
          annotations:
            description: No scraped replica of job {{ $labels.job }} holds its lease{{ with $labels.name }} {{ . }}{{ end }}, so nothing may be reconciled. Look at the holder of the Lease, and in the replicas' logs for errors of leader election, such as a missing right to update it.
            summary: No replica of a controller is the leader.
          expr: max by (job, namespace, name) (leader_election_master_status{job="karmada-system/karmada-agent-metrics",namespace="karmada-system"}) == 0
          for: 5m
          labels:
            severity: warning
        - alert: ControllerPanics
          annotations:
            description: '{{ with $labels.controller }}Controller {{ . }}{{ else }}A webhook{{ end }} of job {{ $labels.job }} has panicked in the last 20 minutes, which is a bug. Look for "panic" in the log, which has the stack trace.'
            summary: A controller has panicked.
          expr: round(sum by (job, namespace, controller) (increase(controller_runtime_reconcile_panics_total{job="karmada-system/karmada-agent-metrics",namespace="karmada-system"}[20m]))) > 0 or round(sum by (job, namespace, controller) (increase(controller_runtime_webhook_panics_total{job="karmada-system/karmada-agent-metrics",namespace="karmada-system"}[20m]))) > 0
          labels:
            severity: warning
        - alert: ControllerApiErrors
          annotations:
            description: "{{ $value | humanizePercentage }} of the calls of job {{ $labels.job }} to {{ $labels.host }} fail. Look at their status in rest_client_requests_total: 401 is a bad token, 403 a missing right, 429 throttling, and the rest a fault of the API server, a webhook or the network."
            summary: A controller's calls to the API server keep failing.
          expr: sum by (job, namespace, host) (increase(rest_client_requests_total{job="karmada-system/karmada-agent-metrics",namespace="karmada-system",code=~"401|403|429|5..|<error>"}[10m])) / sum by (job, namespace, host) (increase(rest_client_requests_total{job="karmada-system/karmada-agent-metrics",namespace="karmada-system"}[10m])) > 0.05 and sum by (job, namespace, host) (increase(rest_client_requests_total{job="karmada-system/karmada-agent-metrics",namespace="karmada-system",code=~"401|403|429|5..|<error>"}[1h])) >= 3
          for: 15m
          labels:
            severity: warning
---
apiVersion: grafana.integreatly.org/v1beta1
kind: GrafanaDashboard
metadata:
  name: karmada-system.karmada-agent-metrics-pod-dashboard
  namespace: monitoring
spec:
  folder: Karmada
  instanceSelector:
    matchLabels:
      dashboards: grafana
  json: |
    {
    "uid":"scrape-a5d68415ebcb62ca",
    "title":"karmada-system / karmada-agent-metrics-pod",
    "tags":["cdk8s-scrape"],
    "editable":false,
    "schemaVersion":39,
    "graphTooltip":1,
    "refresh":"1m",
    "time":{"from":"now-3h","to":"now"},
    "templating":{"list":[{"type":"datasource","name":"datasource","label":"Data source","query":"prometheus","refresh":1},{"type":"query","name":"job","label":"Job","datasource":{"type":"prometheus","uid":"$datasource"},"query":"label_values(go_goroutines{job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"}, job)","refresh":2,"multi":true,"includeAll":true,"allValue":".+","current":{"text":"All","value":"$__all"}},{"type":"query","name":"instance","label":"Instance","datasource":{"type":"prometheus","uid":"$datasource"},"query":"label_values(go_goroutines{job=~\"$job\",job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"}, instance)","refresh":2,"multi":true,"includeAll":true,"allValue":".+","current":{"text":"All","value":"$__all"}}]},
    "panels":[
    {"id":1,"type":"row","title":"Member clusters","collapsed":false,"gridPos":{"x":0,"y":0,"w":24,"h":1},"panels":[]},
    {"id":2,"type":"timeseries","title":"Ready clusters","description":"It is 1 for each member cluster that is ready, and 0 for one that is not.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (member_cluster, cluster_name) (cluster_ready_state{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"})","legendFormat":"__auto"}],"gridPos":{"x":0,"y":1,"w":8,"h":8}},
    {"id":3,"type":"timeseries","title":"Ready nodes","description":"The share of each member cluster's nodes that are ready.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"percentunit","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (member_cluster, cluster_name) (cluster_ready_node_number{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"}) / max by (member_cluster, cluster_name) (cluster_node_number{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"})","legendFormat":"__auto"}],"gridPos":{"x":8,"y":1,"w":8,"h":8}},
    {"id":4,"type":"timeseries","title":"Allocated CPU","description":"The share of each member cluster's allocatable CPU that its pods request.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"percentunit","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (member_cluster, cluster_name) (cluster_cpu_allocated_number{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"}) / max by (member_cluster, cluster_name) (cluster_cpu_allocatable_number{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"})","legendFormat":"__auto"}],"gridPos":{"x":16,"y":1,"w":8,"h":8}},
    {"id":5,"type":"row","title":"Propagation","collapsed":false,"gridPos":{"x":0,"y":9,"w":24,"h":1},"panels":[]},
    {"id":6,"type":"timeseries","title":"From Work to cluster","description":"The time within which 95% of Work objects are applied to their member cluster, by result.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"histogram_quantile(0.95, sum by (le, result) (rate(work_sync_workload_duration_seconds_bucket{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"}[$__rate_interval])))","legendFormat":"{{result}}"}],"gridPos":{"x":0,"y":10,"w":24,"h":8}},
    {"id":7,"type":"row","title":"Reconciles","collapsed":false,"gridPos":{"x":0,"y":18,"w":24,"h":1},"panels":[]},
    {"id":8,"type":"timeseries","title":"Reconciles","description":"Reconciles per second, whatever their result.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"ops","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (controller) (rate(controller_runtime_reconcile_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"}[$__rate_interval]))","legendFormat":"{{controller}}"}],"gridPos":{"x":0,"y":19,"w":12,"h":8}},
    {"id":9,"type":"timeseries","title":"Reconcile errors","description":"Reconciles per second that return an error. A requeue is no error.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"ops","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (controller) (rate(controller_runtime_reconcile_errors_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"}[$__rate_interval]))","legendFormat":"{{controller}}"}],"gridPos":{"x":12,"y":19,"w":12,"h":8}},
    {"id":10,"type":"timeseries","title":"Reconcile latency","description":"The time within which 95% of reconciles end. The highest bucket is 60 seconds.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"histogram_quantile(0.95, sum by (le, controller) (rate(controller_runtime_reconcile_time_seconds_bucket{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"}[$__rate_interval])))","legendFormat":"{{controller}}"}],"gridPos":{"x":0,"y":27,"w":12,"h":8}},
    {"id":11,"type":"timeseries","title":"Busy workers","description":"The share of workers that are reconciling, in the busiest pod. At 100%, new work has to wait.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"percentunit","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (controller) (controller_runtime_active_workers{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"} / controller_runtime_max_concurrent_reconciles{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"})","legendFormat":"{{controller}}"}],"gridPos":{"x":12,"y":27,"w":12,"h":8}},
    {"id":12,"type":"row","title":"Work queues","collapsed":false,"gridPos":{"x":0,"y":35,"w":24,"h":1},"panels":[]},
    {"id":13,"type":"timeseries","title":"Queue depth","description":"The items that wait for a worker.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (name) (workqueue_depth{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"})","legendFormat":"{{name}}"}],"gridPos":{"x":0,"y":36,"w":12,"h":8}},
    {"id":14,"type":"timeseries","title":"Time in the queue","description":"The time within which 95% of items reach a worker. The buckets are powers of ten, so read it as an order of magnitude.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"histogram_quantile(0.95, sum by (le, name) (rate(workqueue_queue_duration_seconds_bucket{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"}[$__rate_interval])))","legendFormat":"{{name}}"}],"gridPos":{"x":12,"y":36,"w":12,"h":8}},
    {"id":15,"type":"timeseries","title":"Retries","description":"Items per second that are queued again with a delay, after an error or on request.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"ops","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (name) (rate(workqueue_retries_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"}[$__rate_interval]))","legendFormat":"{{name}}"}],"gridPos":{"x":0,"y":44,"w":12,"h":8}},
    {"id":16,"type":"timeseries","title":"Longest running item","description":"How long the slowest worker has had its current item. A line that keeps rising is a stuck worker.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (name) (workqueue_longest_running_processor_seconds{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"})","legendFormat":"{{name}}"}],"gridPos":{"x":12,"y":44,"w":12,"h":8}},
    {"id":17,"type":"row","title":"API calls","collapsed":false,"gridPos":{"x":0,"y":52,"w":24,"h":1},"panels":[]},
    {"id":18,"type":"timeseries","title":"API calls by method","description":"Requests per second to Kubernetes API servers. Reads from the cache make none.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"reqps","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (method) (rate(rest_client_requests_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"}[$__rate_interval]))","legendFormat":"{{method}}"}],"gridPos":{"x":0,"y":53,"w":12,"h":8}},
    {"id":19,"type":"timeseries","title":"API calls by status","description":"The same requests by HTTP status. 404 and 409 are usual, and 403 is a missing right.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"reqps","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (code) (rate(rest_client_requests_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"}[$__rate_interval]))","legendFormat":"{{code}}"}],"gridPos":{"x":12,"y":53,"w":12,"h":8}},
    {"id":20,"type":"row","title":"Process","collapsed":false,"gridPos":{"x":0,"y":61,"w":24,"h":1},"panels":[]},
    {"id":21,"type":"timeseries","title":"CPU","description":"The cores that each pod uses.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (pod, instance) (rate(process_cpu_seconds_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"}[$__rate_interval]))","legendFormat":"{{pod}} {{instance}}"}],"gridPos":{"x":0,"y":62,"w":8,"h":8}},
    {"id":22,"type":"timeseries","title":"Memory","description":"The resident memory of each pod.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"bytes","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (pod, instance) (process_resident_memory_bytes{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"})","legendFormat":"{{pod}} {{instance}}"}],"gridPos":{"x":8,"y":62,"w":8,"h":8}},
    {"id":23,"type":"timeseries","title":"Goroutines","description":"The goroutines of each pod. A line that keeps rising is a leak.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (pod, instance) (go_goroutines{job=~\"$job\",instance=~\"$instance\",job=\"karmada-system/karmada-agent-metrics\",namespace=\"karmada-system\"})","legendFormat":"{{pod}} {{instance}}"}],"gridPos":{"x":16,"y":62,"w":8,"h":8}}
    ]
    }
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
    cdk8s-scrape/accept-unknown: an admin creates the token's Secret, and Karmada's own API server reviews the token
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
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  annotations:
    cdk8s-scrape/collectors: '[{"preset":"kube-prometheus"}]'
  name: karmada-search-controller-alerts
  namespace: karmada-system
spec:
  groups:
    - name: karmada-search-controller-alerts
      rules:
        - alert: ControllerReconcileErrors
          annotations:
            description: "{{ $value | humanizePercentage }} of the reconciles of controller {{ $labels.controller }} of job {{ $labels.job }} fail. Look for \"Reconciler error\" in the leader's log, which names the object and the cause."
            summary: A controller keeps failing to reconcile.
          expr: sum by (job, namespace, controller) (increase(controller_runtime_reconcile_errors_total{job="karmada-search",namespace="karmada-system",scrape_tenant=""}[20m])) / sum by (job, namespace, controller) (increase(controller_runtime_reconcile_total{job="karmada-search",namespace="karmada-system",scrape_tenant=""}[20m])) > 0.1 and sum by (job, namespace, controller) (increase(controller_runtime_reconcile_errors_total{job="karmada-search",namespace="karmada-system",scrape_tenant=""}[1h])) >= 3
          for: 25m
          labels:
            severity: warning
        - alert: ControllerWorkerStuck
          annotations:
            description: A worker of queue {{ $labels.name }} in {{ or $labels.pod $labels.instance }} of job {{ $labels.job }} has had one item for {{ $value | humanizeDuration }}. Look in that pod's log, or in a dump of its goroutines, for a call that never returns. Restarting the pod frees the worker.
            summary: A worker of a controller is stuck on one item.
          expr: max by (job, namespace, instance, pod, name) (workqueue_longest_running_processor_seconds{job="karmada-search",namespace="karmada-system",scrape_tenant=""}) > 300
          for: 5m
          labels:
            severity: warning
        - alert: ControllerQueueGrowing
          annotations:
            description: Queue {{ $labels.name }} in {{ or $labels.pod $labels.instance }} of job {{ $labels.job }} holds {{ $value }} items, and is not getting shorter. Look at the latency of its reconciles, at whether all its workers are busy, and in the log for client-side throttling.
            summary: A controller is not keeping up with its queue.
          expr: sum by (job, namespace, instance, pod, name) (workqueue_depth{job="karmada-search",namespace="karmada-system",scrape_tenant=""}) > 50 and sum by (job, namespace, instance, pod, name) (workqueue_depth{job="karmada-search",namespace="karmada-system",scrape_tenant=""}) >= sum by (job, namespace, instance, pod, name) (workqueue_depth{job="karmada-search",namespace="karmada-system",scrape_tenant=""} offset 10m) unless on (job, namespace, instance) max by (job, namespace, instance) (leader_election_master_status{job="karmada-search",namespace="karmada-system",scrape_tenant=""}) == 0
          for: 15m
          labels:
            severity: warning
        - alert: ControllerNoLeader
          annotations:
            description: No scraped replica of job {{ $labels.job }} holds its lease{{ with $labels.name }} {{ . }}{{ end }}, so nothing may be reconciled. Look at the holder of the Lease, and in the replicas' logs for errors of leader election, such as a missing right to update it.
            summary: No replica of a controller is the leader.
          expr: max by (job, namespace, name) (leader_election_master_status{job="karmada-search",namespace="karmada-system",scrape_tenant=""}) == 0
          for: 5m
          labels:
            severity: warning
        - alert: ControllerPanics
          annotations:
            description: '{{ with $labels.controller }}Controller {{ . }}{{ else }}A webhook{{ end }} of job {{ $labels.job }} has panicked in the last 20 minutes, which is a bug. Look for "panic" in the log, which has the stack trace.'
            summary: A controller has panicked.
          expr: round(sum by (job, namespace, controller) (increase(controller_runtime_reconcile_panics_total{job="karmada-search",namespace="karmada-system",scrape_tenant=""}[20m]))) > 0 or round(sum by (job, namespace, controller) (increase(controller_runtime_webhook_panics_total{job="karmada-search",namespace="karmada-system",scrape_tenant=""}[20m]))) > 0
          labels:
            severity: warning
        - alert: ControllerApiErrors
          annotations:
            description: "{{ $value | humanizePercentage }} of the calls of job {{ $labels.job }} to {{ $labels.host }} fail. Look at their status in rest_client_requests_total: 401 is a bad token, 403 a missing right, 429 throttling, and the rest a fault of the API server, a webhook or the network."
            summary: A controller's calls to the API server keep failing.
          expr: sum by (job, namespace, host) (increase(rest_client_requests_total{job="karmada-search",namespace="karmada-system",scrape_tenant="",code=~"401|403|429|5..|<error>"}[10m])) / sum by (job, namespace, host) (increase(rest_client_requests_total{job="karmada-search",namespace="karmada-system",scrape_tenant=""}[10m])) > 0.05 and sum by (job, namespace, host) (increase(rest_client_requests_total{job="karmada-search",namespace="karmada-system",scrape_tenant="",code=~"401|403|429|5..|<error>"}[1h])) >= 3
          for: 15m
          labels:
            severity: warning
---
apiVersion: grafana.integreatly.org/v1beta1
kind: GrafanaDashboard
metadata:
  name: karmada-system.karmada-search-dashboard
  namespace: monitoring
spec:
  folder: Karmada
  instanceSelector:
    matchLabels:
      dashboards: grafana
  json: |
    {
    "uid":"scrape-2956620a4b0bf026",
    "title":"karmada-system / karmada-search",
    "tags":["cdk8s-scrape"],
    "editable":false,
    "schemaVersion":39,
    "graphTooltip":1,
    "refresh":"1m",
    "time":{"from":"now-3h","to":"now"},
    "templating":{"list":[{"type":"datasource","name":"datasource","label":"Data source","query":"prometheus","refresh":1},{"type":"query","name":"job","label":"Job","datasource":{"type":"prometheus","uid":"$datasource"},"query":"label_values(go_goroutines{job=\"karmada-search\",namespace=\"karmada-system\",scrape_tenant=\"\"}, job)","refresh":2,"multi":true,"includeAll":true,"allValue":".+","current":{"text":"All","value":"$__all"}},{"type":"query","name":"instance","label":"Instance","datasource":{"type":"prometheus","uid":"$datasource"},"query":"label_values(go_goroutines{job=~\"$job\",job=\"karmada-search\",namespace=\"karmada-system\",scrape_tenant=\"\"}, instance)","refresh":2,"multi":true,"includeAll":true,"allValue":".+","current":{"text":"All","value":"$__all"}}]},
    "panels":[
    {"id":1,"type":"row","title":"Work queues","collapsed":false,"gridPos":{"x":0,"y":0,"w":24,"h":1},"panels":[]},
    {"id":2,"type":"timeseries","title":"Queue depth","description":"The items that wait for a worker.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (name) (workqueue_depth{job=~\"$job\",instance=~\"$instance\",job=\"karmada-search\",namespace=\"karmada-system\",scrape_tenant=\"\"})","legendFormat":"{{name}}"}],"gridPos":{"x":0,"y":1,"w":12,"h":8}},
    {"id":3,"type":"timeseries","title":"Time in the queue","description":"The time within which 95% of items reach a worker. The buckets are powers of ten, so read it as an order of magnitude.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"histogram_quantile(0.95, sum by (le, name) (rate(workqueue_queue_duration_seconds_bucket{job=~\"$job\",instance=~\"$instance\",job=\"karmada-search\",namespace=\"karmada-system\",scrape_tenant=\"\"}[$__rate_interval])))","legendFormat":"{{name}}"}],"gridPos":{"x":12,"y":1,"w":12,"h":8}},
    {"id":4,"type":"timeseries","title":"Retries","description":"Items per second that are queued again with a delay, after an error or on request.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"ops","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (name) (rate(workqueue_retries_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-search\",namespace=\"karmada-system\",scrape_tenant=\"\"}[$__rate_interval]))","legendFormat":"{{name}}"}],"gridPos":{"x":0,"y":9,"w":12,"h":8}},
    {"id":5,"type":"timeseries","title":"Longest running item","description":"How long the slowest worker has had its current item. A line that keeps rising is a stuck worker.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"s","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (name) (workqueue_longest_running_processor_seconds{job=~\"$job\",instance=~\"$instance\",job=\"karmada-search\",namespace=\"karmada-system\",scrape_tenant=\"\"})","legendFormat":"{{name}}"}],"gridPos":{"x":12,"y":9,"w":12,"h":8}},
    {"id":6,"type":"row","title":"API calls","collapsed":false,"gridPos":{"x":0,"y":17,"w":24,"h":1},"panels":[]},
    {"id":7,"type":"timeseries","title":"API calls by method","description":"Requests per second to Kubernetes API servers. Reads from the cache make none.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"reqps","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (method) (rate(rest_client_requests_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-search\",namespace=\"karmada-system\",scrape_tenant=\"\"}[$__rate_interval]))","legendFormat":"{{method}}"}],"gridPos":{"x":0,"y":18,"w":12,"h":8}},
    {"id":8,"type":"timeseries","title":"API calls by status","description":"The same requests by HTTP status. 404 and 409 are usual, and 403 is a missing right.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"reqps","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (code) (rate(rest_client_requests_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-search\",namespace=\"karmada-system\",scrape_tenant=\"\"}[$__rate_interval]))","legendFormat":"{{code}}"}],"gridPos":{"x":12,"y":18,"w":12,"h":8}},
    {"id":9,"type":"row","title":"Process","collapsed":false,"gridPos":{"x":0,"y":26,"w":24,"h":1},"panels":[]},
    {"id":10,"type":"timeseries","title":"CPU","description":"The cores that each pod uses.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"sum by (pod, instance) (rate(process_cpu_seconds_total{job=~\"$job\",instance=~\"$instance\",job=\"karmada-search\",namespace=\"karmada-system\",scrape_tenant=\"\"}[$__rate_interval]))","legendFormat":"{{pod}} {{instance}}"}],"gridPos":{"x":0,"y":27,"w":8,"h":8}},
    {"id":11,"type":"timeseries","title":"Memory","description":"The resident memory of each pod.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"bytes","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (pod, instance) (process_resident_memory_bytes{job=~\"$job\",instance=~\"$instance\",job=\"karmada-search\",namespace=\"karmada-system\",scrape_tenant=\"\"})","legendFormat":"{{pod}} {{instance}}"}],"gridPos":{"x":8,"y":27,"w":8,"h":8}},
    {"id":12,"type":"timeseries","title":"Goroutines","description":"The goroutines of each pod. A line that keeps rising is a leak.","datasource":{"type":"prometheus","uid":"$datasource"},"fieldConfig":{"defaults":{"unit":"short","min":0},"overrides":[]},"targets":[{"refId":"A","expr":"max by (pod, instance) (go_goroutines{job=~\"$job\",instance=~\"$instance\",job=\"karmada-search\",namespace=\"karmada-system\",scrape_tenant=\"\"})","legendFormat":"{{pod}} {{instance}}"}],"gridPos":{"x":16,"y":27,"w":8,"h":8}}
    ]
    }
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
    cdk8s-scrape/accept-unknown: an admin creates the token's Secret, and Karmada's own API server reviews the token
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

export { type CheckOptions, checkManifests } from './check/check-manifests';
export {
  FailOn,
  type Finding,
  type Health,
  type Hop,
  type HopStatus,
  type NotFollowed,
  type Observation,
  type Patch,
  type PatchOperation,
  type Report,
  type ScrapeResult,
  type Severity,
  type TargetResult,
  type UnknownHop,
  type Verdict,
} from './check/results/report';
export type { AlloyOptions } from './collectors/stacks/alloy';
export type { AzureManagedOptions } from './collectors/stacks/azure-managed';
export { Collector } from './collectors/stacks/collector';
export type { CustomCollectorOptions } from './collectors/stacks/custom';
export type { GoogleManagedOptions } from './collectors/stacks/google-managed';
export type { KubePrometheusOptions } from './collectors/stacks/kube-prometheus';
export type { KubePrometheusStackOptions } from './collectors/stacks/kube-prometheus-stack';
export type { OpenTelemetryOptions } from './collectors/stacks/open-telemetry';
export type { PrometheusChartOptions } from './collectors/stacks/prometheus-chart';
export type { VictoriaMetricsOptions } from './collectors/stacks/victoria-metrics';
export {
  MetricsNetworkPolicy,
  type MetricsNetworkPolicyProps,
  OtherPorts,
} from './constructs/access/metrics-network-policy';
export {
  type DedicatedTokenOptions,
  MetricsReaderRBAC,
  type MetricsReaderRBACProps,
} from './constructs/access/metrics-reader-rbac';
export {
  type AppCredentialsOptions,
  type BasicAuthOptions,
  type ClientCertificateOptions,
  type OAuth2Options,
  ScrapeCredentials,
} from './constructs/access/scrape-credentials';
export {
  type ControllerAlertOptions,
  ControllerAlerts,
  type ControllerAlertsProps,
} from './constructs/alerts/controller-alerts';
export {
  type MetricsRule,
  type MetricsRuleGroup,
  MetricsRules,
  type MetricsRulesProps,
} from './constructs/alerts/metrics-rules';
export type { AlertsOptions } from './constructs/alerts/rule-object';
export { ScrapeAlerts, type ScrapeAlertsProps } from './constructs/alerts/scrape-alerts';
export { ControllerDashboard, type ControllerDashboardProps } from './constructs/dashboards/controller-dashboard';
export type { DashboardOptions } from './constructs/dashboards/dashboard-object';
export { MetricsDashboard, type MetricsDashboardProps } from './constructs/dashboards/metrics-dashboard';
export { MetricsAuth, type MetricsOptions, type ServingOptions } from './constructs/endpoints/endpoint-options';
export {
  type CustomFlagsOptions,
  type KubeRbacProxyOptions,
  type KueueFlagsOptions,
  MetricsFlags,
  type NoFlagsOptions,
} from './constructs/endpoints/metrics-flags';
export {
  type CertManagerTlsOptions,
  type IssuerReference,
  MetricsCa,
  MetricsTls,
  type NamedObject,
  type SecretTlsOptions,
  type ServiceCaTlsOptions,
} from './constructs/endpoints/metrics-tls';
export { type ScrapeSelector, type SelectorExpression, SelectorOperator } from './constructs/endpoints/selection';
export type { IMetricsTarget, MetricsEndpoint } from './constructs/endpoints/served-endpoint';
export { MetricsProbe, type MetricsProbeProps } from './constructs/monitors/metrics-probe';
export {
  Monitor,
  PodMonitor,
  type PodMonitorProps,
  type ScrapeEndpointOptions,
  ServiceMonitor,
  type ServiceMonitorProps,
} from './constructs/monitors/monitor';
export { type PerEndpointOptions, RelabelAction, type Relabeling } from './constructs/monitors/per-endpoint-options';
export {
  type MonitorProps,
  type ScrapeOptions,
  ScrapeProtocol,
  SelectorMechanism,
  ServiceDiscoveryRole,
} from './constructs/monitors/scrape-options';
export { TenantMonitor, type TenantMonitorProps } from './constructs/monitors/tenant-monitor';
export { MetricsResource } from './constructs/objects/emit';
export type { ScrapeDefaultsOptions } from './constructs/props/defaults';
export { Grafana, type GrafanaOperatorOptions, type GrafanaSidecarOptions } from './constructs/props/grafana';
export { Scrape } from './constructs/scrape';
export { ScrapeDefaults } from './constructs/scrape-defaults';
export { type ScrapeProps, ScrapeVia } from './constructs/scrape-props';
export { MetricsCaBundle, type MetricsCaBundleProps } from './constructs/services/metrics-ca-bundle';
export { type ExtraServicePort, MetricsService, type MetricsServiceProps } from './constructs/services/metrics-service';
export type { AdoptServiceProps } from './constructs/services/service-adoption';
export type {
  IMetricsService,
  IMetricsServiceRef,
  LabelledServicesProps,
  MetricsServiceAttributes,
  MetricsServiceOptions,
} from './constructs/services/service-description';
export type { ToScrapeOptions } from './constructs/synthesis/assertion';
export { ScrapeCheck, type ScrapeCheckOptions } from './constructs/synthesis/scrape-check';
export type { HealthProbeOptions } from './constructs/workloads/controller-container';
export { ControllerDeployment, type ControllerDeploymentProps } from './constructs/workloads/controller-deployment';
export type { ScrapeAllOptions } from './constructs/workloads/metrics-survey';
export { MetricsTarget, type MetricsTargetAttributes } from './constructs/workloads/metrics-target';
export type { AdoptTargetProps } from './constructs/workloads/workload-adoption';
export type { WorkloadTargetProps } from './constructs/workloads/workload-reading';

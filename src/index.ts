export { type CheckOptions, checkManifests } from './check/check-manifests';
export {
  FailOn,
  type Finding,
  type Hop,
  type HopStatus,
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
export type { AdoptServiceProps } from './constructs/adoption/service-adoption';
export type { AdoptTargetProps } from './constructs/adoption/workload-adoption';
export { type MetricsRule, MetricsRules, type MetricsRulesProps } from './constructs/alerts/metrics-rules';
export { ScrapeAlerts, type ScrapeAlertsProps } from './constructs/alerts/scrape-alerts';
export type { IMetricsTarget, MetricsEndpoint } from './constructs/endpoints/metrics-endpoint';
export {
  type CustomFlagsOptions,
  type KubeRbacProxyOptions,
  type KueueFlagsOptions,
  MetricsFlags,
  type NoFlagsOptions,
} from './constructs/endpoints/metrics-flags';
export { MetricsAuth, type MetricsOptions } from './constructs/endpoints/metrics-options';
export type { ServingOptions, ServingPortOptions } from './constructs/endpoints/serving-options';
export type { MonitorEndpointOptions } from './constructs/monitors/further-endpoint';
export { Monitor, type MonitorProps } from './constructs/monitors/monitor';
export {
  type PerEndpointOptions,
  RelabelAction,
  type Relabeling,
} from './constructs/monitors/per-endpoint-options';
export { PodMonitor, type PodMonitorProps } from './constructs/monitors/pod-monitor';
export {
  type ScrapeOptions,
  ScrapeProtocol,
  SelectorMechanism,
  ServiceDiscoveryRole,
} from './constructs/monitors/scrape-options';
export { ServiceMonitor, type ServiceMonitorProps } from './constructs/monitors/service-monitor';
export { TenantMonitor, type TenantMonitorProps } from './constructs/monitors/tenant-monitor';
export type { ReaderOptions } from './constructs/monitors/token-access';
export {
  Scrape,
  type ScrapeEndpointOptions,
  type ScrapeProps,
  ScrapeVia,
} from './constructs/scrape';
export type { LabelledServicesProps } from './constructs/services/labelled-services';
export {
  type ExtraServicePort,
  MetricsService,
  type MetricsServiceAttributes,
  type MetricsServiceProps,
} from './constructs/services/metrics-service';
export type { IMetricsService, MetricsServiceOptions } from './constructs/services/service-interface';
export type { ToScrapeOptions } from './constructs/synthesis/assertion';
export { ScrapeCheck, type ScrapeCheckOptions } from './constructs/synthesis/scrape-check';
export { MetricsCaBundle, type MetricsCaBundleProps } from './constructs/tls/metrics-ca-bundle';
export {
  type CertManagerTlsOptions,
  type IssuerReference,
  MetricsCa,
  MetricsTls,
  type NamedObject,
  type SecretTlsOptions,
  type ServiceCaTlsOptions,
} from './constructs/tls/metrics-tls';
export type { HealthProbeOptions } from './constructs/workloads/controller-container';
export {
  ControllerDeployment,
  type ControllerDeploymentProps,
  type EndpointOptions,
} from './constructs/workloads/controller-deployment';
export { MetricsTarget, type MetricsTargetAttributes } from './constructs/workloads/metrics-target';
export type { WorkloadOptions, WorkloadTargetProps } from './constructs/workloads/workload-reading';

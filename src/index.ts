export { type CheckOptions, checkManifests } from './check/check-manifests';
export {
  FailOn,
  type Finding,
  type Hop,
  type HopStatus,
  type Report,
  type ScrapeResult,
  type Severity,
  type TargetResult,
  type UnknownHop,
  type Verdict,
} from './check/report/report';
export { Collector } from './collectors/collector';
export type { AlloyOptions } from './collectors/stacks/alloy';
export type { CustomCollectorOptions } from './collectors/stacks/custom';
export type { KubePrometheusOptions } from './collectors/stacks/kube-prometheus';
export type { KubePrometheusStackOptions } from './collectors/stacks/kube-prometheus-stack';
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
export { ScrapeCredentials } from './constructs/access/scrape-credentials';
export type { AdoptServiceProps } from './constructs/adoption/service-adoption';
export type { AdoptTargetProps } from './constructs/adoption/workload-adoption';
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
export { Monitor, type MonitorProps } from './constructs/monitors/monitor';
export { PodMonitor, type PodMonitorProps } from './constructs/monitors/pod-monitor';
export {
  RelabelAction,
  type Relabeling,
  type ScrapeOptions,
  ScrapeProtocol,
  SelectorMechanism,
  ServiceDiscoveryRole,
} from './constructs/monitors/scrape-options';
export { ServiceMonitor, type ServiceMonitorProps } from './constructs/monitors/service-monitor';
export { TenantMonitor, type TenantMonitorProps } from './constructs/monitors/tenant-monitor';
export { Scrape, type ScrapeProps, ScrapeVia } from './constructs/scrape';
export {
  type ExtraServicePort,
  MetricsService,
  type MetricsServiceAttributes,
  type MetricsServiceProps,
} from './constructs/services/metrics-service';
export type { IMetricsService, MetricsServiceOptions } from './constructs/services/service-interface';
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

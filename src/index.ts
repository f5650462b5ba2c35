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
} from './check/report';
export type { HealthProbeOptions } from './constructs/controller-container';
export {
  ControllerDeployment,
  type ControllerDeploymentProps,
  type EndpointOptions,
} from './constructs/controller-deployment';
export { MetricsCaBundle, type MetricsCaBundleProps } from './constructs/metrics-ca-bundle';
export type { IMetricsTarget, MetricsEndpoint } from './constructs/metrics-endpoint';
export {
  type CustomFlagsOptions,
  type KubeRbacProxyOptions,
  type KueueFlagsOptions,
  MetricsFlags,
  type NoFlagsOptions,
} from './constructs/metrics-flags';
export { MetricsNetworkPolicy, type MetricsNetworkPolicyProps, OtherPorts } from './constructs/metrics-network-policy';
export { MetricsAuth, type MetricsOptions } from './constructs/metrics-options';
export {
  type DedicatedTokenOptions,
  MetricsReaderRBAC,
  type MetricsReaderRBACProps,
} from './constructs/metrics-reader-rbac';
export {
  type AdoptServiceProps,
  type ExtraServicePort,
  type IMetricsService,
  MetricsService,
  type MetricsServiceAttributes,
  type MetricsServiceOptions,
  type MetricsServiceProps,
} from './constructs/metrics-service';
export { type AdoptTargetProps, MetricsTarget, type MetricsTargetAttributes } from './constructs/metrics-target';
export {
  type CertManagerTlsOptions,
  type IssuerReference,
  MetricsCa,
  MetricsTls,
  type NamedObject,
  type SecretTlsOptions,
  type ServiceCaTlsOptions,
} from './constructs/metrics-tls';
export { Monitor, type MonitorProps } from './constructs/monitor';
export { PodMonitor, type PodMonitorProps } from './constructs/pod-monitor';
export { Scrape, type ScrapeProps, ScrapeVia } from './constructs/scrape';
export { ScrapeAlerts, type ScrapeAlertsProps } from './constructs/scrape-alerts';
export { ScrapeCheck, type ScrapeCheckOptions } from './constructs/scrape-check';
export { ScrapeCredentials } from './constructs/scrape-credentials';
export {
  RelabelAction,
  type Relabeling,
  type ScrapeOptions,
  ScrapeProtocol,
  SelectorMechanism,
  ServiceDiscoveryRole,
} from './constructs/scrape-options';
export { ServiceMonitor, type ServiceMonitorProps } from './constructs/service-monitor';
export { TenantMonitor, type TenantMonitorProps } from './constructs/tenant-monitor';
export {
  type AlloyOptions,
  Collector,
  type CustomCollectorOptions,
  type KubePrometheusOptions,
  type KubePrometheusStackOptions,
} from './profiles/collector';

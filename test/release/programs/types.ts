/** Every exported type, and each member that it declares. This file is only compiled. */
import type * as scrape from 'cdk8s-scrape';
import type * as testing from 'cdk8s-scrape/testing';

export type Names = [
  Pick<scrape.AdoptServiceProps, 'service' | 'serviceName' | 'target'>,
  Pick<scrape.AdoptTargetProps, 'workload' | 'workloadName' | 'containerName' | 'namespace' | 'metrics'>,
  Pick<scrape.AlloyOptions, 'namespace' | 'release' | 'serviceAccountName' | 'monitorLabels' | 'allowFileAccess'>,
  Pick<scrape.CertManagerTlsOptions, 'issuer' | 'secretName' | 'ca' | 'duration'>,
  typeof scrape.checkManifests,
  Pick<scrape.CheckOptions, 'complete' | 'namespace' | 'collectors'>,
  Pick<scrape.Collector, 'id' | 'namespace' | 'serviceAccountName' | 'monitorLabels'>,
  Pick<scrape.ControllerDeployment, 'metrics' | 'container' | 'addEndpoint' | 'podMetadata' | 'addContainer' |
    'addInitContainer' | 'select' | 'toPodSelectorConfig' | 'toSubjectConfiguration'>,
  Pick<scrape.ControllerDeploymentProps, 'container' | 'metrics' | 'selectorLabels' | 'healthProbes'>,
  Pick<scrape.CustomCollectorOptions, 'namespace' | 'serviceAccountName' | 'name' | 'monitorLabels' | 'ruleLabels' |
    'podLabels' | 'allowFileAccess' | 'clusterWideDiscovery' | 'ignoreNamespaceSelectors' | 'overrideHonorLabels' |
    'enforcedNamespaceLabel' | 'scrapeInterval' | 'scrapeClasses'>,
  Pick<scrape.CustomFlagsOptions, 'address' | 'host' | 'port' | 'secure' | 'certDir' | 'certFile' | 'keyFile'>,
  Pick<scrape.DedicatedTokenOptions, 'namespace'>,
  Pick<scrape.EndpointOptions, 'containerName'>,
  Pick<scrape.ExtraServicePort, 'name' | 'port' | 'targetPort'>,
  Pick<scrape.Finding, 'rule' | 'hop' | 'severity' | 'suppressed' | 'scrapes' | 'object' | 'file' | 'line' |
    'construct' | 'message' | 'fix'>,
  Pick<scrape.HealthProbeOptions, 'port' | 'livenessPath' | 'readinessPath'>,
  scrape.Hop,
  scrape.HopStatus,
  Pick<scrape.IMetricsService, 'name' | 'target' | 'port' | 'portName' | 'baseUrl' | 'metricsUrl'>,
  Pick<scrape.IMetricsTarget, 'metrics'>,
  Pick<scrape.IssuerReference, 'name' | 'kind' | 'group'>,
  Pick<scrape.KubePrometheusOptions, 'namespace'>,
  Pick<scrape.KubePrometheusStackOptions, 'release' | 'namespace' | 'name' | 'serviceAccountName'>,
  Pick<scrape.KubeRbacProxyOptions, 'image' | 'containerName' | 'upstream' | 'upstreamPort'>,
  Pick<scrape.KueueFlagsOptions, 'config'>,
  scrape.MetricsCa,
  Pick<scrape.MetricsCaBundle, 'configMapName' | 'secretName' | 'key' | 'asVolume'>,
  Pick<scrape.MetricsCaBundleProps, 'service' | 'namespace'>,
  Pick<scrape.MetricsEndpoint, 'namespace' | 'podLabels' | 'port' | 'portName' | 'path' | 'secure' | 'auth' |
    'certMountPath'>,
  scrape.MetricsFlags,
  Pick<scrape.MetricsNetworkPolicy, 'resourceType'>,
  Pick<scrape.MetricsNetworkPolicyProps, 'target' | 'collectors' | 'otherPorts' | 'metadata'>,
  Pick<scrape.MetricsOptions, 'flags' | 'secure' | 'auth' | 'port' | 'portName' | 'path' | 'bindAddress' | 'tls'>,
  Pick<scrape.MetricsReaderRBAC, 'resourceType' | 'addCollectors' | 'bind' | 'dedicatedToken'>,
  Pick<scrape.MetricsReaderRBACProps, 'target' | 'collectors' | 'subjects' | 'metadata'>,
  Pick<scrape.MetricsService, 'resourceType' | 'target' | 'port' | 'portName' | 'baseUrl' | 'metricsUrl' | 'addPort'>,
  Pick<scrape.MetricsServiceAttributes, 'name' | 'labels' | 'target'>,
  Pick<scrape.MetricsServiceOptions, 'port' | 'portName'>,
  Pick<scrape.MetricsServiceProps, 'target' | 'metadata'>,
  Pick<scrape.MetricsTarget, 'metrics'>,
  Pick<scrape.MetricsTargetAttributes, 'podLabels' | 'namespace' | 'name' | 'metrics'>,
  scrape.MetricsTls,
  Pick<scrape.Monitor, 'collectors'>,
  Pick<scrape.MonitorProps, 'metadata'>,
  Pick<scrape.NamedObject, 'name'>,
  Pick<scrape.NoFlagsOptions, 'certMountPath'>,
  Pick<scrape.PodMonitor, 'resourceType'>,
  Pick<scrape.PodMonitorProps, 'target'>,
  Pick<scrape.Relabeling, 'action' | 'sourceLabels' | 'separator' | 'regex' | 'targetLabel' | 'replacement' |
    'modulus'>,
  Pick<scrape.Report, 'version' | 'complete' | 'scrapes' | 'findings'>,
  Pick<scrape.Scrape, 'service' | 'monitor' | 'reader'>,
  Pick<scrape.ScrapeAlerts, 'resourceType'>,
  Pick<scrape.ScrapeAlertsProps, 'monitor' | 'duration' | 'severity' | 'labels' | 'annotations' | 'job' | 'metadata'>,
  Pick<scrape.ScrapeCheck, 'configure' | 'report' | 'suppress'>,
  Pick<scrape.ScrapeCheckOptions, 'enabled' | 'failOn' | 'allScrapes'>,
  scrape.ScrapeCredentials,
  Pick<scrape.ScrapeOptions, 'collectors' | 'credentials' | 'grantDiscovery' | 'interval' | 'timeout' | 'honorLabels' |
    'honorTimestamps' | 'trackTimestampsStaleness' | 'relabelings' | 'metricRelabelings' | 'jobLabel' | 'targetLabels' |
    'podTargetLabels' | 'attachNodeMetadata' | 'params' | 'scrapeClass' | 'sampleLimit' | 'targetLimit' | 'labelLimit' |
    'labelNameLengthLimit' | 'labelValueLengthLimit' | 'keepDroppedTargets' | 'bodySizeLimit' | 'filterRunning' |
    'followRedirects' | 'enableHttp2' | 'proxyUrl' | 'noProxy' | 'proxyFromEnvironment' | 'scrapeProtocols' |
    'fallbackScrapeProtocol' | 'scrapeNativeHistograms' | 'scrapeClassicHistograms' | 'convertClassicHistogramsToNHCB' |
    'nativeHistogramBucketLimit' | 'nativeHistogramMinBucketFactor' | 'selectorMechanism' | 'serviceDiscoveryRole'>,
  Pick<scrape.ScrapeProps, 'collectors' | 'target' | 'via' | 'service' | 'readerSubjects' | 'serviceMetadata' |
    'monitorMetadata' | 'readerMetadata'>,
  Pick<scrape.ScrapeResult, 'monitor' | 'endpoint' | 'collector' | 'verdict' | 'hops' | 'assumptions' | 'unknowns' |
    'targets'>,
  Pick<scrape.SecretTlsOptions, 'serverName' | 'ca'>,
  Pick<scrape.ServiceCaTlsOptions, 'secretName' | 'serverName'>,
  Pick<scrape.ServiceMonitor, 'resourceType'>,
  Pick<scrape.ServiceMonitorProps, 'service'>,
  scrape.Severity,
  Pick<scrape.TargetResult, 'workload' | 'port' | 'scheme' | 'path' | 'verdict'>,
  Pick<scrape.TenantMonitor, 'resourceType' | 'grantRead'>,
  Pick<scrape.TenantMonitorProps, 'namespaces' | 'seriesNames'>,
  Pick<scrape.UnknownHop, 'hop' | 'reason' | 'settle'>,
  scrape.Verdict,
  Pick<testing.MatcherResult, 'pass' | 'message'>,
  typeof testing.toScrape,
  Pick<testing.ToScrapeOptions, 'allowUnknown'>,
];

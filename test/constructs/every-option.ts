import { Duration, Size } from 'cdk8s';
import { RelabelAction, ScrapeProtocol, SelectorMechanism, ServiceDiscoveryRole } from 'cdk8s-scrape';

const rule = [{ action: RelabelAction.DROP, sourceLabels: ['a'], regex: 'x_y' }];

/** For each option of a scrape, a value that is not its default. */
export const EVERY_OPTION = {
  interval: Duration.seconds(17),
  timeout: Duration.seconds(7),
  honorLabels: true,
  honorTimestamps: false,
  trackTimestampsStaleness: true,
  relabelings: rule,
  metricRelabelings: rule,
  params: { a: ['b', 'c'] },
  filterRunning: false,
  followRedirects: false,
  enableHttp2: false,
  proxyUrl: 'http://proxy',
  proxyFromEnvironment: true,
  jobLabel: 'app',
  targetLabels: ['app'],
  podTargetLabels: ['app'],
  attachNodeMetadata: true,
  scrapeClass: 'a',
  sampleLimit: 5000,
  targetLimit: 50,
  labelLimit: 50,
  labelNameLengthLimit: 500,
  labelValueLengthLimit: 500,
  keepDroppedTargets: 5,
  bodySizeLimit: Size.mebibytes(1),
  scrapeProtocols: [ScrapeProtocol.PROMETHEUS_PROTO],
  fallbackScrapeProtocol: ScrapeProtocol.PROMETHEUS_PROTO,
  scrapeNativeHistograms: true,
  scrapeClassicHistograms: true,
  convertClassicHistogramsToNHCB: true,
  nativeHistogramBucketLimit: 5,
  nativeHistogramMinBucketFactor: 1.5,
  selectorMechanism: SelectorMechanism.ROLE_SELECTOR,
  serviceDiscoveryRole: ServiceDiscoveryRole.ENDPOINT_SLICE,
};

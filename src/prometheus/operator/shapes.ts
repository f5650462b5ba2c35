/** The types of the settings that the Prometheus operator's objects share. */

import type { Shaped } from '../../util/shape';
import type { EndpointsRole } from '../discovery';
import type {
  authorization,
  proxyConfig,
  secretOrConfigMap,
  serviceEndpoint,
  serviceMonitorSpec,
  tlsConfig,
} from './fields.generated';

export type TlsConfig = Shaped<typeof tlsConfig>;
export type ProxyConfig = Shaped<typeof proxyConfig>;
export type SecretOrConfigMap = Shaped<typeof secretOrConfigMap>;
export type Authorization = Shaped<typeof authorization>;
/** An endpoint of either monitor. */
export type MonitorEndpoint = Shaped<typeof serviceEndpoint> & { portNumber?: number; authorization?: Authorization };
export type MonitorSpec = Shaped<typeof serviceMonitorSpec> & { podMetricsEndpoints?: MonitorEndpoint[] };

/** What the operator takes where a Prometheus object gives none. */
export const DEFAULT_INTERVAL = '30s';
export const DEFAULT_TIMEOUT = '10s';

export const RULE_LIST_NAMES = { targetRules: 'relabelings', seriesRules: 'metricRelabelings' } as const;
export const ROLE_NAMES: Record<EndpointsRole, string> = { endpoints: 'Endpoints', endpointslice: 'EndpointSlice' };

export function endpointsRoleOf(name: string | undefined): EndpointsRole | undefined {
  return name === undefined ? undefined : name === ROLE_NAMES.endpointslice ? 'endpointslice' : 'endpoints';
}

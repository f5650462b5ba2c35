import type { Construct } from 'constructs';
import { podMonitorKind } from '../../kinds/operator/monitors';
import { deriveName } from '../../kube/names';
import type { IMetricsTarget } from '../endpoints/metrics-endpoint';
import { endpointOf } from '../endpoints/served-endpoint';
import { checkKeys } from '../props/option-keys';
import { Monitor, type MonitorProps } from './monitor';
import { SCRAPE_OPTIONS } from './option-names';

/** Properties for `PodMonitor`. */
export interface PodMonitorProps extends MonitorProps {
  /** The pods to scrape. */
  readonly target: IMetricsTarget;
}

/** Scrapes pods with no Service. It cannot send the collector's own token, so with token auth it gets a dedicated one. */
export class PodMonitor extends Monitor {
  readonly resourceType = 'podmonitors';

  constructor(scope: Construct, id: string, props: PodMonitorProps) {
    super(scope, id);
    checkKeys(this, props, ['target', 'metadata', ...SCRAPE_OPTIONS]);
    const endpoint = endpointOf(this, props?.target);
    this._write({ kind: podMonitorKind, endpoint, defaultName: deriveName(endpoint.pods.name, '-metrics'), props });
  }
}

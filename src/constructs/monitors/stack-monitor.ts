import type { Construct } from 'constructs';
import type { ScrapeKind } from '../../kinds/interfaces/scrape-kind';
import { deriveName } from '../../kube/names';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import type { ServiceDescription } from '../services/service-description';
import { Monitor, type MonitorProps, type MonitorRequest } from './monitor';

/** A monitor of a kind that has no class of its own. */
export class StackMonitor extends Monitor {
  readonly resourceType: string;

  constructor(scope: Construct, id: string, request: MonitorRequest) {
    super(scope, id);
    this._write(request);
    this.resourceType = request.kind.plural;
  }
}

/** A kind that selects pods goes past the Service. */
export function requestFor(
  kind: ScrapeKind,
  endpoint: ServedEndpoint,
  service: ServiceDescription | undefined,
  props: MonitorProps,
): MonitorRequest {
  if (kind.via === 'services' && service) return { kind, endpoint, service, defaultName: service.name, props };
  return { kind, endpoint, bypassed: service, defaultName: deriveName(endpoint.pods.name, '-metrics'), props };
}

/** The construct id of a monitor that is not the first. */
export function furtherMonitorId({ id }: ScrapeKind): string {
  return `Monitor-${id.replace(/\W+/g, '-')}`;
}

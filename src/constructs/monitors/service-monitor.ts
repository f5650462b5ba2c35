import type { Construct } from 'constructs';
import { serviceMonitorKind } from '../../kinds/operator/monitors';
import { checkKeys } from '../props/option-keys';
import { serviceOf } from '../services/service-description';
import type { IMetricsService } from '../services/service-interface';
import { Monitor, type MonitorProps } from './monitor';
import { SCRAPE_OPTIONS } from './option-names';

/** Properties for `ServiceMonitor`. */
export interface ServiceMonitorProps extends MonitorProps {
  /** The Service to scrape. */
  readonly service: IMetricsService;
}

/** Scrapes the pods behind a Service, with the scheme, port, TLS and credentials that their endpoint needs. */
export class ServiceMonitor extends Monitor {
  readonly resourceType = 'servicemonitors';

  constructor(scope: Construct, id: string, props: ServiceMonitorProps) {
    super(scope, id);
    checkKeys(this, props, ['service', 'metadata', ...SCRAPE_OPTIONS]);
    const service = serviceOf(this, props?.service);
    this._write({ kind: serviceMonitorKind, endpoint: service.endpoint, service, defaultName: service.name, props });
  }
}

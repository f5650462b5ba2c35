/** Writes a job as the monitor that it amounts to, under VictoriaMetrics' names. */

import type { ScrapeJob } from '../../prometheus/job';
import type { MonitorEndpoint } from '../../prometheus/operator/shapes';
import { compact, own } from '../../util/collections';
import type { MapShape } from '../../util/shape';
import { ENDPOINT_LISTS } from '../operator/fields';
import { writeMonitor } from '../operator/write';
import { ENDPOINT_SHAPES, OWN_NAMES, SPEC_SHAPES } from './shapes';

export function writeScrape(job: ScrapeJob): object {
  const { via, role } = job.discovery;
  const monitor = writeMonitor(job);
  const shape = ENDPOINT_SHAPES[via];
  const endpoints = monitor[ENDPOINT_LISTS[via]]?.map(({ oauth2, tlsConfig, ...others }: MonitorEndpoint) => {
    const nested = {
      oauth2: oauth2 && renamedTo(shape.oauth2, oauth2),
      tlsConfig: tlsConfig && renamedTo(shape.tlsConfig, tlsConfig),
    };
    return renamedTo(shape, { ...others, ...nested, bodySizeLimit: job.bodySizeLimit });
  });
  return renamedTo(SPEC_SHAPES[via], { ...monitor, serviceDiscoveryRole: role, [ENDPOINT_LISTS[via]]: endpoints });
}

/** The fields that the shape has, under its names. */
function renamedTo(shape: MapShape, fields: object): object {
  const entries = Object.entries(compact(fields)).map(
    ([name, value]) => [own(OWN_NAMES, name) ?? name, value] as const,
  );
  return Object.fromEntries(entries.filter(([name]) => own(shape, name)));
}

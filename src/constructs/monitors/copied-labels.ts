import type { IConstruct } from 'constructs';
import { whenFinished } from '../objects/finished-app';
import { warn } from '../props/misuse';
import type { ServiceDescription } from '../services/service-description';

interface CopiedLabel {
  readonly where: IConstruct;
  readonly service: ServiceDescription;
  readonly label: string;
}

const warned = new WeakSet<CopiedLabel>();

const checkLabel = whenFinished<CopiedLabel>((_, all) => {
  for (const one of all) {
    const { where, service, label } = one;
    // The check at synthesis reports a label that the pods have, as one that is in the wrong list.
    if (warned.has(one) || (service.labelOf(label) ?? service.endpoint.pods.labelOf(label)) !== undefined) continue;
    warned.add(one);
    warn(
      where,
      `targetLabels names the label ${label}, which Service ${service.name} does not have, so no series gets it; add it to the Service's metadata, which for Scrape is serviceMetadata`,
    );
  }
});

/** A Service that the constructs make takes no label from its workload, though a hand-written one often has the same. */
export function warnOfAbsentLabels(
  where: IConstruct,
  service?: ServiceDescription,
  labels: readonly string[] = [],
): void {
  if (service && !service.isExisting) for (const label of labels) checkLabel(where, { where, service, label });
}

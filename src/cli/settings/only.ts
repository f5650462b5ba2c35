/** The objects that `--only` names. */

import type { Only } from '../../check/report/view';
import { CLUSTER_SCOPED, OBJECT_KINDS } from '../../cluster/object-kinds';
import { DNS_LABEL, objectId } from '../../kube/names';
import { Refusal } from '../../util/refusal';

/** A name without a namespace is in `namespace`. An endpoint's index after a monitor, such as `[0]`, is ignored. */
export function onlyOf(texts: readonly string[] | undefined, namespace = ''): Only | undefined {
  const ids = texts?.map((text) => {
    const [, given = '', place, name = ''] = /^([^/]+)\/(?:([^/]+)\/)?([^/]+?)(?:\[\d+\])?$/.exec(text) ?? [];
    const kind = OBJECT_KINDS.find(({ id }) => id.toLowerCase() === given.toLowerCase())?.id;
    if (!kind || (place && !DNS_LABEL.test(place)))
      throw new Refusal(
        `--only cannot be "${text}"; name a monitor, Service or workload as a report does, such as Deployment/web/widget`,
      );
    return objectId(kind, CLUSTER_SCOPED.has(kind) ? '' : (place ?? namespace), name);
  });
  return ids && { ids: new Set(ids), found: new Set() };
}

export function refuseUnfound(only: Only | undefined, where: string): void {
  const missing = [...(only?.ids ?? [])].find((id) => !only?.found.has(id));
  if (missing)
    throw new Refusal(
      `--only names ${missing}, which ${where} does not have; write the object as KIND/NAMESPACE/NAME, as a report does`,
    );
}

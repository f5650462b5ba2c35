/** Refuses a monitor that the API server or a collector would, and one that would stop a collector. */
import type { IConstruct } from 'constructs';
import { alloyMisreadingsOf, alloyRejectionOf, endpointAsAlloyReads } from '../../check/collection/alloy';
import { loadFailureOf } from '../../check/collection/load-failures';
import { rejectionsOf } from '../../check/collection/rejections';
import { admit } from '../../check/model/admission';
import { type Endpoint, type MonitorKind, type MonitorSpec, RELABELING_LISTS } from '../../prometheus/operator/shapes';
import { relabelingDefect } from '../../prometheus/relabel-defects';
import { showPath } from '../../util/path';
import { misuse } from '../props/misuse';
import type { Connection } from './connection';

export function validate(where: IConstruct, spec: MonitorSpec, endpoint: Endpoint, connection: Connection): void {
  const { kind, namespace = '', collectors } = connection;
  refuseInvalid(where, kind, spec);
  refuseRejected(where, endpoint);
  const failure = loadFailureOf(spec, namespace);
  if (failure) throw misuse(where, `${failure.text}, which would stop every scrape of the collector; ${failure.fix}`);

  const alloy = collectors.find(({ _profile }) => _profile.isAlloy);
  if (!alloy) return;
  const rejection = alloyRejectionOf(spec, endpointAsAlloyReads(endpoint));
  if (rejection) throw misuse(where, `${rejection.text}, so ${alloy.id} would drop this monitor; ${rejection.fix}`);
  for (const { text, fix } of alloyMisreadingsOf(endpoint)) throw misuse(where, `${text}; ${fix}`);
}

function refuseInvalid(where: IConstruct, kind: MonitorKind, spec: MonitorSpec): void {
  // The selector is checked where it is given, and may hold a Lazy.
  const object = {
    apiVersion: 'monitoring.coreos.com/v1',
    kind,
    metadata: { name: 'any' },
    spec: { ...spec, selector: {} },
  };
  const { defect } = admit(kind, object);
  if (!defect) return;
  const isOnEndpoint = typeof defect.path[2] === 'number' && /ndpoints$/.test(`${defect.path[1]}`);
  const option = showPath(defect.path.slice(isOnEndpoint ? 3 : 1));
  throw misuse(where, `${option} ${defect.text}, so the API server would refuse this monitor; correct or remove it`);
}

function refuseRejected(where: IConstruct, endpoint: Endpoint): void {
  for (const list of RELABELING_LISTS) {
    for (const [i, rule] of (endpoint[list] ?? []).entries()) {
      const text = relabelingDefect(rule);
      if (text)
        throw misuse(where, `${list}[${i}]: ${text}, so the operator would drop this monitor; correct that rule`);
    }
  }
  for (const { text, fix } of rejectionsOf(endpoint)) {
    throw misuse(where, `${text}, so the operator would drop this monitor; ${fix}`);
  }
}

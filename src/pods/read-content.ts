/** What a known program answers on its port: at which paths, and with which series. */

import type { Forwarding } from '../programs/program';
import type { KnownProcess } from './known-process';
import type { Listener } from './listener';

type Content = Pick<
  Listener,
  | 'certainty'
  | 'paths'
  | 'hasFixedPaths'
  | 'redirects'
  | 'upstream'
  | 'forwardedPaths'
  | 'exportsNamespace'
  | 'hasGoMetrics'
  | 'hasMetricsAlone'
>;

export function contentOf(known: KnownProcess): Content {
  const { program, statement } = known;
  const exportsNamespace = !!known.exactProgram?.exportsNamespace;
  if (known.lookalikes.mayServeNoMetrics) return { certainty: 'hint', exportsNamespace, hasGoMetrics: false };
  return {
    certainty: program.describesOnePort ? 'named' : 'sole',
    hasFixedPaths: !!program.paths,
    redirects: program.redirects,
    exportsNamespace,
    hasGoMetrics: !!program.hasGoMetrics && !statement?.guessed,
    hasMetricsAlone:
      program.metricsServer && program.metricsServer === 'dedicated' && !program.forwarding && !statement?.guessed,
    ...(program.forwarding ? forwardingOf(known, program.forwarding) : { paths: metricsPathsOf(known) }),
  };
}

function forwardingOf(known: KnownProcess, { upstreamFlag, allowedPathsFlag }: Forwarding) {
  const upstream = known.flag(upstreamFlag);
  const allowed = known.listFlag(allowedPathsFlag);
  return {
    upstream: upstream && known.process.setting(upstream),
    forwardedPaths: allowed.length ? allowed : undefined,
  };
}

function metricsPathsOf({ program, statement }: KnownProcess): readonly string[] {
  const usual = program.paths ?? ['/metrics'];
  if (!statement?.path) return usual;
  return program.isDescribedByAnnotation ? [statement.path] : [statement.path, ...usual];
}

/** The paths at which a common program serves metrics. */

import { posix } from 'node:path';
import type { Server } from '../programs/common/common-program';
import { isKnown } from '../util/placeholder';
import type { GivenSettings } from './given-settings';
import type { Listener } from './listener';

const USUAL = ['/metrics'];

export function pathsOf(
  given: GivenSettings,
  server: Server,
): Pick<Listener, 'likelyPaths' | 'movedPaths' | 'probePaths'> {
  const [moved, prefix] = [server.path, server.prefix].map((names) => given.last(names));
  const { paths: defaults = USUAL } = server;
  const isHidden = (!moved && given.mayHide(server.path)) || (!prefix && given.mayHide(server.prefix));
  if (isHidden || (!defaults.length && !moved && !prefix)) return {};
  const root = prefix?.value.replace(/^\w+:\/\/[^/]*/, '') ?? '';
  const likelyPaths = [moved?.value || (defaults[0] ?? '/metrics'), ...defaults.slice(1)].map((path) =>
    posix.join('/', root, path),
  );
  if (!likelyPaths.every(isKnown)) return {};
  const by = moved?.value ? moved : prefix;
  const probePaths = server.probePaths?.map((path) => posix.join('/', root, path));
  return { likelyPaths, probePaths, movedPaths: by && { from: defaults.length ? defaults : USUAL, by: by.name } };
}

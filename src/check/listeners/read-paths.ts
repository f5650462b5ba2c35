/** The paths at which a common program serves metrics. */

import { posix } from 'node:path';
import type { Server } from '../../programs/common/common-program';
import { isKnown } from '../../util/placeholder';
import type { GivenSettings } from './given-settings';
import type { Listener } from './listener';

const USUAL = ['/metrics'];

export function pathsOf(given: GivenSettings, server: Server): Pick<Listener, 'likelyPaths' | 'movedPaths'> {
  const [moved, prefix] = [server.path, server.prefix].map((names) => given.last(names));
  const { paths: defaults = USUAL } = server;
  const isHidden = (!moved && given.mayHide(server.path)) || (!prefix && given.mayHide(server.prefix));
  if (isHidden || (!defaults.length && !moved)) return {};
  const root = prefix?.value.replace(/^\w+:\/\/[^/]*/, '') ?? '';
  const likelyPaths = [moved?.value || (defaults[0] ?? ''), ...defaults.slice(1)].map((path) =>
    posix.join('/', root, path),
  );
  if (!likelyPaths.every(isKnown)) return {};
  const by = moved?.value ? moved : prefix;
  return { likelyPaths, movedPaths: by && { from: defaults.length ? defaults : USUAL, by: by.name } };
}

import { isDeepStrictEqual } from 'node:util';
import type { Construct } from 'constructs';
import { cached } from '../../util/collections';
import { misuse } from '../props/misuse';
import { checkPath } from './endpoint-settings';
import { ServedEndpoint } from './served-endpoint';
import type { ServingOptions } from './serving-options';

const otherPaths = new WeakMap<ServedEndpoint, Map<string, ServedEndpoint>>();

/** The endpoint that the options ask for on a port that is described already: `known`, or another path of its server. */
export function onSamePort(scope: Construct, known: ServedEndpoint, options: ServingOptions): ServedEndpoint {
  const { settings, pods } = known;
  const { path = known.path, secure = known.secure, auth = known.auth, tls } = options;
  const differing = Object.entries({
    secure: secure !== known.secure,
    auth: auth !== known.auth,
    tls: tls !== undefined && !isDeepStrictEqual(tls?._spec, settings.tls),
  }).find(([, differs]) => differs);
  if (differing) {
    const [option] = differing;
    throw misuse(scope, `port ${pods.targetPort} is already described, with another value of ${option}; remove it`);
  }
  if (path === known.path) return known;
  const byPath = cached(otherPaths, known, () => new Map<string, ServedEndpoint>());
  return cached(byPath, path, () => atPath(scope, known, path));
}

function atPath(scope: Construct, { settings, pods, certificate }: ServedEndpoint, path: string): ServedEndpoint {
  checkPath(scope, settings.flags, path);
  const name = [pods.name, ...(path.toLowerCase().match(/[a-z0-9]+/g) ?? ['root'])].join('-');
  // Whoever gives a path speaks of the server on that port.
  const unstated = { container: pods.unstated?.container };
  return new ServedEndpoint(scope, { ...settings, path }, { ...pods, name, unstated }, certificate);
}

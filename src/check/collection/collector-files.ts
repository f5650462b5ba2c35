import { posix } from 'node:path';
import { TOKEN_DIR, TOKEN_FILE } from '../../kube/well-known';
import type { Place } from '../model/place';
import type { Store } from '../model/stores';
import { fail, type Outcome, SETTLE, unknown } from '../outcome';
import { rules } from '../rules';
import type { Scrape } from '../scrape-context';

export type CollectorFile =
  | { readonly kind: 'account'; readonly name: string }
  | { readonly kind: 'serviceCa' }
  | { readonly kind: 'stored'; readonly store: Store; readonly key: string }
  | { readonly kind: 'unread'; readonly outcome: Outcome };

/** Where the image and the operator put files of their own. */
const PROVIDED = /^\/(etc\/(ssl|pki|prometheus\/(certs|config|config_out|web_config))|usr|prometheus)\//;

/** What a path inside the collector's pod holds. */
export function collectorFile({ world, collector }: Scrape, path: string, at: Place): CollectorFile {
  if (path === TOKEN_FILE) return { kind: 'account', name: 'token' };
  const file = posix.normalize(path).replace(/^\/run\//, '/var/run/');
  const name = posix.basename(file);
  if (posix.dirname(file) === TOKEN_DIR && ['token', 'ca.crt', 'namespace'].includes(name))
    return { kind: 'account', name };
  if (file === `${TOKEN_DIR}/service-ca.crt` || collector?.serviceCaFiles?.includes(file)) return { kind: 'serviceCa' };

  const unseen = {
    kind: 'unread',
    outcome: unknown(
      `nothing shows what ${path} holds in the collector's pod`,
      collector?.entry ? undefined : SETTLE.collector,
    ),
  } as const;
  if (!collector?.entry) return unseen;
  const { secrets, configMaps, podMetadata, volumeMounts = [], containers = [] } = collector.spec;
  const missing = {
    kind: 'unread',
    outcome: fail(rules.collectorFileMissing({ file: path, collector: collector.id }), at),
  } as const;
  const [, folder, storeName = '', key = ''] =
    /^\/etc\/prometheus\/(secrets|configmaps)\/([^/]+)\/(.+)$/.exec(file) ?? [];
  if ((folder === 'secrets' ? secrets : configMaps)?.includes(storeName)) {
    const store = world.stores.get(folder === 'secrets' ? 'Secret' : 'ConfigMap', collector.namespace, storeName);
    if (!store?.has(key)) return store?.has(key) === false ? missing : unseen;
    return { kind: 'stored', store, key };
  }
  const mounts = [...volumeMounts, ...containers.flatMap((container) => container.volumeMounts ?? [])];
  const isMounted = mounts.some(({ mountPath = '/' }) => `${file}/`.startsWith(posix.join(mountPath, '/')));
  if (isMounted) return unseen;
  if (folder || file.startsWith('/var/run/secrets/kubernetes.io/')) return missing;
  // Annotations are how a pod asks a webhook to inject files.
  const mayBeInjected = !world.cluster.isComplete || Object.keys(podMetadata?.annotations ?? {}).length > 0;
  return mayBeInjected || PROVIDED.test(file) ? unseen : missing;
}

/** The operator loads a scrape class's Secrets from the collector's namespace, and looks them up in the monitor's. */
export function classReferenceDoubt({ monitor, collector, scrapeClass }: Scrape): Outcome | undefined {
  if (monitor.entry.namespace === collector?.namespace) return undefined;
  return unknown(
    `scrape class "${scrapeClass?.name}" refers to a Secret or ConfigMap, which the operator may not find for a monitor in another namespace`,
    "mount it in the collector's pods, and name the file in the class",
  );
}

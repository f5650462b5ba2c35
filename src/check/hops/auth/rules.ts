import { rule } from '../../results/outcome';

export const collectorFileMissing = rule(
  'collector-file-missing',
  'auth',
  "The monitor names a token or TLS file that the collector's pod does not have. A TLS file fails the `tls` hop.",
  (v: { file: string; collector: string }) => [
    `nothing mounts ${v.file} in the pods of ${v.collector}`,
    "correct the path, list its Secret in the collector's spec.secrets, or refer to a Secret beside the monitor",
  ],
);

export const noCredentials = rule(
  'no-credentials',
  'auth',
  'The server needs a bearer token, a password or a client certificate, and the scrape sends none.',
  (v: { container: string; needs?: string; sends: string; fix: string }) => [
    `container ${v.container} needs ${v.needs ?? 'a bearer token'}, but the scrape sends ${v.sends}`,
    v.fix,
  ],
);

export const secretMasked = rule(
  'secret-masked',
  'auth',
  "A Secret's value reaches the collector blanked, as from a target allocator with no mTLS. A client's key fails the `tls` hop.",
  (v: { text: string; fix: string }) => [v.text, v.fix],
);

export const reviewForbidden = rule(
  'review-forbidden',
  'auth',
  'The controller may not create token reviews or access reviews, so it refuses every scrape.',
  (v: { account: string; resources: string[]; elsewhere?: string }) => [
    `nothing in the input lets ${v.account} create ${v.resources.join(' or ')}${v.elsewhere ? `; a binding names that account in ${v.elsewhere}` : ''}`,
    'bind it to the ClusterRole system:auth-delegator with a ClusterRoleBinding',
  ],
);

export const tokenUnusable = rule(
  'token-unusable',
  'auth',
  "The volume that the controller projects in place of its token is for another audience, or lacks the token or the cluster's CA.",
  (v: { container: string; text: string; fix: string }) => [
    `the token volume of container ${v.container} ${v.text}, so it cannot have a scrape's token reviewed`,
    v.fix,
  ],
);

export const readerForbidden = rule(
  'reader-forbidden',
  'auth',
  "The token's owner may not `get` the metrics path.",
  (v: { account: string; path: string }) => [
    `nothing in the input lets ${v.account} get ${v.path}`,
    `bind it, with a ClusterRoleBinding, to a ClusterRole that allows get on the nonResourceURL ${v.path}`,
  ],
);

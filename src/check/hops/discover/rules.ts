import { rule } from '../../results/outcome';

export const discoveryForbidden = rule(
  'discovery-forbidden',
  'discover',
  "The collector may not list what it needs in the target's namespace.",
  (v: { account: string; resources: string[]; namespace?: string }) => [
    `nothing in the input lets ${v.account} list and watch ${v.resources.join(', ')} ${v.namespace === undefined ? 'across the cluster' : `in ${v.namespace || "the monitor's namespace"}`}`,
    v.namespace === undefined
      ? 'grant that with a ClusterRoleBinding; with `any: true`, Roles in each namespace are not enough'
      : 'grant that with a Role and a RoleBinding in that namespace',
  ],
);

export const collectorTokenMissing = rule(
  'collector-token-missing',
  'discover',
  'The collector has no ServiceAccount token, so it can discover nothing.',
  (v: { account: string; exists: boolean }) =>
    v.exists
      ? [
          'automountServiceAccountToken is false, so the collector cannot reach the API server',
          'have the token mounted',
        ]
      : [
          `the collector runs as ${v.account}, which nothing in the input creates`,
          'create the ServiceAccount, or correct serviceAccountName',
        ],
);

export const watchForbidden = rule(
  'watch-forbidden',
  'discover',
  'The collector may list but not watch, so it finds targets late and logs errors. Always a warning.',
  (v: { account: string; resources: string[] }) => [
    `${v.account} may list ${v.resources.join(', ')}, but nothing in the input lets it watch them, so it sees changes only when it lists again`,
    'add the verb watch',
  ],
);

/** Whether a container can call the API server as its ServiceAccount. */

import { TOKEN_DIR, TOKEN_FILE } from '../../kube/well-known';
import { volumePlace } from '../model/pod-places';
import { CLUSTER_CA_MAP } from '../model/stores';
import { fail, type Outcome, PASS, unknown } from '../outcome';
import { appended, below, type Remedy } from '../remedies/remedy';
import { inPods, mountingToken } from '../remedies/settings';
import { rules } from '../rules';
import { mountAt } from './mounts';
import type { Process } from './process';

/** An API server's own audience is its issuer's URL, unless a distribution has set one of these. */
const MAY_BE_OWN_AUDIENCE = /^https?:|kubernetes|^(api|k3s|rke2|k0s|unknown)$/;

const OTHER_FOLDER = 'add the file, or mount this volume in another folder';

/** Whether a token is mounted. A container's own mount at the token's folder takes the place of the automatic one. */
export function hasToken(process: Process): boolean {
  const { spec, account } = process.workload;
  const own = mountAt(process, TOKEN_FILE);
  if (own?.root === TOKEN_DIR) return process.file(TOKEN_FILE).kind !== 'missing';
  const byAccount = process.cluster.get('ServiceAccount', account.namespace, account.name)?.body;
  return (spec.automountServiceAccountToken ?? byAccount?.automountServiceAccountToken ?? true) || !!own;
}

/** For a container that projects its own token: whether the API server takes it, and its CA is beside it. */
export function projectedTokenWorks(process: Process): Outcome {
  const { root, volume } = mountAt(process, TOKEN_FILE) ?? {};
  const sources = volume?.projected?.sources;
  if (root !== TOKEN_DIR || !volume || !sources) return PASS;
  const at = volumePlace(process.workload, volume, 'projected');
  const unusable = (text: string, fix: string, remedy?: Remedy) =>
    fail(rules.tokenUnusable({ container: process.name, text, fix }, remedy), at);
  const projecting = (what: string, source: object) =>
    inPods(process.workload, { text: `project ${what}`, edits: [appended(below(at, 'sources'), source)] });

  const token = sources.find(({ serviceAccountToken }) => serviceAccountToken?.path === 'token')?.serviceAccountToken;
  const mayHave = (name: string) =>
    sources.some(({ secret, configMap }) => {
      const items = (secret ?? configMap)?.items;
      return (secret ?? configMap) && (!items?.length || items.some(({ path }) => path === name));
    });
  if (!token && !sources.some(({ secret }) => secret)) {
    const remedy = projecting('a serviceAccountToken with the path token', { serviceAccountToken: { path: 'token' } });
    return unusable('has no file named token', OTHER_FOLDER, mountingToken(process.workload, remedy));
  }
  if (token?.audience && !MAY_BE_OWN_AUDIENCE.test(token.audience)) {
    const fix = 'remove the audience there, and mount the token for it in another folder';
    return unusable(`has a token for the audience "${token.audience}", which is not the API server's`, fix);
  }
  if (!mayHave('ca.crt')) {
    const configMap = { name: CLUSTER_CA_MAP, items: [{ key: 'ca.crt', path: 'ca.crt' }] };
    const remedy = projecting(`the ConfigMap ${CLUSTER_CA_MAP} beside the token`, { configMap });
    return unusable('has no ca.crt', OTHER_FOLDER, remedy);
  }
  if (!token?.audience) return PASS;
  return unknown(`nothing shows that the API server takes tokens for "${token.audience}"`, 'remove the audience');
}

/** Whether a container can call the API server as its ServiceAccount. */

import { volumePlace } from '../../../cluster/pod-places';
import { appended, below, type Remedy } from '../../../cluster/remedy';
import { CLUSTER_CA_MAP } from '../../../cluster/stores';
import { TOKEN_DIR, TOKEN_FILE } from '../../../kube/well-known';
import { mountAt } from '../../../pods/mounts';
import type { Process } from '../../../pods/process';
import { inPods, mountingToken } from '../../../pods/setting-changes';
import { fail, type Outcome, PASS, unknown } from '../../results/outcome';
import { tokenUnusable } from './rules';

/** An API server's own audience is its issuer's URL, unless a distribution has set one of these. */
const MAY_BE_OWN_AUDIENCE = /^https?:|kubernetes|^(api|k3s|rke2|k0s|unknown)$/;

const OTHER_FOLDER = 'add the file, or mount this volume in another folder';

/** For a container that projects its own token: whether the API server takes it, and its CA is beside it. */
export function projectedTokenWorks(process: Process): Outcome {
  const { root, volume } = mountAt(process, TOKEN_FILE) ?? {};
  const sources = volume?.projected?.sources;
  if (root !== TOKEN_DIR || !volume || !sources) return PASS;
  const at = volumePlace(process.workload, volume, 'projected');
  const unusable = (text: string, fix: string, remedy?: Remedy) =>
    fail(tokenUnusable({ container: process.name, text, fix }, remedy), at);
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

import { mkdirSync } from 'node:fs';
import { contents } from '../cluster/api';
import { write } from '../cluster/processes';
import { final } from '../cluster/until';

export const fieldOf = (pod, { fieldPath }) => fieldPath.split('.').reduce((value, key) => value[key], pod);

/** Throws while the Secret, ConfigMap or key is missing, which keeps the pod waiting. */
export async function keysOf(api, pod, resource, { name, items, optional }) {
  const object = await api.get(resource, pod.metadata.namespace, name).catch((error) => {
    if (!optional || error.status !== 404) throw error;
  });
  const all = contents(object ?? {});
  if (!items) return all;
  const absent = items.find(({ key }) => !(key in all));
  if (absent && !optional) throw new Error(`${resource}/${name} has no key ${absent.key}`);
  return Object.fromEntries(items.filter(({ key }) => key in all).map(({ key, path }) => [path, all[key]]));
}

async function filesOf(api, pod, source) {
  const { secret, configMap, projected, serviceAccountToken, downwardAPI, emptyDir, persistentVolumeClaim } = source;
  if (secret) return keysOf(api, pod, 'secrets', { name: secret.secretName, ...secret });
  if (configMap) return keysOf(api, pod, 'configmaps', configMap);
  if (projected) return Object.assign({}, ...(await Promise.all(projected.sources.map((s) => filesOf(api, pod, s)))));
  if (serviceAccountToken) {
    return { [serviceAccountToken.path]: await api.token(pod.metadata.namespace, pod.spec.serviceAccountName) };
  }
  if (downwardAPI) return Object.fromEntries(downwardAPI.items.map((i) => [i.path, fieldOf(pod, i.fieldRef)]));
  if (emptyDir || persistentVolumeClaim) return {};
  throw final(`the stand-in kubelet cannot mount ${JSON.stringify(source)}`);
}

/** Writes what a container mounts into its root directory. */
export async function writeMounts(api, pod, { volumeMounts = [] }, root) {
  for (const { name, mountPath, subPath } of volumeMounts) {
    const files = await filesOf(
      api,
      pod,
      pod.spec.volumes.find((volume) => volume.name === name),
    );
    if (subPath in files) write(root + mountPath, files[subPath]);
    else mkdirSync(root + mountPath, { recursive: true });
    if (!subPath) for (const [path, text] of Object.entries(files)) write(`${root}${mountPath}/${path}`, text);
  }
}

import { mkdirSync, mkdtempSync, symlinkSync } from 'node:fs';
import { idOf } from '../cluster/api';
import { start, write } from '../cluster/processes';
import { resolvConf } from './cluster-dns';
import { programOf } from './images';
import { fieldOf, keysOf, writeMounts } from './volumes';

/** Mounts the machine at /host, for programs and libraries, and makes the container's own files its root. */
const ENTER = 'mount --rbind / "$0/host" && exec chroot "$0" /usr/bin/env -i "$@"';

/** The commands that leave a container nothing to write to but its emptyDirs and claims. */
function sealed({ spec }, { securityContext, volumeMounts = [] }) {
  if (!securityContext?.readOnlyRootFilesystem) return '';
  const isWritable = ({ name }) =>
    spec.volumes.some((one) => one.name === name && (one.emptyDir || one.persistentVolumeClaim));
  const paths = ['', ...volumeMounts.filter(isWritable).map(({ mountPath }) => mountPath)];
  return `${paths.map((path) => `mount --bind "$0${path}" "$0${path}" && `).join('')}mount -o remount,bind,ro "$0" && `;
}

const expand = (text, env) => text.replace(/\$\$|\$\((\w+)\)/g, (all, name) => (name ? (env[name] ?? all) : '$'));

async function envOf(api, pod, container) {
  const { hostname, port } = new URL(api.url);
  const env = { KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port };
  for (const { name, value = '', valueFrom } of container.env ?? []) {
    const { fieldRef, secretKeyRef, configMapKeyRef } = valueFrom ?? {};
    const ref = secretKeyRef ?? configMapKeyRef;
    if (ref) env[name] = (await keysOf(api, pod, secretKeyRef ? 'secrets' : 'configmaps', ref))[ref.key];
    else env[name] = fieldRef ? fieldOf(pod, fieldRef) : expand(value, env);
  }
  return env;
}

/** Gathers what a container needs, and returns the function that starts it in a network namespace. */
export async function prepareContainer(api, { dir, address }, pod, container) {
  const root = mkdtempSync(`${dir}/container-`);
  await writeMounts(api, pod, container, root);
  write(`${root}/etc/hosts`, '127.0.0.1 localhost\n');
  write(`${root}/etc/resolv.conf`, resolvConf(address, pod.metadata.namespace));
  for (const name of ['host', 'tmp']) mkdirSync(`${root}/${name}`, { recursive: true });
  for (const name of ['bin', 'dev', 'lib', 'lib64', 'proc', 'usr']) symlinkSync(`host/${name}`, `${root}/${name}`);

  const env = await envOf(api, pod, container);
  const words = [...(container.command ?? []).slice(1), ...(container.args ?? [])].map((word) => expand(word, env));
  const command = [...Object.entries(env).map((pair) => pair.join('=')), ...programOf(container.image), ...words];
  // `ip netns exec` also gives the process a mount namespace of its own.
  return (netns) =>
    start(`${container.name} of ${idOf(pod)}`, `${root}.log`, [
      'ip',
      'netns',
      'exec',
      netns,
      'sh',
      '-c',
      sealed(pod, container) + ENTER,
      root,
      ...command,
    ]);
}

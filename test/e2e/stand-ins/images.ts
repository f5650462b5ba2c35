import { realpathSync } from 'node:fs';
import { ROOT } from '../cluster/files';
import { final } from '../cluster/until';
import { EXPORTERS } from '../fixtures/exporters';

const inContainer = (path) => `/host${realpathSync(path)}`;
const real = (path) => () => [inContainer(`${ROOT}/.tools/${path}`)];
const standIn = (name) => () => [
  // node_modules may be a link, which would lead nowhere inside a container.
  `NODE_PATH=${inContainer(`${ROOT}/node_modules`)}`,
  inContainer(process.execPath),
  inContainer(`${ROOT}/test/e2e/programs/main.mjs`),
  name,
];

export const OLD_VERSION = 'v2.34.0';

/** By the last part of the image's name, with its tag or else without. The dialect annotation is never read, so a wrong one shows. */
const PROGRAMS = {
  prometheus: real('trixie/bin/prometheus'),
  [`prometheus:${OLD_VERSION}`]: real('conda/bin/prometheus'),
  vmagent: real('trixie/bin/vmagent'),
  'victoria-metrics': real('trixie/bin/victoria-metrics'),
  'kube-scheduler': real('conda/bin/kube-scheduler'),
  'blackbox-exporter': real('bin/prometheus-blackbox-exporter'),
  ...Object.fromEntries(Object.keys(EXPORTERS).map((name) => [name, real(`bin/prometheus-${name}`)])),
  controller: standIn('kubebuilder'),
  'controller:slow': standIn('slow'),
  'controller:html': standIn('html'),
  'controller:verbose': standIn('verbose'),
  'controller-v3': standIn('kubebuilderV3'),
  'llmisvc-controller': standIn('llmisvc'),
  kueue: standIn('kueue'),
  'karmada-controller-manager': standIn('karmada'),
  'karmada-scheduler': standIn('karmada'),
  'karmada-agent': standIn('karmada'),
  'kueue:recorded': standIn('recordedKueue'),
  'karmada-controller-manager:recorded': standIn('recordedManager'),
  // The agent was not recorded. It is a controller-runtime manager too, and registers some of the same series.
  'karmada-agent:recorded': standIn('recordedManager'),
  'karmada-scheduler:recorded': standIn('recordedScheduler'),
  'karmada-search': standIn('karmadaSearch'),
  'trustyai-service': standIn('trustyai'),
  'kube-rbac-proxy': standIn('kubeRbacProxy'),
};

export function programOf(image) {
  const name = image.split('/').at(-1);
  const program = PROGRAMS[name] ?? PROGRAMS[name.split(/[:@]/)[0]];
  if (!program) throw final(`no program stands in for the image ${image}; add one to ${import.meta.filename}`);
  return program();
}

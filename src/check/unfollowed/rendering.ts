/** Says how to bring the objects of a release into the input. */

import type { Chart, Release } from '../../cluster/releases';
import { quoted } from '../../util/shell-word';

/** Charts test for the group or for a kind before they render a monitor, and Helm does not derive one from the other. */
export const API_VERSIONS = ['', '/ServiceMonitor', '/PodMonitor']
  .map((kind) => `monitoring.coreos.com/v1${kind}`)
  .join();

export function howToRender(release: Release): string {
  const { chart, folder, sourceId } = release;
  const url = withoutLogin(release.url ?? '');
  const repository = url || sourceId || 'its repository';
  if (folder !== undefined)
    return `this object deploys the folder ${folder} of ${repository}; add that folder to the input`;
  if (!chart)
    return 'this object generates Applications; list them with argocd appset generate, and add them to the input';
  const steps = [
    chart.isInGit
      ? `check out ${repository}`
      : !url && `replace URL with the address of ${sourceId ?? "the chart's repository"}`,
    chart.values.length > 0 && `put the values of ${chart.values.join(' and ')} in values.yaml`,
    `add this command's output to the input: ${helmTemplate(chart, release.namespace, url || 'URL')}`,
  ];
  return `its chart is not rendered; ${steps.filter(Boolean).join(', then ')}`;
}

/** A URL's user and query may hold a credential. If the two cannot be told apart, the whole URL is left out. */
function withoutLogin(url: string): string {
  const [address = '', ...rest] = url.split(/[?#]/);
  return rest.join().includes('@') ? '' : address.replace(/^(\w+:\/\/)?.*@(?!sha256:)/s, '$1');
}

function helmTemplate({ release, name, isInGit, version, values }: Chart, namespace: string, url: string): string {
  const isInIndex = !!name && !isInGit && !url.startsWith('oci://');
  const address = name ? `${url.replace(/\/$/, '')}/${name}` : url;
  const words = [
    ...[release, name && (isInGit || isInIndex) ? name : address].map(asOperand),
    ...(isInIndex ? ['--repo', url] : []),
    ...(version && !isInGit ? ['--version', version] : []),
    ...(namespace ? ['--namespace', namespace] : []),
    ...(values.length ? ['--values', 'values.yaml'] : []),
  ];
  return `helm template ${words.map(quoted).join(' ')} --api-versions ${API_VERSIONS}`;
}

/** Helm would take a word that starts with a dash for a flag. */
function asOperand(word: string): string {
  return word.startsWith('-') ? `./${word}` : word;
}

/** Recognises Helm charts, and the other files from which a tool generates manifests or scrape jobs. */

import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { NotFollowed } from '../../check/results/report';
import { API_VERSIONS } from '../../check/unfollowed/rendering';
import { holdsJobs, SEE_TARGETS } from '../../check/unfollowed/scrape-configs';
import { DNS_LABEL } from '../../kube/names';
import { attempt } from '../../util/attempt';
import { isRecord, memoized } from '../../util/collections';
import { foldersAbove, portablePath, slashed } from '../../util/file-path';
import { UNRENDERED } from '../../yaml/errors';
import { parseYaml } from '../../yaml/parse';
import { adviceToPipe, gapAt, pathArgument } from './gap';
import { textAt } from './obstacles';

export const MAY_ASK_FOR_SCRAPES =
  /^kind: *["']?\w*(?:Monitor|Monitoring|Scrape|ScrapeConfig|Probe|HelmRelease|Application)\b/m;
export const RENDER_TEMPLATE = `${UNRENDERED}; render it, and check the output`;

/** A file is a tool's source if it has both the `path` and the `text`. */
const SOURCES: readonly { path: RegExp; text: RegExp; reason(argument: string): string }[] = [
  {
    path: /(?:^|\/)helmfile(?:\.d)?\/?[^/]*\.ya?ml(?:\.gotmpl)?$/,
    text: /^(?:releases|helmfiles|bases):/m,
    reason: (file) =>
      `this is a helmfile, whose charts are not rendered; ${adviceToPipe(`helmfile -f ${file} template`)}`,
  },
  {
    path: /(?:^|\/)fleet\.yaml$/,
    text: /^helm:/m,
    reason: () => 'this is a Fleet bundle, whose chart is not rendered; add the output of helm template to the input',
  },
  {
    path: /^(?!(?:.*\/)?vendor\/).*\.jsonnet$/,
    text: /(?:service|pod)Monitor|kube-prometheus|scrape_?config|helm\.template/i,
    reason: () => 'this is Jsonnet, which is not evaluated; check the manifests that jsonnet or tk generates from it',
  },
  { path: /\.ya?ml\.(?:j2|tpl|tmpl|gotmpl|tftpl|erb)$/, text: MAY_ASK_FOR_SCRAPES, reason: () => RENDER_TEMPLATE },
];

export function gapOfSource(file: string): NotFollowed | undefined {
  const shown = portablePath(file);
  const source = SOURCES.find(({ path, text }) => path.test(shown) && text.test(textAt(file)));
  return source && gapAt(file, source.reason(pathArgument(file)));
}

/** For a collector's own configuration, such as a prometheus.yml. */
export function gapOfJobs(file: string, text: string): NotFollowed | undefined {
  return holdsJobs(text) ? gapAt(file, `the scrape jobs in this file are not read; ${SEE_TARGETS}`) : undefined;
}

/** The paths that belong to a chart, which may share its folder with manifests: Helm's pkg/chart/v2/loader/load.go. */
const OF_CHART = /^(?:templates|charts|crds|files|ci|values)\/|^(?:Chart|requirements|[^/]*values[^/]*)\.\w+$/;

/** Gives the folder of the outermost chart that a file belongs to, if there is one. */
export function chartsFinder(): (file: string) => string | undefined {
  const isChart = memoized((folder: string) => existsSync(join(folder, 'Chart.yaml')), Infinity);
  return (file) =>
    foldersAbove(file).findLast((folder) => isChart(folder) && OF_CHART.test(slashed(relative(folder, file))));
}

/** A library chart renders nothing, so it leaves no gap. */
export function gapOfChart(folder: string): NotFollowed | undefined {
  const chart = attempt(() => parseYaml(textAt(join(folder, 'Chart.yaml')))[0]);
  const { name, type, dependencies } = isRecord(chart) ? chart : {};
  if (type === 'library') return undefined;
  const path = pathArgument(folder);
  const release = typeof name === 'string' && DNS_LABEL.test(name) ? name : 'release';
  const lacksCharts = Array.isArray(dependencies) && dependencies.length && !existsSync(join(folder, 'charts'));
  const template = `helm template ${release} ${path} --api-versions ${API_VERSIONS}`;
  const command = lacksCharts ? `helm dependency update ${path} && ${template}` : template;
  return gapAt(folder, `this is a Helm chart, whose templates are not rendered; ${adviceToPipe(command)}`);
}

/** Tells the files of Helm charts from manifests. The layout is that of Helm's pkg/chart/v2/loader/load.go. */

import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { NotFollowed } from '../../check/results/report';
import { API_VERSIONS } from '../../check/unfollowed/rendering';
import { DNS_LABEL } from '../../kube/names';
import { attempt } from '../../util/attempt';
import { isRecord, memoized } from '../../util/collections';
import { foldersAbove, slashed } from '../../util/file-path';
import { parseYaml } from '../../yaml/parse';
import { adviceToPipe, gapAt, pathArgument } from './gap';
import { textAt } from './obstacles';

/** A chart may be at the root of a repository that holds manifests too, so only these paths in its folder are its own. */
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

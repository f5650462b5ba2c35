/** VictoriaMetrics' VMServiceScrape, VMPodScrape and VMRule: VictoriaMetrics/operator, factory/vmscrapes. */

import { objectionsOfAgent } from '../../collectors/stacks/victoria-metrics-reader';
import { oneOf, required } from '../../util/constraints';
import type { ScrapeKind } from '../kind';
import { objectionsOfAnyOperator } from '../operator/accept';
import { monitorTargetLabels } from '../operator/labels';
import type { RuleKind } from '../rule-kind';
import { readScrape } from './read';
import { SPEC_SHAPES } from './shapes';
import { writeScrape } from './write';

const GROUP = 'operator.victoriametrics.com';
const VERSION = 'v1beta1';

function scrapeKind(kind: string, via: ScrapeKind['via']): ScrapeKind {
  const apiVersion = `${GROUP}/${VERSION}`;
  return {
    id: kind,
    group: GROUP,
    kind,
    plural: `${kind.toLowerCase()}s`,
    shape: {
      apiVersion: oneOf(apiVersion),
      kind: 'string',
      metadata: 'ignored',
      status: 'ignored',
      spec: required(SPEC_SHAPES[via]),
    },
    via,
    storedIn: 'object',
    choosesPortBy: 'declaration',
    namesFiles: true,
    waysOut: {},
    read: (source) => [readScrape(source, via)],
    write: (job) => ({ apiVersion, kind, spec: writeScrape(job) }),
    accept: (job, settings) => [...objectionsOfAnyOperator(job, settings), ...objectionsOfAgent(job, settings)],
    scrapePool: ({ source }, { position }) =>
      `${via === 'services' ? 'service' : 'pod'}Scrape/${source.namespace}/${source.name}/${position}`,
    targetLabels: monitorTargetLabels,
  };
}

export const victoriaMetricsKinds = [scrapeKind('VMServiceScrape', 'services'), scrapeKind('VMPodScrape', 'pods')];

export const vmRuleKind: RuleKind = { kind: 'VMRule', group: GROUP, version: VERSION, plural: 'vmrules' };

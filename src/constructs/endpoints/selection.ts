/** How users select pods or Services that someone else deploys, and how that is checked. */

import type { Construct } from 'constructs';
import { DNS_LABEL } from '../../kube/names';
import { requirementsOf, selectorDefect } from '../../kube/selector';
import type { Selected } from '../../prometheus/job';
import { compact, unique } from '../../util/collections';
import { checkBoolean, checkLabels, checkList, checkName, checkObject, misuse } from '../props/checks';
import { checkKeys } from '../props/option-keys';
import { type ExternalPods, podsNamedBy } from './endpoint-pods';

/** How an expression tests a label. */
export enum SelectorOperator {
  /** The label has one of the values. */
  IN = 'In',
  /** The label is absent, or has none of the values. */
  NOT_IN = 'NotIn',
  /** The label is present. */
  EXISTS = 'Exists',
  /** The label is absent. */
  DOES_NOT_EXIST = 'DoesNotExist',
}

/** One entry of a label selector's `matchExpressions`. */
export interface SelectorExpression {
  /** The label's key. */
  readonly key: string;
  /** How the label is tested. */
  readonly operator: SelectorOperator;

  /**
   * The values for `IN` and `NOT_IN`.
   *
   * @default - none
   */
  readonly values?: string[];
}

/** Selects pods or Services that someone else deploys. Give `labels`, `expressions` or both. */
export interface ScrapeSelector {
  /**
   * The labels that each pod or Service must have.
   *
   * @default - none
   */
  readonly labels?: Record<string, string>;

  /**
   * Further conditions on the labels. Each pod or Service must meet all of them.
   *
   * @default - none
   */
  readonly expressions?: SelectorExpression[];

  /**
   * The namespaces to look in.
   *
   * With one namespace, the monitor goes there. With several, it goes in the chart's namespace. A collector that cannot
   * yet discover targets in one of them gets a Role there.
   *
   * @default - the chart's namespace
   */
  readonly namespaces?: string[];

  /**
   * Whether to look in every namespace. It cannot be combined with `namespaces`.
   *
   * For a collector that cannot discover targets in every namespace, it throws until you set `grantDiscovery`.
   *
   * @default false
   */
  readonly anyNamespace?: boolean;
}

/**
 * The pods that a selector finds. `via` is both the name of the selector's prop and what it selects.
 *
 * `home` is the namespace that the user gave the monitor. It is used as the pods' namespace if they are in several.
 */
export function selectedPods(where: Construct, via: Selected, given: ScrapeSelector, home?: string): ExternalPods {
  checkObject(where, via, given);
  checkKeys(where, given, ['labels', 'expressions', 'namespaces', 'anyNamespace'], via);
  const selector = labelSelectorOf(where, via, given);
  const named = namespacesOf(where, via, given);
  const namespaces = named === 'all' || named.length > 1 ? named : undefined;
  const labels = selector.matchLabels ?? {};
  return {
    ...podsNamedBy(where, labels, { namespace: namespaces ? home : named[0] }),
    podLabels: via === 'pods' ? labels : {},
    selection: { via, selector, namespaces },
    whyUnknown: `someone else deploys these ${via === 'pods' ? 'pods' : 'Services'}`,
  };
}

function labelSelectorOf(where: Construct, via: Selected, { labels, expressions }: ScrapeSelector) {
  checkLabels(where, 'label', labels);
  checkList(where, `${via}.expressions`, expressions, 'objects');
  const matchExpressions = (expressions ?? []).map((expression, i) => {
    const what = `${via}.expressions[${i}]`;
    checkKeys(where, expression, ['key', 'operator', 'values'], what);
    checkList(where, `${what}.values`, expression.values, 'strings');
    const { key, operator, values } = expression;
    const copy = compact({ key, operator, values: values?.length ? [...values] : undefined });
    const defect = selectorDefect(requirementsOf({ matchExpressions: [copy] }));
    if (defect) throw misuse(where, `${what} is not valid, because ${defect}; correct it`);
    return copy;
  });
  const matchLabels = Object.keys(labels ?? {}).length ? { ...labels } : undefined;
  if (matchExpressions.length) return { matchLabels, matchExpressions };
  if (matchLabels) return { matchLabels };
  throw misuse(where, `${via} has no labels or expressions, so it would select all ${via}; set labels or expressions`);
}

function namespacesOf(where: Construct, via: Selected, { namespaces, anyNamespace }: ScrapeSelector) {
  checkBoolean(where, `${via}.anyNamespace`, anyNamespace ?? undefined);
  checkList(where, `${via}.namespaces`, namespaces, 'strings');
  if (!namespaces) return anyNamespace ? 'all' : [];
  if (anyNamespace) throw misuse(where, `${via} has both namespaces and anyNamespace; remove one`);
  if (!namespaces.length) throw misuse(where, `${via}.namespaces is empty; list at least one, or leave it out`);
  return unique(namespaces.map((name) => checkName(where, 'namespace', name, DNS_LABEL)));
}

/** Holds what `ScrapeDefaults` sets for each scope, and finds the value that applies to a construct. */

import type { Duration } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { Collector } from '../../collectors/stacks/collector';
import { cached } from '../../util/collections';
import { misuse } from './checks';
import type { Grafana } from './grafana';

/** The values that the constructs in a scope use where their own props are not set. */
export interface ScrapeDefaultsOptions {
  /**
   * The collectors that should scrape, and evaluate rules.
   *
   * The check also judges the scope's hand-written and Helm monitors against these collectors. `MetricsReaderRBAC` does
   * not use them, because naming a collector there grants it a right.
   *
   * @default - the collectors of the enclosing scope
   */
  readonly collectors?: Collector[];

  /**
   * How often the collectors scrape. It does not apply to the evaluation of rules.
   *
   * @default - the interval of the enclosing scope, or else each collector's own interval
   */
  readonly interval?: Duration;

  /**
   * How long a scrape may take. A scrape whose interval is shorter than this gets its interval as its timeout.
   *
   * @default - the timeout of the enclosing scope, or else each collector's own timeout
   */
  readonly timeout?: Duration;

  /**
   * The Grafana that should load the dashboards.
   *
   * @default - the Grafana of the enclosing scope, or else the Grafana that comes with each collector's stack
   */
  readonly grafana?: Grafana;
}

/** The defaults that apply to a scrape. */
export const DEFAULT_KEYS = ['collectors', 'interval', 'timeout'] as const;

type Key = keyof ScrapeDefaultsOptions;

interface ScopeDefaults {
  values: ScrapeDefaultsOptions;
  /** For each key, the first construct that has looked for its value in this scope. */
  readonly takers: Partial<Record<Key, IConstruct>>;
}

const byScope = new WeakMap<IConstruct, ScopeDefaults>();
const defaultsIn = (scope: IConstruct) => cached(byScope, scope, (): ScopeDefaults => ({ values: {}, takers: {} }));

/** Throws if a construct was already made without one of the values, because it would silently keep the old value. */
export function setDefaults(scope: IConstruct, values: ScrapeDefaultsOptions): void {
  const defaults = defaultsIn(scope);
  const late = (Object.keys(values) as Key[]).find((key) => defaults.takers[key]);
  if (late) {
    const taker = defaults.takers[late]?.node.path;
    throw misuse(
      'ScrapeDefaults',
      `${late} is set after ${taker} was made without it; call configure before you make that construct`,
    );
  }
  defaults.values = { ...defaults.values, ...values };
}

/** The value of the nearest scope that has one. */
export function defaultOf<K extends Key>({ node }: IConstruct, key: K): ScrapeDefaultsOptions[K] {
  return node.scopes.map((scope) => byScope.get(scope)?.values[key]).findLast((value) => value !== undefined);
}

/** Like `defaultOf`, for a construct that writes the value into its objects. The value can then no longer change. */
export function takeDefault<K extends Key>(where: IConstruct, key: K): ScrapeDefaultsOptions[K] {
  for (let scope: IConstruct | undefined = where; scope; scope = scope.node.scope) {
    const { values, takers } = defaultsIn(scope);
    takers[key] ??= where;
    if (values[key] !== undefined) return values[key];
  }
  return undefined;
}

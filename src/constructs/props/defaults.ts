/** Holds what `ScrapeDefaults` sets for each scope, and finds the value that applies to a construct. */

import type { Duration } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { Collector } from '../../collectors/stacks/collector';
import { cached } from '../../util/collections';
import { misuse } from './checks';
import type { Grafana } from './grafana';

/** What the constructs in a scope use where their own props say nothing. */
export interface ScrapeDefaultsOptions {
  /**
   * The collectors that should scrape, and evaluate rules. The check follows hand-written monitors to them too.
   *
   * @default - those of the enclosing scope
   */
  readonly collectors?: Collector[];

  /**
   * How often they scrape.
   *
   * @default - that of the enclosing scope, or else each collector's own
   */
  readonly interval?: Duration;

  /**
   * How long a scrape may take. A scrape with a shorter interval gets that interval as its timeout.
   *
   * @default - that of the enclosing scope, or else each collector's own
   */
  readonly timeout?: Duration;

  /**
   * The Grafana that should load the dashboards.
   *
   * @default - that of the enclosing scope, or else the one that each collector's stack comes with
   */
  readonly grafana?: Grafana;
}

/** The defaults that a scrape takes. */
export const DEFAULT_KEYS = ['collectors', 'interval', 'timeout'] as const;

type Key = keyof ScrapeDefaultsOptions;

interface ScopeDefaults {
  values: ScrapeDefaultsOptions;
  /** For each key, the first construct that has looked for its value in this scope. */
  readonly takers: Partial<Record<Key, IConstruct>>;
}

const byScope = new WeakMap<IConstruct, ScopeDefaults>();
const defaultsIn = (scope: IConstruct) => cached(byScope, scope, (): ScopeDefaults => ({ values: {}, takers: {} }));

/** Throws if a construct was already made without one of the values, since it would keep the old one in silence. */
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

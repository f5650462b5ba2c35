import { Construct, type IConstruct } from 'constructs';
import { checkObject, millisecondsOf, misuse, show } from './props/checks';
import { collectorsOf } from './props/collectors';
import { DEFAULT_KEYS, type ScrapeDefaultsOptions, setDefaults } from './props/defaults';
import { checkGrafana } from './props/grafana';
import { checkKeys, picked } from './props/option-keys';
import { ScrapeCheck } from './synthesis/scrape-check';

/**
 * The default collectors, interval, timeout and Grafana for every construct in a scope.
 *
 * For each setting, the nearest scope that sets it applies, and a construct's own prop overrides every scope.
 */
export class ScrapeDefaults {
  /** Returns the defaults of an app, a chart or any other construct. */
  static of(scope: IConstruct): ScrapeDefaults {
    if (Construct.isConstruct(scope)) return new ScrapeDefaults(scope);
    throw misuse('ScrapeDefaults.of', `the scope is ${show(scope)}; pass an app, a chart or another construct`);
  }

  private constructor(private readonly scope: IConstruct) {}

  /**
   * Sets the given defaults, and keeps the others.
   *
   * Call it before you make the scope's constructs. It throws if a construct was already made without the new value.
   */
  configure(options: ScrapeDefaultsOptions): void {
    const where = 'ScrapeDefaults';
    checkObject(where, 'options', options);
    const keys = [...DEFAULT_KEYS, 'grafana'] as const;
    checkKeys(where, options, keys);
    const { collectors, interval, timeout, grafana } = options ?? {};
    checkGrafana(where, grafana);
    const longest = interval === undefined ? Infinity : millisecondsOf(where, 'interval', interval);
    if (timeout !== undefined && millisecondsOf(where, 'timeout', timeout) > longest) {
      throw misuse(where, 'timeout is longer than interval; lower the timeout or raise the interval');
    }
    const values = { collectors: collectors && collectorsOf(where, collectors), interval, timeout, grafana };
    setDefaults(this.scope, picked(values, keys));
    ScrapeCheck.of(this.scope);
  }
}

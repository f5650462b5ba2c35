import { ApiObject, Chart } from 'cdk8s';
import { Construct, type IConstruct } from 'constructs';
import { type CheckOptions, checkManifests, engineOptions } from '../../check/check-manifests';
import { formatPart } from '../../check/report/text';
import {
  activeFindings,
  FailOn,
  fails,
  isUnsettled,
  narrowReport,
  type Report,
  type ScrapeResult,
  unaccepted,
} from '../../check/results/report';
import { isRuleId } from '../../check/warnings/catalogue';
import { ANNOTATIONS } from '../../kube/own-keys';
import { checkMember, misuse, secondCopy, show } from '../props/checks';
import { checkKeys } from '../props/option-keys';
import { judgeScrapes, manifestsIn, type ToScrapeOptions } from './assertion';
import { checkApp, checkFailure, ourObjects, refuseOverwrites } from './check-app';
import { SynthHook } from './hook';
import { objectsOf, preview, type Rendered } from './render';

/** Settings of the check that runs at synthesis. */
export interface ScrapeCheckOptions extends CheckOptions {
  /**
   * Whether the check runs.
   *
   * @default true
   */
  readonly enabled?: boolean;

  /**
   * What fails synthesis.
   *
   * @default FailOn.ERROR
   */
  readonly failOn?: FailOn;

  /**
   * Whether scrapes that involve none of this library's constructs can fail synthesis too.
   *
   * @default false - their findings are only printed to standard error
   */
  readonly allScrapes?: boolean;
}

// A registered symbol, so that a second installed copy of this package finds the check of the first.
const INSTANCE = Symbol.for('cdk8s-scrape.ScrapeCheck');

/** The check that follows every scrape in an app when it is synthesized. Any construct of this library turns it on. */
export class ScrapeCheck {
  /** The check of the app that holds `scope`. */
  static of(scope: IConstruct): ScrapeCheck {
    const { root } = scope.node;
    if (!(INSTANCE in root)) Object.defineProperty(root, INSTANCE, { value: new ScrapeCheck(root) });
    const check: unknown = Reflect.get(root, INSTANCE);
    if (!(check instanceof ScrapeCheck)) throw secondCopy(scope, 'another construct of this app');
    const chart = scope.node.scopes.findLast(Chart.isChart);
    if (chart) check.hook.watch(chart);
    return check;
  }

  /** Follows every scrape in a list of Kubernetes objects. It is the function `checkManifests`, for every language. */
  static checkManifests(objects: unknown[], options: CheckOptions = {}): Report {
    return checkManifests(objects, options);
  }

  /**
   * Throws unless there is at least one scrape, and each is either `up`, or `unknown` with `acceptUnknown` set.
   *
   * It is the matcher `toScrape`, for every language and test runner.
   *
   * @param subject - an app, a chart or any construct, a list of objects, or YAML text
   */
  static assertScrapes(subject: unknown, options: ToScrapeOptions = {}): void {
    const { pass, message } = ScrapeCheck._judge('ScrapeCheck.assertScrapes', subject, options);
    if (!pass) throw new Error(message());
  }

  /**
   * The test behind `assertScrapes` and the matcher. It does not turn the check on.
   *
   * @internal
   */
  static _judge(caller: string, subject: unknown, given: ToScrapeOptions) {
    checkKeys(caller, given, ['allowUnknown', 'complete', 'namespace', 'collectors']);
    const { allowUnknown = false, ...options } = given;
    if (!Construct.isConstruct(subject)) {
      return judgeScrapes(checkManifests(manifestsIn(caller, subject), options), allowUnknown);
    }
    const { root } = subject.node;
    const installed = INSTANCE in root ? ScrapeCheck.of(root) : undefined;
    const rendered = installed?.hook.preview() ?? preview(objectsOf(root));
    const { about } = checkApp(rendered, { ...installed?.options, ...options });
    const report = about(({ node }) => node.scopes.includes(subject));
    return judgeScrapes(report, allowUnknown);
  }

  private readonly hook: SynthHook;
  private options: ScrapeCheckOptions = {};
  private lastPrinted?: string;

  private constructor(root: IConstruct) {
    this.hook = new SynthHook(root, () => this.options.enabled !== false, this.inspect.bind(this));
  }

  /** Changes the given settings for the whole app, and keeps the others. */
  configure(options: ScrapeCheckOptions): void {
    checkKeys('ScrapeCheck', options, ['enabled', 'failOn', 'allScrapes', 'complete', 'namespace', 'collectors']);
    checkMember('ScrapeCheck', 'failOn', options.failOn, FailOn);
    // This throws on a bad option now, and not later at synthesis.
    engineOptions(options);
    this.options = { ...this.options, ...options };
    this.hook.singleCharts.forget();
  }

  /** The report on the app as it is now. It neither prints nor throws on findings. */
  report(): Report {
    return checkApp(this.hook.preview(), this.options).report;
  }

  /** Suppresses one rule's findings on the Kubernetes object of `construct`. The verdicts of scrapes do not change. */
  suppress(construct: IConstruct, rule: string, reason: string): void {
    if (!isRuleId(rule)) throw misuse(construct, `${show(rule)} is not a rule; use the id that the finding shows`);
    if (!reason?.trim()) throw misuse(construct, `suppressing ${rule} needs a reason; say why it is acceptable`);
    if (!ApiObject.isApiObject(construct) && !construct.node.defaultChild) {
      throw misuse(
        construct,
        'this construct is not a single Kubernetes object; pass the construct that the finding names',
      );
    }
    ApiObject.of(construct).metadata.addAnnotation(ANNOTATIONS.suppressPrefix + rule, reason);
  }

  private inspect(rendered: readonly Rendered[]): readonly (readonly IConstruct[])[] {
    refuseOverwrites(rendered);
    const { failOn = FailOn.ERROR, allScrapes } = this.options;
    const checked = checkApp(rendered, this.options);
    // What was not followed may involve any object, so it counts with or without allScrapes.
    const notFollowed = failOn === FailOn.UNKNOWN ? unaccepted(checked.report) : [];
    const shown = noteworthy({ ...checked.report, notFollowed });
    if (!shown.scrapes.length && !shown.findings.length && !notFollowed.length) return checked.objects;

    const counted = allScrapes ? checked.report : checked.about((object) => ourObjects.has(object));
    if (fails({ ...counted, notFollowed }, failOn)) {
      throw checkFailure(`cdk8s-scrape: the scrape check failed\n\n${formatForSynthesis(shown, checked.report)}`);
    }
    const text = `cdk8s-scrape:\n${formatForSynthesis(shown, checked.report)}`;
    if (text !== this.lastPrinted) process.stderr.write(text);
    this.lastPrinted = text;
    return checked.objects;
  }
}

function formatForSynthesis(shown: Report, whole: Report): string {
  const text = formatPart(shown, whole);
  const namesFlag = /--(complete|collector|namespace)\b/.test(text);
  const advice =
    'At synthesis, give these flags as options of ScrapeCheck.of(app).configure(). If an unknown scrape is expected, give its Scrape the reason as acceptUnknown.';
  return namesFlag ? `${text}${advice}\n` : text;
}

/** Keeps the findings that are not suppressed, the scrapes that they affect, and the scrapes that are unsettled. */
function noteworthy(report: Report): Report {
  const findings = activeFindings(report.findings);
  const affected = new Set(findings.flatMap(({ scrapes }) => scrapes));
  const isNoteworthy = (i: number) => affected.has(i) || isUnsettled(report.scrapes[i] as ScrapeResult);
  return narrowReport({ ...report, findings }, isNoteworthy, () => true);
}

import { ApiObject, Chart } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { type CheckOptions, checkManifests, engineOptions } from '../../check/check-manifests';
import { formatReport } from '../../check/report/text';
import { FailOn, fails, isUnsettled, narrowReport, type Report, type ScrapeResult } from '../../check/results/report';
import { isRuleId } from '../../check/warnings/catalogue';
import { ANNOTATIONS } from '../../kube/own-keys';
import { checkMember } from '../props/checks';
import { misuse, misuseMessage, show } from '../props/misuse';
import { checkKeys } from '../props/option-keys';
import { judgeScrapes, type ToScrapeOptions } from './assertion';
import { checkApp, differingNamesakes, pathOf } from './check-app';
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
   * @default false - their findings go to standard error
   */
  readonly allScrapes?: boolean;
}

// A registered symbol, so that two installed copies of this package share one check for an app.
const INSTANCE = Symbol.for('cdk8s-scrape.ScrapeCheck');

/** The check that follows every scrape in an app when it is synthesized. Any construct of this library turns it on. */
export class ScrapeCheck {
  /** The check of the app that holds `scope`. */
  static of(scope: IConstruct): ScrapeCheck {
    const { root } = scope.node;
    if (!(INSTANCE in root)) Object.defineProperty(root, INSTANCE, { value: new ScrapeCheck(root) });
    const check: ScrapeCheck = Reflect.get(root, INSTANCE);
    const chart = scope.node.scopes.findLast(Chart.isChart);
    // The check may be that of an older installed copy, which has no such method.
    if (chart) check.hook.watch?.(chart);
    return check;
  }

  /** Follows every scrape in a list of Kubernetes objects. It is the function `checkManifests`, for every language. */
  static checkManifests(objects: unknown[], options: CheckOptions = {}): Report {
    return checkManifests(objects, options);
  }

  /**
   * Throws unless there is at least one scrape, and each is up, or unknown and accepted.
   *
   * It is the matcher `toScrape`, for every language and test runner.
   *
   * @param subject - an app, a chart or any construct, a list of objects, or YAML text
   */
  static assertScrapes(subject: unknown, options: ToScrapeOptions = {}): void {
    const { pass, message } = judgeScrapes('ScrapeCheck.assertScrapes', subject, options, ScrapeCheck._reportOn);
    if (!pass) throw new Error(message());
  }

  /**
   * The report on the scrapes that involve `scope`, without turning the check on.
   *
   * @internal
   */
  static _reportOn(scope: IConstruct, options: CheckOptions): Report {
    const { root } = scope.node;
    const installed: ScrapeCheck | undefined = Reflect.get(root, INSTANCE);
    const rendered = installed instanceof ScrapeCheck ? installed.hook.preview() : preview(objectsOf(root));
    const checked = checkApp(rendered, engineOptions({ ...installed?.options, ...options }));
    return checked.about((object) => object.node.scopes.includes(scope));
  }

  private readonly hook: SynthHook;
  private options: ScrapeCheckOptions = {};
  private lastPrinted?: string;

  private constructor(root: IConstruct) {
    this.hook = new SynthHook(root, {
      isOn: () => this.options.enabled !== false,
      inspect: (rendered) => this.inspect(rendered),
    });
  }

  /** Changes the given settings for the whole app, and keeps the others. */
  configure(options: ScrapeCheckOptions): void {
    checkKeys('ScrapeCheck', options, ['enabled', 'failOn', 'allScrapes', 'complete', 'namespace', 'collectors']);
    checkMember('ScrapeCheck', 'failOn', options.failOn, FailOn);
    // This throws on a bad option now, and not later at synthesis.
    engineOptions(options);
    this.options = { ...this.options, ...options };
    this.hook.forget();
  }

  /** The report on the app as it stands. It neither prints nor throws on findings. */
  report(): Report {
    return checkApp(this.hook.preview(), engineOptions(this.options)).report;
  }

  /** Accepts one rule's findings on the object that `construct` stands for. Verdicts stay as they are. */
  suppress(construct: IConstruct, rule: string, reason: string): void {
    if (!isRuleId(rule)) throw misuse(construct, `${show(rule)} is not a rule; use the id that the finding shows`);
    if (!reason?.trim()) throw misuse(construct, `suppressing ${rule} needs a reason; say why it is acceptable`);
    if (!ApiObject.isApiObject(construct) && !construct.node.defaultChild) {
      throw misuse(construct, 'this construct is not one object; pass the one that the finding names');
    }
    ApiObject.of(construct).metadata.addAnnotation(ANNOTATIONS.suppressPrefix + rule, reason);
  }

  private inspect(rendered: readonly Rendered[]): readonly (readonly IConstruct[])[] {
    refuseOverwrites(rendered);
    const { failOn = FailOn.ERROR, allScrapes } = this.options;
    const checked = checkApp(rendered, engineOptions(this.options));
    const shown = noteworthy(checked.report);
    if (!shown.scrapes.length && !shown.findings.length) return checked.objects;

    if (fails(allScrapes ? checked.report : checked.about(isOurs), failOn)) {
      throw checkFailure(`cdk8s-scrape: the scrape check failed\n\n${formatForSynthesis(shown)}`);
    }
    const text = `cdk8s-scrape:\n${formatForSynthesis(shown)}`;
    if (text !== this.lastPrinted) process.stderr.write(text);
    this.lastPrinted = text;
    return checked.objects;
  }
}

function formatForSynthesis(report: Report): string {
  const text = formatReport(report);
  const namesFlag = /--(complete|collector|namespace)\b/.test(text);
  return namesFlag ? `${text}At synthesis, give such flags as options of ScrapeCheck.of(app).configure().\n` : text;
}

/** Keeps the findings that are not suppressed, the scrapes that they affect, and the scrapes that are unsettled. */
function noteworthy(report: Report): Report {
  const findings = report.findings.filter(({ suppressed }) => !suppressed);
  const affected = new Set(findings.flatMap(({ scrapes }) => scrapes));
  const isNoteworthy = (i: number) => affected.has(i) || isUnsettled(report.scrapes[i] as ScrapeResult);
  return narrowReport({ ...report, findings }, isNoteworthy, () => true);
}

/** A name that we derive may be one that an included chart uses, and then one object would overwrite the other. */
function refuseOverwrites(rendered: readonly Rendered[]): void {
  const nameOf = ({ json }: Rendered) => (json.metadata as { name?: unknown } | undefined)?.name;
  const foreignNames = new Set(rendered.filter(({ object }) => !isOurs(object)).map(nameOf));
  for (const same of differingNamesakes(rendered.filter((one) => foreignNames.has(nameOf(one))))) {
    for (const ours of same.filter(({ object }) => isOurs(object))) {
      const other = same.find((one) => one !== ours && one.chart === ours.chart);
      if (!other) continue;
      const message = misuseMessage(
        pathOf(ours.object),
        `${ours.json.kind} ${nameOf(ours)} is also made by ${pathOf(other.object)}; give one of them another name in its metadata, or adopt the existing one`,
      );
      throw checkFailure(message);
    }
  }
}

// A registered symbol, so that the check of one installed copy of this package knows the objects of another.
const OURS = Symbol.for('cdk8s-scrape.ours');

export function markAsOurs(object: ApiObject): void {
  Reflect.set(object, OURS, true);
}

/** Whether our constructs made or adopted the object. */
export function isOurs(object: IConstruct): boolean {
  return OURS in object;
}

/** The error of a failed check. Its text names the constructs, and a stack trace would show only cdk8s and us. */

let latest: Error | undefined;

export function checkFailure(message: string): Error {
  if (!latest) process.on('uncaughtExceptionMonitor', takeOverIfOurs);
  latest = new Error(message);
  latest.stack = `Error: ${message}`;
  return latest;
}

/** Node would put a line of our source and its own version around the text. An app's own handler is left to act. */
function takeOverIfOurs(error: Error): void {
  if (error !== latest || process.listenerCount('uncaughtException')) return;
  process.once('uncaughtException', () => {
    process.exitCode = 1;
    process.stderr.write(`${error.message.trimEnd()}\n`, () => process.exit());
  });
}

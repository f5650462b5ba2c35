/** Checks the values that users pass, and words the errors about them. */

import type { ApiObjectMetadata, Duration } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { printable } from '../../check/report/text';
import { DNS_LABEL, isPort, LABEL_KEY, LABEL_VALUE, type NameRule } from '../../kube/names';
import { isLabelKey } from '../../kube/selector';
import { isRecord } from '../../util/collections';

/** A construct, or the name of a call that has none yet. */
export type Where = IConstruct | string;

/** Makes the error for a user's mistake. `text` gives the value that is wrong, and says how to correct it. */
export function misuse(where: Where, text: string): Error {
  return new Error(misuseMessage(where, text));
}

export function misuseMessage(where: Where, text: string): string {
  return printable(`${typeof where === 'string' ? where : where.node.path}: ${text}`);
}

/** Reports a mistake that leaves the output working. */
export function warn(where: IConstruct, text: string): void {
  process.stderr.write(`cdk8s-scrape: ${misuseMessage(where, text)}\n`);
}

export function show(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  return typeof value === 'object' && value ? (Array.isArray(value) ? 'a list' : 'an object') : String(value);
}

/** Two installed copies would each wrap the app, and neither would know the other's objects. */
export function secondCopy(where: Where, what: string): Error {
  return misuse(
    where,
    `${what} comes from a second installed copy of cdk8s-scrape; install it once, for example by running npm dedupe`,
  );
}

/** A rule for `checkName` that accepts a string which matches `pattern`, and does not match `forbidden`. */
export function textRule(allows: string, pattern: RegExp, forbidden?: RegExp): NameRule {
  return { allows, test: (text) => typeof text === 'string' && pattern.test(text) && !forbidden?.test(text) };
}

export const SOME_TEXT = textRule('some text', /\S/);

export function checkName(where: Where, what: string, value: unknown, rule: NameRule): string {
  if (rule.test(value)) return value as string;
  if (isRecord(value) && typeof value.produce === 'function')
    throw misuse(where, `${what} is a Lazy, but its value is needed before synthesis; pass a plain string`);
  throw misuse(where, `${what} ${show(value)} is not valid; use ${rule.allows}`);
}

/** Checks an optional prop that holds options. */
export function checkObject(where: Where, what: string, value: unknown): void {
  if (value != null && !isRecord(value))
    throw misuse(where, `${what} is ${show(value)}; pass an object, or leave it out`);
}

/** Checks an optional list. A list of strings may contain objects, because a string may be a Lazy. */
export function checkList(where: Where, what: string, value: unknown, of: 'objects' | 'strings'): void {
  if (value == null) return;
  if (!Array.isArray(value)) throw misuse(where, `${what} is ${show(value)}; pass a list of ${of}`);
  const bad = value.findIndex((item) => !isRecord(item) && (of === 'objects' || typeof item !== 'string'));
  if (bad >= 0) throw misuse(where, `${what}[${bad}] is ${show(value[bad])}; remove it, or pass only ${of}`);
}

export function checkPort(where: Where, what: string, value: unknown): number {
  if (isPort(value)) return value;
  const forName = what === 'port' && typeof value === 'string' ? ", or give a port's name as portName" : '';
  throw misuse(where, `${what} ${show(value)} is not valid; use a whole number from 1 to 65535${forName}`);
}

export function checkLabels(where: Where, what: string, labels: Record<string, unknown> = {}): void {
  checkObject(where, `the ${what} map`, labels);
  for (const [key, value] of Object.entries(labels ?? {})) {
    if (!isLabelKey(key)) checkName(where, `${what} key`, key, LABEL_KEY);
    // A Lazy has no value yet; the checker sees it at synthesis.
    if (!isRecord(value) && !LABEL_VALUE.test(value)) checkName(where, `${what} value of ${key}`, value, LABEL_VALUE);
  }
}

export function checkMetadata(where: IConstruct, metadata: ApiObjectMetadata | undefined, nameRule: NameRule): void {
  checkObject(where, 'metadata', metadata);
  checkObject(where, 'annotations', metadata?.annotations);
  if (metadata?.name !== undefined) checkName(where, 'name', metadata.name, nameRule);
  if (metadata?.namespace !== undefined) checkName(where, 'namespace', metadata.namespace, DNS_LABEL);
  checkLabels(where, 'label', metadata?.labels);
}

/** Checks a member of an enum, as plain JavaScript and casts let any value through. */
export function checkMember<T>(where: Where, what: string, value: T | undefined, members: Record<string, T>): void {
  if (value !== undefined && !Object.values(members).includes(value)) {
    throw misuse(where, `${what} ${show(value)} is not valid; use one of ${Object.values(members).join(', ')}`);
  }
}

export function checkBoolean(where: Where, what: string, value: boolean | undefined): void {
  checkMember(where, what, value, { true: true, false: false });
}

/** Checks a value that must come from a static factory method, such as a `MetricsTls`. */
export function checkInstance(
  where: Where,
  what: string,
  value: unknown,
  type: { readonly prototype: object },
  example: string,
): void {
  if (isRecord(value) && Object.getPrototypeOf(value) === type.prototype) return;
  if (isRecord(value) && '_spec' in value) throw secondCopy(where, what);
  throw misuse(where, `${what} is ${show(value)}; pass a value such as ${example}`);
}

/** Returns the namespace, or throws with `reason`, which says why a namespace is needed. */
export function needNamespace(where: IConstruct, namespace: string | undefined, reason: string): string {
  if (namespace) return checkName(where, 'namespace', namespace, DNS_LABEL);
  throw misuse(
    where,
    `${reason}, but the workload's namespace is unknown; set namespace on the chart or in the workload's metadata; for a workload from Helm, pass it to Scrape, adopt or fromWorkload`,
  );
}

/** Prometheus reads a duration of 0 as "not set", so only some settings allow it. */
export function millisecondsOf(where: Where, what: string, duration: Duration, minimum = 1): number {
  if (typeof duration?.toMilliseconds !== 'function') {
    throw misuse(where, `${what} is ${show(duration)}; pass a Duration, such as Duration.seconds(30)`);
  }
  const exact = duration.toMilliseconds({ integral: false });
  const whole = Math.round(exact);
  if (!Number.isSafeInteger(whole) || whole < minimum || Math.abs(exact - whole) > 1e-6) {
    throw misuse(where, `${what} ${exact}ms is not valid; use a whole number of milliseconds, at least ${minimum}`);
  }
  return whole;
}

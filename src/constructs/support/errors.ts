import type { ApiObjectMetadata } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { printable } from '../../check/text';
import { isRecord } from '../../kube/collections';
import { DNS_LABEL, isPort, LABEL_KEY, LABEL_VALUE, type NameRule } from '../../kube/names';
import { isLabelKey } from '../../kube/selector';

/** An error about a construct, or about a call that has none yet. The text gives the value and the way out. */
export function misuse(where: IConstruct | string, text: string): Error {
  return new Error(printable(`${typeof where === 'string' ? where : where.node.path}: ${text}`));
}

export function show(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  return typeof value === 'object' && value ? (Array.isArray(value) ? 'a list' : 'an object') : String(value);
}

export function checkName(where: IConstruct | string, what: string, value: unknown, rule: NameRule): string {
  if (!rule.test(value)) throw misuse(where, `${what} ${show(value)} is not valid; use ${rule.allows}`);
  return value as string;
}

export function checkPort(where: IConstruct | string, what: string, value: unknown): number {
  if (!isPort(value)) throw misuse(where, `${what} ${show(value)} is not valid; use a whole number from 1 to 65535`);
  return value;
}

export function checkLabels(where: IConstruct, what: string, labels: Record<string, unknown> = {}): void {
  for (const [key, value] of Object.entries(labels)) {
    if (!isLabelKey(key)) checkName(where, `${what} key`, key, LABEL_KEY);
    // A Lazy has no value yet; the checker sees it at synthesis.
    if (!isRecord(value) && !LABEL_VALUE.test(value)) checkName(where, `${what} value of ${key}`, value, LABEL_VALUE);
  }
}

export function checkMetadata(where: IConstruct, metadata: ApiObjectMetadata | undefined, nameRule: NameRule): void {
  if (metadata?.name !== undefined) checkName(where, 'name', metadata.name, nameRule);
  if (metadata?.namespace !== undefined) checkName(where, 'namespace', metadata.namespace, DNS_LABEL);
  checkLabels(where, 'label', metadata?.labels);
}

/** For callers whose language, or cast, let another value through. */
export function checkMember<T>(
  where: IConstruct | string,
  what: string,
  value: T | undefined,
  members: Record<string, T>,
): void {
  if (value !== undefined && !Object.values(members).includes(value)) {
    throw misuse(where, `${what} ${show(value)} is not valid; use one of ${Object.values(members).join(', ')}`);
  }
}

export function needNamespace(where: IConstruct, namespace: string | undefined, reason: string): string {
  if (namespace) return namespace;
  throw misuse(
    where,
    `${reason}, but the workload's namespace is unknown; set namespace on the chart or in the workload's metadata, or pass it to adopt`,
  );
}

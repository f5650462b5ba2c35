/** Applies relabeling rules to a set of labels, as Prometheus does. */

import { createHash } from 'node:crypto';
import type { Maybe } from '../util/maybe';
import { ANYTHING, GENERATED, isKnown, POD_IP, SOME_NAME } from '../util/placeholder';
import { escapeRegex, Regex } from './regex';
import { isBadLabelName, type NameScheme } from './values';

/** The labels that discovery attaches on request, none of which a manifest determines. */
const ATTACHED = /^__meta_kubernetes_(node|namespace)_./;
/** A longer value counts as unknown. Only rules that read their own output can make one. */
const MAX_VALUE = 65_536;
/** Each labelmap can double the number of labels, or the length of a name. Past these limits it is not followed. */
const MAX_LABELS = 10_000;
const MAX_NAME = 1024;
/** Past this many buckets, a hash is treated as unknown text instead of trying each bucket. */
const MAX_BUCKETS = 64;

/** One rule of relabeling. */
export interface RelabelRule {
  readonly action?: string;
  readonly sourceLabels?: string[];
  readonly separator?: string;
  readonly regex?: string;
  readonly modulus?: number;
  readonly targetLabel?: string;
  readonly replacement?: string;
  /** Set for a rule with an action or a condition that Prometheus lacks. Its effect is not worked out. */
  readonly isForeign?: boolean;
}

export interface Relabeled {
  readonly kept: Maybe;
  /** The index of the rule that drops the labels, or may. */
  readonly rule?: number;
  /** The text that this rule read from its source labels. */
  readonly input?: string;
  /** Whether that rule keeps some buckets of a hash and drops others. */
  readonly isSharded?: boolean;
}

export function actionOf(rule: RelabelRule): string {
  return (rule.action || 'replace').toLowerCase();
}

/** Whether the rule keeps or drops whole series or targets, and changes no label. */
export function isFilter(rule: RelabelRule): boolean {
  return /^(keep|drop)/.test(actionOf(rule));
}

/** Whether the name of the label that the rule writes depends on what it reads. */
export function writesAnyName(rule: RelabelRule): boolean {
  return actionOf(rule) === 'labelmap' || !!rule.targetLabel?.includes('$');
}

export function showRule(rule: RelabelRule): string {
  const { sourceLabels = [], regex = '(.*)' } = rule;
  const action = actionOf(rule);
  const read = sourceLabels.length ? ` on ${sourceLabels.join(', ')}` : ' and no sourceLabels';
  const source = action.startsWith('label') ? '' : read;
  return `${action} with regex "${regex}"${source}`;
}

export function isAttached(name: string): boolean {
  return ATTACHED.test(name);
}

/** Changes `labels` in place. Values may hold placeholders, and a label that `mayBeUnlisted` may have any value. */
export function applyRelabeling(
  labels: Map<string, string>,
  rules: readonly RelabelRule[],
  mayBeUnlisted: (name: string) => boolean = isAttached,
  names: NameScheme = 'any',
): Relabeled {
  const relabeler = new Relabeler(labels, mayBeUnlisted, names);
  let result: Relabeled = { kept: true };
  for (const [index, rule] of rules.entries()) {
    const input = relabeler.inputOf(rule);
    const { kept, isSharded } = relabeler.apply(rule, input);
    if (kept === false) return { kept, rule: index, input };
    if (kept === undefined && (result.kept || isSharded)) result = { kept, rule: index, input, isSharded };
  }
  return result;
}

/** Applies one rule after another to a set of labels. */
class Relabeler {
  /** The modulus of each label that holds a hash of something unknown. */
  private readonly hashes = new Map<string, number>();

  constructor(
    private readonly labels: Map<string, string>,
    private readonly mayBeUnlisted: (name: string) => boolean,
    private readonly names: NameScheme,
  ) {}

  inputOf({ sourceLabels = [], separator = ';' }: RelabelRule): string {
    const input = sourceLabels.map((name) => this.read(name)).join(separator);
    return input.length > MAX_VALUE ? ANYTHING : input;
  }

  apply(rule: RelabelRule, input: string): Pick<Relabeled, 'kept' | 'isSharded'> {
    const action = actionOf(rule);
    if (rule.isForeign) {
      if (isFilter(rule)) return { kept: undefined };
      if (rule.targetLabel) this.set(rule.targetLabel, ANYTHING);
      return { kept: true };
    }
    if (action === 'keep' || action === 'drop') return this.filter(rule, input, action === 'keep');
    if (action === 'keepequal' || action === 'dropequal') {
      const isEqual = areEqual(input, this.read(rule.targetLabel ?? ''));
      return { kept: isEqual === undefined ? undefined : isEqual === (action === 'keepequal') };
    }
    if (action.startsWith('label')) return { kept: this.renameOrDelete(rule, action) || undefined };
    this.write(rule, action, input);
    return { kept: true };
  }

  private filter(rule: RelabelRule, input: string, isKeep: boolean): Pick<Relabeled, 'kept' | 'isSharded'> {
    const [label = '', second] = rule.sourceLabels ?? [];
    const buckets = second === undefined && this.labels.has(label) ? this.hashes.get(label) : undefined;
    const values = buckets ? Array.from({ length: buckets }, (_, i) => String(i)) : [input];
    const answers = new Set(values.map((value) => regexOf(rule).test(value)));
    if (answers.has(undefined)) return { kept: undefined };
    return answers.size > 1 ? { kept: undefined, isSharded: true } : { kept: answers.has(isKeep) };
  }

  private write(rule: RelabelRule, action: string, input: string): void {
    const { targetLabel = '', replacement = '$1' } = rule;
    if (action === 'lowercase') {
      this.set(targetLabel, input.toLowerCase());
    } else if (action === 'uppercase') {
      this.set(targetLabel, isKnown(input) ? input.toUpperCase() : ANYTHING);
    } else if (action === 'hashmod') {
      this.hash(targetLabel, input, rule.modulus || 1);
    } else {
      const regex = regexOf(rule);
      const matches = regex.test(input);
      const label = matches ? regex.expand(input, targetLabel) : targetLabel;
      // Unlike labelmap, replace writes nothing under a name that is not valid.
      if (matches === false || isBadLabelName(label, this.names)) return;
      this.set(label, matches ? regex.expand(input, replacement) : ANYTHING);
    }
  }

  private hash(label: string, input: string, modulus: number): void {
    const isFixed = isKnown(input) || modulus === 1;
    const hash = createHash('md5').update(input).digest().readBigUInt64BE(8);
    this.set(label, isFixed ? String(hash % BigInt(modulus)) : SOME_NAME);
    if (!isFixed && modulus > 0 && modulus <= MAX_BUCKETS) this.hashes.set(label, modulus);
  }

  /** Applies a labelmap, labeldrop or labelkeep, and returns whether every name could be tested. */
  private renameOrDelete(rule: RelabelRule, action: string): boolean {
    const regex = regexOf(rule);
    let isSure = true;
    for (const [name, value] of [...this.labels]) {
      const isPastLimit = action === 'labelmap' && (this.labels.size > MAX_LABELS || name.length > MAX_NAME);
      const matches = isPastLimit ? undefined : regex.test(name);
      if (matches === undefined) isSure = false;
      else if (action !== 'labelmap' && matches === (action === 'labeldrop')) this.set(name, '');
      else if (action === 'labelmap' && matches) this.set(regex.expand(name, rule.replacement ?? '$1'), value);
    }
    return isSure;
  }

  private read(name: string): string {
    return this.labels.get(name) ?? (this.mayBeUnlisted(name) ? ANYTHING : '');
  }

  private set(name: string, value: string): void {
    this.hashes.delete(name);
    if (value) this.labels.set(name, value.length > MAX_VALUE ? ANYTHING : value);
    else this.labels.delete(name);
  }
}

export function regexOf({ regex }: RelabelRule): Regex {
  return Regex.of(regex || '(.*)');
}

function areEqual(a: string, b: string): Maybe {
  // A pod has one address and one generated name, so these stand for the same text wherever they appear.
  if (a === b && isKnown(a.replaceAll(POD_IP, '').replaceAll(GENERATED, ''))) return true;
  if (!isKnown(a) && !isKnown(b)) return undefined;
  if (isKnown(a + b)) return false;
  const [known, other] = isKnown(a) ? [a, b] : [b, a];
  return Regex.of(`(?:${escapeRegex(known)})`).test(other);
}

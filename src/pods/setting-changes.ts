/** Changes what a container is given: a flag, a variable, or a line of its config file. */

import { showAccount } from '../cluster/cluster';
import type { Place } from '../cluster/place';
import { appended, below, type Edit, type MaybeRemedy, type Remedy, risking, theOnly } from '../cluster/remedy';
import { type Workload, workloadsUsing } from '../cluster/workloads';
import { firstWordOf } from '../util/masking';
import { valueAt } from '../util/path';
import type { Process, Setting } from './process';

/** Drops the edits of a remedy for a live pod. Such a pod is fixed through its template, which has its own finding. */
export function inPods(workload: Workload, remedy: Remedy): Remedy {
  return workload.template === workload.spec ? remedy : { ...remedy, edits: [] };
}

/** Marks a remedy as unsafe, because it gives the pods a token. */
export function mountingToken({ id, account }: Workload, remedy: Remedy): Remedy {
  return risking(remedy, `gives the pods of ${id} the token of ${showAccount(account)}`);
}

/** Replaces `from` in the setting's value, or the whole value if `from` is not in it. An absent flag is added. */
export function changeSetting(process: Process, setting: Setting, to: string, from = setting.value): Remedy {
  const { name, at } = setting;
  const value = from && setting.value.includes(from) ? setting.value.replace(from, () => to) : to;
  const text = name.startsWith('-') ? `pass ${name}=${firstWordOf(value)}` : `set ${name} to ${firstWordOf(value)}`;
  if (at.entry.kind === 'ConfigMap') {
    const isShared = workloadsUsing(process.cluster, 'ConfigMap', at.entry.namespace, at.entry.name).length > 1;
    const edit = !isShared && replacedIn(at, name, from, to);
    return { text: `${text}, and restart the pods`, edits: edit ? [edit] : [] };
  }
  const isGiven = at.path.at(-1) !== 'args';
  if (!isGiven) return name.startsWith('--') ? addingFlag(process, `${name}=${value}`) : { text, edits: [] };
  const isVariable = at.path.at(-2) === 'env';
  const edit = isVariable
    ? (replacedIn(below(at, 'value'), name, from, to) ?? overwritten(below(at, 'value'), value))
    : editOfWords(process, setting, from, to, value);
  return inPods(process.workload, { text, edits: edit ? [edit] : [] });
}

/** Gives a flag this value, whether or not the container has the flag yet. */
export function passing(process: Process, name: string, value: string): Remedy {
  const flag = process.flag(name);
  return flag ? changeSetting(process, process.setting(flag), value) : addingFlag(process, `--${name}=${value}`);
}

/** A container with no `command` and no `args` gets no edit, since the new `args` would replace those of its image. */
function addingFlag(process: Process, word: string): Remedy {
  const { command, args } = process.container;
  const isSafe = !process.scriptIndex && !!(command?.length || args?.length);
  const edits = isSafe ? [appended(process.place('args'), word)] : [];
  return inPods(process.workload, { text: `pass ${word}`, edits });
}

/** Replaces `count` words with one. `rewrite` gets their text as the manifest has it, joined by spaces. */
export function rewriteWords(process: Process, index: number, count: number, rewrite: (text: string) => string) {
  const places = Array.from({ length: count }, (_, i) => process.wordPlace(index + i));
  const before = process.scriptIndex ? process.words.slice(index, index + count) : places.map(textAt);
  const after = rewrite(before.join(' '));
  const edits = [{ at: process.wordPlace(index), value: after }, ...places.slice(1).map((at) => ({ at }))];
  return inPods(process.workload, { text: `write ${firstWordOf(after)}`, edits: process.scriptIndex ? [] : edits });
}

/** Joins a stray `true` or `false` to the flag before it, unless that would turn off a guard. */
export function joinToFlag(process: Process, index: number): MaybeRemedy {
  const flag = process.line.flags.find((one) => one.index === index - 1 && one.value === undefined);
  const isGuard = /secur|tls|auth|verif|cert|token/i.test(flag?.name ?? '');
  const isJoinable = !!flag && !isGuard && /^(true|false)$/.test(process.words[index] ?? '');
  return isJoinable && rewriteWords(process, index - 1, 2, (text) => text.replace(' ', '='));
}

/** Edits a setting among the arguments or in a script. `value` is the whole value once `from` is replaced with `to`. */
function editOfWords(process: Process, { name, at }: Setting, from: string, to: string, value: string) {
  const flag = process.scriptIndex ? undefined : process.flag(name.slice(2));
  if (!flag) {
    // In a script, the value may be written as a variable.
    const words = textAt(at)?.split(/\s/);
    const written = words?.findLast((word) => word.startsWith(`${name}=$`));
    return written ? replacedIn(at, name, written, `${name}=${value}`) : replacedIn(at, name, from, to);
  }
  const word = process.wordPlace(flag.index + flag.length - 1);
  const start = flag.length === 1 ? `${flag.hasOneDash ? '-' : '--'}${flag.name}=` : '';
  // A variable in the value may feed other flags too, so the flag is changed and the variable is not.
  return replacedIn(word, name, from, to) ?? overwritten(word, start + value);
}

function textAt({ entry, path }: Place): string | undefined {
  const value = valueAt(entry.body, path);
  return typeof value === 'string' ? value : undefined;
}

/** Replaces the whole text at a place, if there is text there. */
function overwritten(at: Place, value: string): Edit | undefined {
  return textAt(at) === undefined ? undefined : { at, value };
}

/** A name and its value are at most this many characters apart, as in `"address": "http://`. */
const NEARBY = 16;

/** Replaces `from` in the text at a place. Of several matches, it takes the one that follows the setting's name. */
function replacedIn(at: Place, name: string, from: string, to: string): Edit | undefined {
  const text = textAt(at) ?? '';
  const key = name.replace(/^.*\./, '');
  const found: number[] = [];
  for (let i = from ? text.indexOf(from) : -1; i >= 0; i = text.indexOf(from, i + 1)) {
    if (!/[\w.]/.test(text.charAt(i - 1) + text.charAt(i + from.length))) found.push(i);
  }
  const isNamed = (i: number) => text.slice(Math.max(i - key.length - NEARBY, 0), i).includes(key);
  const start = theOnly(found) ?? theOnly(found.filter(isNamed));
  return start === undefined ? undefined : { at, value: text.slice(0, start) + to + text.slice(start + from.length) };
}

/** Decides what becomes of a file that cannot be read as manifests. */

import { resolve } from 'node:path';
import type { NotFollowed } from '../../check/results/report';
import { STDIN } from '../../util/file-path';
import { orRefusal, type Refusal, Refusals } from '../../util/refusal';
import { UNRENDERED } from '../../yaml/errors';
import { Source } from '../../yaml/source';
import { sourceOf } from '../read/files';
import { isKustomizationFile } from '../read/kustomize';
import { faultIn } from '../read/objects';
import { gapOfEncrypted, gapOfGitCrypt } from './encrypted';
import { gapAt } from './gap';
import { textAt } from './obstacles';
import { gapOfJobs, gapOfSource, RENDER_TEMPLATE } from './other-tools';

const MANIFEST_KEYS = ['apiVersion', 'kind', 'metadata'].map(
  (key) => new RegExp(`^[ \\t-]*${key}:|[{,]\\s*"${key}"\\s*:\\s*${key === 'metadata' ? '\\{' : '"'}`, 'm'),
);

/** A line that is a statement or a comment of Jinja, ERB or Terraform, or a variable that stands for whole lines. */
const TEMPLATE_LINE = /^[ \t]*(?:\{[%#]|#%|<%|[%$]\{)/m;

/** Binary data, JSON with comments, or YAML with the tags of another tool. */
const OTHER_DIALECT = /[^\P{Cc}\s]|^[ \t]*\/[/*]|\s!!?[A-Za-z]/mu;

export class Triage {
  readonly gaps: NotFollowed[] = [];
  /** The files that are not followed, but cannot hide any Kubernetes object. */
  readonly remarks: NotFollowed[] = [];
  readonly faults: Refusal[] = [];
  /** The faults of files that may not be manifests. They are reported only if another fault stops the check. */
  private readonly lesserFaults: Refusal[] = [];
  readonly isNamed: (file: string) => boolean;

  constructor(paths: readonly string[]) {
    const named = new Set(paths.map((path) => resolve(path)));
    this.isNamed = (file) => file === STDIN || named.has(resolve(file));
  }

  /**
   * Returns the file's source, or undefined if it is not usable. An obvious manifest is not parsed until later.
   *
   * A patch or a generator's file has `mayBeManifest` false, and is only checked for encryption.
   */
  admit(file: string, bytes: Buffer, mayBeManifest: boolean): Source | undefined {
    // Binary data and UTF-16 with no BOM cannot be decoded, but may still show what they were meant to be.
    const source = orRefusal(() => sourceOf(file, bytes));
    const isDecoded = source instanceof Source;
    const [text, encrypted] = isDecoded
      ? [source.text, gapOfEncrypted(source)]
      : [bytes.toString('latin1').replaceAll('\0', ''), gapOfGitCrypt(file, bytes)];
    if (encrypted) this.gaps.push(encrypted);
    if (!mayBeManifest) return undefined;
    const isManifest = looksLikeManifest(text) || isKustomizationFile(file);
    const isListed = !!encrypted || this.noteSource(file, text);
    const isNamed = this.isNamed(file) && !encrypted;
    const isInDoubt = !isNamed && (!isManifest || mayBeTemplate(text));
    const fault = isDecoded ? (isInDoubt || isKustomizationFile(file)) && faultIn(source) : source;
    if (!fault) return source as Source;
    if (isNamed) this.faults.push(fault);
    else if (isManifest) this.noteBrokenManifest(file, text, fault);
    else if (!isListed) this.noteBrokenOther(file, text, fault);
    return undefined;
  }

  /** Looks at a file whose extension is not that of a manifest. */
  noteOther(file: string): void {
    this.noteSource(file, /\.(?:alloy|river)$/.test(file) ? textAt(file) : '');
  }

  /** Throws if any file has a fault. The error lists the faults in `others` too. */
  refuseFaults(others: readonly Source[]): void {
    if (!this.faults.length && !this.lesserFaults.length) return;
    const all = [...this.faults, ...others.flatMap((source) => faultIn(source) ?? [])];
    const byMessage = new Map([...all, ...this.lesserFaults].map((fault) => [fault.message, fault]));
    if (all.length) throw new Refusals([...byMessage.values()]);
  }

  /** Whether the file is another tool's source, or `config` has scrape jobs. If so, this notes it. */
  private noteSource(file: string, config: string): boolean {
    const gap = gapOfSource(file);
    const remark = gap || looksLikeManifest(config) ? undefined : gapOfJobs(file, config);
    if (gap) this.gaps.push(gap);
    if (remark) this.remarks.push(remark);
    return !!(gap ?? remark);
  }

  private noteBrokenOther(file: string, text: string, fault: Refusal): void {
    if (mayBeTemplate(text) || OTHER_DIALECT.test(text)) return;
    this.lesserFaults.push(fault);
    this.remarks.push(gapAt(file, `this cannot be parsed (${fault.message}); fix the file, or exclude it`));
  }

  private noteBrokenManifest(file: string, text: string, fault: Refusal): void {
    const isTemplate = fault.message.includes(UNRENDERED) || TEMPLATE_LINE.test(text);
    if (isTemplate) this.gaps.push(gapAt(file, RENDER_TEMPLATE));
    else this.faults.push(fault);
  }
}

function mayBeTemplate(text: string): boolean {
  return text.includes('{{') || TEMPLATE_LINE.test(text);
}

/** Two of the three keys are enough, because the third may be on the broken line. */
function looksLikeManifest(text: string): boolean {
  return MANIFEST_KEYS.filter((key) => key.test(text)).length >= 2;
}

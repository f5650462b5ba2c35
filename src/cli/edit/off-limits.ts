import type { Change } from '../../check/fixes/changes';
import { cached } from '../../util/collections';
import { portablePath } from '../paths';
import { encryptionOf } from '../read/encryption';
import { Overlays } from '../read/overlays';
import { type Source, STDIN } from '../read/source';
import { originOf } from './text-changes';

/** Knows the text that must not be edited. Each answer says why, and what to do instead. */
export class OffLimits {
  private readonly overlays = new Overlays();
  private readonly encryptions = new WeakMap<Source, ReturnType<typeof encryptionOf>>();

  reasonAgainst(change: Change): string | undefined {
    const { source, start } = originOf(change).span;
    return this.encryptionAt(source, source.lineAt(start)) ?? this.overlayOver(source);
  }

  encryptionAt(source: Source, line: number): string | undefined {
    const tool = cached(this.encryptions, source, () => encryptionOf(source))(line);
    const advice = 'decrypt it, mend it and encrypt it again';
    return tool && `${source.file} is encrypted with ${tool}, and an edit could make it undecryptable; ${advice}`;
  }

  private overlayOver({ file }: Source): string | undefined {
    const overlay = file === STDIN ? undefined : this.overlays.over(file);
    if (!overlay) return undefined;
    const folder = portablePath(overlay) || '.';
    const advice = `"kustomize build ${folder} | cdk8s-scrape fix - --format diff" shows what the overlay needs`;
    return `${file} is a base of the overlay in ${folder}, which may rely on it as it is; ${advice}`;
  }
}

import type { Input, Origin } from '../../cluster/entry';
import { type Path, valueAt } from '../../util/path';
import type { Span } from '../../yaml/span';

/** Where in a file an object is. */
export class SpanOrigin implements Origin {
  declare readonly itemPath?: Path;

  /** The first step of `root` is the position of a document in the span. */
  constructor(
    readonly span: Span,
    private readonly root: Path = FIRST_DOCUMENT,
  ) {}

  get file(): string {
    return this.span.source.file;
  }

  /** Leads through the span's documents to the object. */
  get path(): Path {
    return [...this.root, ...(this.itemPath ?? [])];
  }

  lineOf(path: Path): number {
    return this.span.lineOf([...this.root, ...path]);
  }

  reread(): unknown {
    return valueAt(this.span.documents, this.path);
  }
}

const FIRST_DOCUMENT: Path = [0];

export interface FileInput extends Input {
  readonly origin: SpanOrigin;
}

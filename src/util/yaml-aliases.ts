/** Refuses aliases that loop, or that stand for too many nodes, before anything is built from them. */
import type { AliasEvent, Event, MappingEvent, ScalarEvent, SequenceEvent } from 'js-yaml';
import { yamlLibrary } from './yaml-library';

const MAX_ALIASED_NODES = 1_000_000;

/** A long string costs whoever reads it as much as many short ones, so it counts as one more node per this length. */
const CHARACTERS_PER_NODE = 128;

/** How many nodes aliases have expanded to so far. */
export interface AliasTally {
  aliasedNodes: number;
}

/** What the tally comes to with the aliases among `events`. Throws at the alias that takes it past the limit. */
export function countAliasedNodes(events: readonly Event[], source: string, tally: Readonly<AliasTally>): number {
  if (!source.includes('*')) return tally.aliasedNodes;
  const { EVENT_ID } = yamlLibrary();
  const counter = new NodeCounter(source, tally.aliasedNodes);
  for (const event of events) {
    if (event.type === EVENT_ID.SCALAR) counter.addScalar(event);
    else if (event.type === EVENT_ID.ALIAS) counter.addAlias(event);
    else if (event.type === EVENT_ID.POP) counter.closeCollection();
    else if (event.type !== EVENT_ID.DOCUMENT) counter.openCollection(event);
  }
  return counter.aliasedNodes;
}

class NodeCounter {
  private nodes = 0;
  private readonly sizeByAnchor = new Map<string, number>();
  private readonly openCollections: { anchor: string; nodesBefore: number }[] = [];

  constructor(
    private readonly source: string,
    public aliasedNodes: number,
  ) {}

  addScalar(event: ScalarEvent): void {
    const size = 1 + Math.floor((event.valueEnd - event.valueStart) / CHARACTERS_PER_NODE);
    this.setSize(this.anchorOf(event), size);
    this.nodes += size;
  }

  addAlias(event: AliasEvent): void {
    const size = this.sizeByAnchor.get(this.anchorOf(event)) ?? 1;
    this.nodes += size;
    this.aliasedNodes += size;
    if (this.aliasedNodes <= MAX_ALIASED_NODES) return;
    const reason = `aliases loop, or expand past the limit of ${MAX_ALIASED_NODES} nodes`;
    yamlLibrary().YAMLException.throwAt(this.source, event.anchorStart, reason);
  }

  openCollection(event: SequenceEvent | MappingEvent): void {
    const anchor = this.anchorOf(event);
    // An alias to a collection that is still open is a loop.
    this.setSize(anchor, Number.POSITIVE_INFINITY);
    this.openCollections.push({ anchor, nodesBefore: this.nodes++ });
  }

  /** The end of a document is the same event, and finds no collection open. */
  closeCollection(): void {
    const collection = this.openCollections.pop();
    if (collection) this.setSize(collection.anchor, this.nodes - collection.nodesBefore);
  }

  private setSize(anchor: string, size: number): void {
    if (anchor) this.sizeByAnchor.set(anchor, size);
  }

  /** Empty for a node that has none. */
  private anchorOf({ anchorStart, anchorEnd }: { anchorStart: number; anchorEnd: number }): string {
    return anchorStart < 0 ? '' : this.source.slice(anchorStart, anchorEnd);
  }
}

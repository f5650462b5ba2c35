/** Writes the changes that fix a live cluster as kubectl commands for a POSIX shell. It runs none of them. */

import { type Change, distinctChanges, patchOf, reportedPatchesOf } from '../check/fixes/changes';
import { printable, unicodeEscapeOf } from '../check/report/text';
import { activeFindings, type Finding } from '../check/results/report';
import { type Entry, givenObject, type Input } from '../cluster/entry';
import { groupOf } from '../cluster/object-kinds';
import { argoApplicationOf } from '../cluster/releases';
import { gather, unique } from '../util/collections';
import { differences, patched } from '../util/json-patch';
import { quoted } from '../util/shell-word';
import { findingInTermsOfCluster } from './caveats';
import { type Diagnosis, diagnose } from './diagnose';
import type { LiveObject } from './read/lists';
import type { LiveOptions, Snapshot } from './snapshot';

/** Fixing one hop often uncovers a fault at the next. This is more rounds than a scrape has hops. */
const MOST_ROUNDS = 12;

/** The returned report describes the cluster as it is now, because no command has run yet. */
export function mendCluster(snapshot: Snapshot, options: LiveOptions, allowsRisks: boolean) {
  const first = diagnose(snapshot, options);
  // A scrape that the changes touch loses its observation and may then look broken, so those that are up now are left alone.
  const broken = new Set(first.report.scrapes.filter(({ verdict }) => verdict !== 'up').map(({ monitor }) => monitor));
  const [mended, edited, created] = [[] as Finding[], new Map<string, Change>(), [] as Change[]];
  let last = first;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const isWanted = ({ risk, scrapes }: Finding) =>
      (allowsRisks || !risk) && scrapes.some((i) => broken.has(last.report.scrapes[i]?.monitor ?? ''));
    const offers = [...last.changes].filter(([finding, own]) => isWanted(finding) && !reasonAgainst(own));
    if (!offers.length) break;
    for (const [finding] of offers) mended.push(finding);
    for (const change of distinctChanges(gather(offers, ([, own]) => own))) {
      const earlier = edited.get(change.entry.id);
      if (change.create) created.push(change);
      else edited.set(change.entry.id, earlier ? joined(earlier, change) : change);
    }
    last = diagnose(snapshot, { ...options, files: [...created, ...edited.values()].map(inputOf) });
  }
  const changes = [...created, ...edited.values()];
  const left = leftOf(first, last).map(findingInTermsOfCluster);
  const mending = { mended: mended.map(findingInTermsOfCluster), changes, left, report: first.report };
  return { mending, script: changes.map((change) => commandFor(change, snapshot)).join('') };
}

/** The last check has no observation of a changed scrape, so the errors that only the collector shows come from the first. */
function leftOf(first: Diagnosis, last: Diagnosis) {
  const keyOf = ({ rule, object, field }: Finding) => `${rule} ${object} ${field}`;
  const unmended = first.report.findings.filter((one) => one.severity === 'error' && !first.changes.has(one));
  const known = new Set(unmended.map(keyOf));
  const all = activeFindings([...unmended, ...last.report.findings.filter((one) => !known.has(keyOf(one)))]);
  return all.map((one) => ({ ...one, whyLeft: reasonAgainst(last.changes.get(one)) }));
}

function joined(earlier: Change, later: Change): Change {
  const before = givenObject(earlier.entry);
  return { ...earlier, operations: differences(before, patched(before, [...earlier.operations, ...later.operations])) };
}

function inputOf({ entry, operations, create }: Change): Input {
  return { object: create ?? patched(givenObject(entry), operations), origin: { isLive: true } };
}

function reasonAgainst(changes: readonly Change[] = []): string | undefined {
  const edits = (kind: string) => changes.some(({ entry, create }) => !create && entry.kind === kind);
  if (edits('Pod') || edits('Job'))
    return 'the pods of this object cannot be changed; delete it, and create it again with the change';
  const isPrivate = edits('Secret') || reportedPatchesOf(changes).length < changes.length;
  return isPrivate ? 'the command would print a whole file, script or value, which may hold a credential' : undefined;
}

/** JSON has an escape for each character, so the command needs no character that is special to a terminal. */
function quotedJson(value: unknown): string {
  return quoted(JSON.stringify(value).replace(/[^ -~]/g, unicodeEscapeOf));
}

function commandFor(change: Change, { reader }: Snapshot): string {
  const kubectl = ['kubectl', ...reader.kubectl.connection.flags.map(quoted)].join(' ');
  const { entry, create } = change;
  if (create) return `printf '%s\\n' ${quotedJson(create)} | ${kubectl} apply --filename=-\n`;
  const { apiVersion, metadata } = givenObject(entry) as LiveObject;
  const resource = [reader.resourceOf(entry.kind)?.plural, groupOf(apiVersion)].filter(Boolean).join('.');
  // The patch counts positions in lists, so it must fail if someone has changed the object since it was read.
  const guarded = metadata.generation ? 'generation' : 'resourceVersion';
  const operations = [
    { op: 'test', path: `/metadata/${guarded}`, value: metadata[guarded] },
    ...(patchOf(change).operations ?? []),
  ];
  const namespace = entry.namespace && ` ${quoted(`--namespace=${entry.namespace}`)}`;
  const object = quoted(`${resource}/${entry.name}`) + namespace;
  const comments = keepersOf(entry, metadata).map(
    (keeper) => `# ${printable(`${keeper} would undo the change to ${entry.id}, so make it there too.`)}\n`,
  );
  return `${comments.join('')}${kubectl} patch ${object} --type=json --patch=${quotedJson(operations)}\n`;
}

/** The tools and owners that would undo a change to an object, according to the marks that each leaves on it. */
function keepersOf(
  { labels, annotations }: Entry,
  { ownerReferences = [], managedFields = [] }: LiveObject['metadata'],
): string[] {
  const named = (what: string, marks: typeof labels, prefix: string) =>
    marks[`${prefix}name`] &&
    `${what} ${[marks[`${prefix}namespace`], marks[`${prefix}name`]].filter(Boolean).join('/')}`;
  const isSyncedByArgo = managedFields.some(({ manager }) => manager?.startsWith('argocd'));
  const application =
    argoApplicationOf({ labels, annotations }) ?? (isSyncedByArgo && labels['app.kubernetes.io/instance']);
  const owner = ownerReferences.find(({ controller }) => controller);
  const keepers = [
    named('The Flux HelmRelease', labels, 'helm.toolkit.fluxcd.io/') ||
      named('The next upgrade of the Helm release', annotations, 'meta.helm.sh/release-'),
    named('The Flux Kustomization', labels, 'kustomize.toolkit.fluxcd.io/'),
    application && `The Argo CD Application ${application}`,
    owner && `The owning ${owner.kind} ${owner.name}`,
  ];
  return unique(keepers.filter((one): one is string => !!one));
}

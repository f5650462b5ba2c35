/** Lays objects over those of a cluster, as applying them would, and finds the scrapes that this changes. */

import { isDeepStrictEqual } from 'node:util';
import type { Examined } from '../check/engine';
import { type Followed, stepsOf } from '../check/hops/follow';
import { objectsOf } from '../check/report/view';
import { Cluster } from '../cluster/cluster';
import { type Entry, givenObject, type Input, originWith } from '../cluster/entry';
import { admit, isTemplated, kindOf, objectKindOf } from '../cluster/object-kinds';
import { rootOf, workloadsUsing } from '../cluster/workloads';
import { attempt } from '../util/attempt';
import { gather, isRecord, own } from '../util/collections';
import { differences, type Operation, withValue } from '../util/json-patch';
import { type Path, valueAt } from '../util/path';
import type { LiveObject, Stored } from './read/lists';
import type { ClusterReader } from './read/reader';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** The values that the API server gives the fields which the checker reads. */
const DEFAULTS: Readonly<Record<string, unknown>> = {
  action: 'replace',
  protocol: 'TCP',
  type: 'ClusterIP',
  externalTrafficPolicy: 'Cluster',
  restartPolicy: 'Always',
  scheme: 'HTTP',
  scrapeInterval: '30s',
};
/** The fields that the API server, a controller or kubectl fills in with a value of its own. */
const FILLED_IN = [
  ...['clusterIP', 'nodePort', 'hostPort', 'allocateLoadBalancerNodePorts', 'healthCheckNodePort', 'apiGroup'],
  ...['serviceAccount', 'policyTypes', 'replicas', 'kubectl.kubernetes.io/restartedAt'],
];

function isFilledIn(object: unknown, path: Path): boolean {
  const [field, value, parent] = [`${path.at(-1)}`, valueAt(object, path), path.slice(0, -1)];
  if (field === 'targetPort') return value === valueAt(object, [...parent, 'port']);
  if (field === 'path') return value === '/' && parent.at(-1) === 'httpGet';
  return (
    FILLED_IN.includes(field) ||
    own(DEFAULTS, field) === value ||
    (field === 'rules' && !!valueAt(object, ['aggregationRule']))
  );
}

interface Overlay {
  readonly inputs: Iterable<Input>;
  /** The objects of the files that the cluster lacks, or holds in another form. */
  readonly changed: readonly Entry[];
}

/** Each object is parsed when its turn comes, and parsed again where the checker needs all of it. */
export function* inputsOf(live: Iterable<Stored>, laid: readonly Input[] = []): Generator<Input> {
  for (const stored of live) yield { object: stored.read(), origin: { isLive: true, reread: () => stored.read() } };
  yield* laid;
}

/** An object that the files would not change is read from the cluster, but reported at its line in the files. */
export function overlayOf(reader: ClusterReader, given: readonly Input[], namespace?: string): Overlay {
  const [live, files] = [reader.objects, markingUnserved(reader, given)];
  if (!files.length) return { inputs: inputsOf(live.values()), changed: [] };
  const entries = new Cluster(files, { namespace }).entries();
  const heldFor = new Map(entries.map((entry) => [entry, live.get(entry.id)?.read()]));
  const changed = new Set(entries.filter((entry) => entry.origin.isLive || differs(entry, heldFor.get(entry))));
  const byOrigin = new Map(entries.map((entry) => [entry.origin, entry]));
  const laid = files.map(({ object, origin }): Input => {
    const entry = byOrigin.get(origin);
    const held = entry && heldFor.get(entry);
    // Only the files show a Secret's values.
    if (!held || origin.isLive || entry.kind === 'Secret') return { object, origin };
    if (!changed.has(entry)) return { object: held, origin: originWith(origin, { isLive: true, reread: () => held }) };
    return { object: withValue(object, ['metadata', 'labels'], { ...labelsOfOthers(held), ...entry.labels }), origin };
  });
  // A changed template replaces its pods.
  const replaced = new Set([...changed].filter(({ kind }) => isTemplated(kind)).map(({ id }) => id));
  const before = new Cluster(replaced.size ? inputsOf(live.values()) : [], {});
  const owned = before.all('Pod', 'ReplicaSet').filter((entry) => replaced.has(rootOf(before, entry).id));
  const gone = new Set([...entries, ...owned].map(({ id }) => id));
  const staying = [...live].filter(([id]) => !gone.has(id)).map(([, stored]) => stored);
  return { inputs: inputsOf(staying, laid), changed: [...changed] };
}

/** The API server refuses a custom resource whose CRD it lacks, unless the files include the CRD. */
function markingUnserved(reader: ClusterReader, files: readonly Input[]): Input[] {
  const crds = files.filter(({ object }) => valueAt(object, ['kind']) === 'CustomResourceDefinition');
  const brought = new Set(
    crds.map(({ object }) => `${valueAt(object, ['spec', 'names', 'kind'])}.${valueAt(object, ['spec', 'group'])}`),
  );
  return files.map(({ object, origin }) => {
    const kind = isRecord(object) ? kindOf(object) : undefined;
    if (!kind || reader.resourceOf(kind.id) || brought.has(`${kind.kind}.${kind.group}`)) return { object, origin };
    const text = `is ${kind.kind}, which the cluster has no CRD for`;
    const fix = `install the operator or the CRD for ${kind.kind}.${kind.group} first`;
    return { object, origin: originWith(origin, { unserved: { path: ['kind'], text, fix } }) };
  });
}

function lastAppliedOf({ metadata }: LiveObject): LiveObject | undefined {
  return attempt(() => JSON.parse(metadata.annotations?.[LAST_APPLIED] ?? ''));
}

/** Applying keeps the labels that someone else has set. With no record of the last apply, only a Namespace is assumed to have any. */
function labelsOfOthers(held: LiveObject) {
  const applied = lastAppliedOf(held);
  if (!applied) return held.kind === 'Namespace' ? held.metadata.labels : {};
  return Object.fromEntries(
    Object.entries(held.metadata.labels ?? {}).filter(([key]) => applied.metadata?.labels?.[key] === undefined),
  );
}

/** Whether applying an object would change a field that the checker reads. */
function differs(entry: Entry, held: LiveObject | undefined): boolean {
  const isRefused = entry.defects.some(
    ({ path }) => !isDeepStrictEqual(valueAt(givenObject(entry), path), valueAt(held, path)),
  );
  if (!held || isRefused) return true;
  const { data, stringData } = entry.body as Record<string, object | undefined>;
  if (entry.kind === 'Secret')
    return Object.keys({ ...data, ...stringData }).some((key) => !Object.hasOwn(held.data as object, key));
  const read = (object: unknown) => {
    const { metadata, body } = admit(objectKindOf(entry), object as LiveObject);
    const annotations = Object.entries(metadata.annotations ?? {}).filter(([key]) => key.startsWith('prometheus.io/'));
    const { status: _, apiVersion: __, ...rest } = body as LiveObject;
    return { ...rest, labels: metadata.labels ?? {}, annotations: Object.fromEntries(annotations) };
  };
  const [wanted, current, applied] = [read(givenObject(entry)), read(held), lastAppliedOf(held)];
  const sets = (one: Operation) =>
    one.op === 'remove'
      ? typeof one.path.at(-1) === 'number'
      : !(one.op === 'add' && isBlank(one.value)) && !isRescaling(one, current);
  // Only the record of the last apply shows whether the files drop a field, or something else has set it.
  const before = applied ? read(applied) : { ...current, labels: {} };
  const removes = ({ op, path }: Operation) =>
    op === 'remove' && !isBlank(valueAt(before, path)) && (applied || !isFilledIn(before, path));
  return differences(current, wanted).some(sets) || differences(before, wanted).some(removes);
}

/** The API server leaves out a field that is empty or false. */
function isBlank(value: unknown): boolean {
  return typeof value === 'object' ? Object.values(value ?? {}).every((one) => isRecord(one) && isBlank(one)) : !value;
}

/** An autoscaler changes the number of pods at any time. */
function isRescaling({ path, value }: Operation, current: unknown): boolean {
  return path.at(-1) === 'replicas' && !!value && !!valueAt(current, path);
}

const keyOf = ({ scrape: { job, endpoint, collector } }: Followed) =>
  `${job.source.id} ${job.kind.id} ${endpoint.position} ${collector?.id}`;

/** The hops that do not pass, each with its rule. More may pass with the files, because only those show a Secret's values. */
const doubtsOf = (followed: Followed) =>
  gather(stepsOf(followed), ([hop, { status, problem }]) =>
    status === 'pass' ? undefined : [`${hop} ${problem?.rule.id}`],
  );

/** The scrapes that lead through a changed object, or whose outcome differs now. Each maps to its earlier form. */
export function changedScrapes(before: Examined, after: Examined, changed: readonly Entry[]) {
  const { cluster } = after.index;
  const users = gather(changed, ({ kind, namespace, name }) =>
    kind === 'ConfigMap' ? workloadsUsing(cluster, kind, namespace, name) : undefined,
  );
  const ids = new Set([...changed, ...users].map(({ id }) => id));
  const earlier = new Map(before.followed.map((followed) => [keyOf(followed), followed]));
  const isChanged = (now: Followed) => {
    const then = earlier.get(keyOf(now));
    if (!then || [...objectsOf(then), ...objectsOf(now), now.scrape.collector?.id ?? ''].some((id) => ids.has(id)))
      return true;
    const [old, current] = [new Set(doubtsOf(then)), new Set(doubtsOf(now))];
    const isMended = stepsOf(then).some(
      ([hop, { status, problem }]) => status === 'fail' && !current.has(`${hop} ${problem?.rule.id}`),
    );
    return isMended || [...current].some((doubt) => !old.has(doubt));
  };
  return new Map(after.followed.filter(isChanged).map((now) => [now, earlier.get(keyOf(now))]));
}

/** Gets one list of objects, and keeps no more of it than the check needs. */

import { WITHHELD } from '../../cluster/stores';
import type { Metadata } from '../../kube/core-shapes';
import { alphaFormOf, OPENSHIFT, TOKEN_SECRET } from '../../kube/well-known';
import { valueAt } from '../../util/path';
import type { Kubectl, Reply } from './kubectl';

export interface LiveObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: Metadata & {
    readonly generation?: number;
    readonly resourceVersion?: string;
    readonly managedFields?: { manager?: string; time?: string; subresource?: string; fieldsV1?: unknown }[];
  };
  readonly [field: string]: unknown;
}

/** An object kept as JSON text, which takes a fraction of the memory. The checker keeps only the fields that it reads. */
export class Stored {
  readonly namespace: string;
  readonly name: string;
  private readonly json: string;

  /** The items of a list lack their kind. */
  constructor(item: Pick<LiveObject, 'metadata'>, { apiVersion, kind }: ObjectType) {
    this.namespace = item.metadata.namespace ?? '';
    this.name = item.metadata.name ?? '';
    this.json = JSON.stringify({ ...item, apiVersion, kind });
  }

  read(): LiveObject {
    return JSON.parse(this.json);
  }
}

type ObjectType = Pick<LiveObject, 'apiVersion' | 'kind'>;
export type Listing = Omit<Reply, 'output'> & { readonly items: readonly Stored[] };

export async function listAt(kubectl: Kubectl, path: string, type: ObjectType): Promise<Listing> {
  const items: Stored[] = [];
  const take = (item: LiveObject) => {
    // The fields that each manager owns are half of an object's size.
    for (const one of item.metadata.managedFields ?? []) one.fieldsV1 = undefined;
    if (!isRetired(item)) items.push(new Stored(item, type));
  };
  return { ...(await kubectl.getEach(path, ['$.items.*'], take, { isUnbounded: true })), items };
}

/** A Deployment keeps up to ten ReplicaSets of its earlier versions, which have no pods. */
function isRetired(item: LiveObject): boolean {
  const isEmpty = ['spec', 'status'].every((part) => valueAt(item, [part, 'replicas']) === 0);
  return (
    isEmpty &&
    !!item.metadata.labels?.['pod-template-hash'] &&
    item.metadata.ownerReferences?.[0]?.kind === 'Deployment'
  );
}

const SECRET_ANNOTATIONS = [
  TOKEN_SECRET.account,
  OPENSHIFT.originatingService,
  alphaFormOf(OPENSHIFT.originatingService),
];

/** kubectl prints each Secret as a query string with no value in it, so that no value ever reaches this process. */
const SECRET_TEMPLATE = [
  '{{range .items}}namespace={{.metadata.namespace}}&name={{.metadata.name}}&type={{urlquery .type}}',
  '{{range $key, $value := .data}}&{{if $value}}filled{{else}}empty{{end}}={{urlquery $key}}{{end}}',
  `{{range $key, $value := .metadata.annotations}}{{if eq $key "${SECRET_ANNOTATIONS.join('" "')}"}}`,
  '&{{$key}}={{urlquery $value}}{{end}}{{end}}{{"\\n"}}{{end}}',
].join('');

export async function listSecrets(kubectl: Kubectl, namespace: string): Promise<Listing> {
  const where = namespace ? `--namespace=${namespace}` : '--all-namespaces';
  // Helm's records of its releases are the largest Secrets of most clusters, and no scrape uses one.
  const selector = '--field-selector=type!=helm.sh/release.v1';
  const format = `--output=go-template=${SECRET_TEMPLATE}`;
  const { output, ...reply } = await kubectl.run(['get', 'secrets', where, selector, format]);
  const lines = output.match(/^namespace=.*/gm) ?? [];
  return { ...reply, items: lines.map((line) => secretOf(new URLSearchParams(line))) };
}

function secretOf(fields: URLSearchParams): Stored {
  const annotations = Object.fromEntries([...fields].filter(([key]) => SECRET_ANNOTATIONS.includes(key)));
  const keys = (field: string, value: string) => fields.getAll(field).map((key) => [key, value]);
  const metadata = { namespace: fields.get('namespace') ?? '', name: fields.get('name') ?? '', annotations };
  const data = Object.fromEntries([...keys('filled', WITHHELD), ...keys('empty', '')]);
  const secret = { metadata, type: fields.get('type'), data };
  return new Stored(secret, { apiVersion: 'v1', kind: 'Secret' });
}

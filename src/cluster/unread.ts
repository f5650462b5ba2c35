/** Recognises the objects that ask for scrapes, or may, in a form that the checker does not follow. */

import { UNFOLLOWED_KINDS } from '../kinds/catalogue';
import { gather, isRecord, objectsWithin, own } from '../util/collections';
import type { Entry } from './entry';
import { groupOf, kindOf } from './object-kinds';
import { RELEASE_KINDS } from './releases';

/** The kind of an object that `Cluster.unread` keeps. One in the wrong case counts too, so that the report names it. */
export function unreadKindOf({ apiVersion, kind }: Record<string, unknown>): string | undefined {
  const group = groupOf(String(apiVersion));
  const kinds = gather([UNFOLLOWED_KINDS, RELEASE_KINDS], (byGroup) => own(byGroup, group));
  return kinds.find((one) => one.toLowerCase() === String(kind).toLowerCase());
}

/** A custom resource from which some controller makes objects that may ask for scrapes. */
export interface Wrapper {
  readonly entry: Entry;
  /** What it deploys, in words for a message. */
  readonly contents: string;
}

/** The kinds that deploy a chart, a package or a folder, and whose fields we do not read, by their API group. */
const DEPLOYERS: Readonly<Record<string, readonly string[]>> = {
  'helm.crossplane.io': ['Release'],
  'helm.m.crossplane.io': ['Release'],
  'helm.k0sproject.io': ['Chart'],
  'addons.cluster.x-k8s.io': ['HelmChartProxy'],
  'fleet.cattle.io': ['GitRepo', 'HelmOp'],
  'fluxcd.controlplane.io': ['ResourceSet'],
  'kappctrl.k14s.io': ['App'],
  'packaging.carvel.dev': ['PackageInstall'],
};

function isDeployer({ apiVersion, kind }: Record<string, unknown>): boolean {
  return !!own(DEPLOYERS, groupOf(String(apiVersion)))?.includes(String(kind));
}

/** The `contents` of an object, if it is a wrapper. */
export function contentsOf(object: Record<string, unknown>): string | undefined {
  for (const value of objectsWithin(object)) {
    const kind = value !== object && askingKindOf(value);
    if (kind) return `an object of the kind ${kind}`;
  }
  return isDeployer(object) ? 'a chart or a set of manifests' : undefined;
}

/** A reference has a kind too, and no spec. A rule of Kyverno has the spec under `data`. */
function askingKindOf(inner: Record<string, unknown>): string | undefined {
  const { kind, spec, data } = inner;
  if (typeof kind !== 'string' || !isRecord(spec ?? data)) return undefined;
  return kindOf(inner)?.asksForScrapes || isDeployer(inner) ? kind : unreadKindOf(inner);
}

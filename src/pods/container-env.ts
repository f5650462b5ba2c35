/** A container's variables, as the kubelet sets them up. A placeholder stands for what only a running pod knows. */

import type { Store } from '../cluster/stores';
import type { Workload } from '../cluster/workloads';
import type { Container } from '../kube/core-shapes';
import { expandVariables } from '../kube/flags';
import { LONGEST_ARGUMENT } from '../kube/shell';
import { own } from '../util/collections';
import type { Path } from '../util/path';
import { ANYTHING, POD_IP, SOME_NAME } from '../util/placeholder';
import type { ContainerInPod } from './mounts';

type ValueFrom = NonNullable<NonNullable<Container['env']>[number]['valueFrom']>;
type EnvFrom = NonNullable<Container['envFrom']>[number];

export class ContainerEnv {
  readonly values = new Map<string, string>();
  /** Whether it also has variables that we cannot list. */
  isOpen = false;

  constructor(private readonly inPod: ContainerInPod) {
    const { envFrom, env } = inPod.container;
    for (const source of envFrom ?? []) this.addAllOf(source);
    for (const { name = '', value = '', valueFrom } of env ?? []) {
      const resolved = valueFrom ? this.resolve(valueFrom) : this.expand(value);
      if (resolved !== undefined) this.values.set(name, resolved);
    }
  }

  /** Replaces each `$(NAME)`. */
  expand(text: string): string {
    if (!text.includes('$')) return text;
    // The kubelet also defines variables for each Service in the namespace.
    const mayBeDefined = (name: string) => this.isOpen || /_SERVICE_(HOST|PORT)/.test(name);
    const lookup = (name: string) => this.values.get(name) ?? (mayBeDefined(name) ? ANYTHING : undefined);
    const expanded = expandVariables(text, lookup);
    // Variables that double each other would fill the memory.
    return expanded.length > LONGEST_ARGUMENT ? ANYTHING : expanded;
  }

  /** The item of `env` or `envFrom` that gives a variable its value, as a path in the container. */
  pathOf(name: string): Path {
    const { env = [], envFrom = [] } = this.inPod.container;
    const inEnv = env.findLastIndex(
      (variable) => variable.name === name && (!variable.valueFrom || this.resolve(variable.valueFrom) !== undefined),
    );
    if (inEnv >= 0) return ['env', inEnv];
    const inEnvFrom = envFrom.findLastIndex((source) =>
      this.storeOf(source)?.keys.some((key) => (source.prefix ?? '') + key === name),
    );
    return inEnvFrom >= 0 ? ['envFrom', inEnvFrom] : ['env'];
  }

  private addAllOf(source: EnvFrom): void {
    const { prefix = '', configMapRef } = source;
    const store = this.storeOf(source);
    this.isOpen ||= !store;
    // A Secret's values are never read, so that none can reach a message.
    for (const key of store?.keys ?? []) this.values.set(prefix + key, (configMapRef && store?.text(key)) ?? ANYTHING);
  }

  private storeOf({ configMapRef, secretRef }: EnvFrom): Store | undefined {
    const { stores, workload } = this.inPod;
    const name = (configMapRef ?? secretRef)?.name ?? '';
    return stores.get(configMapRef ? 'ConfigMap' : 'Secret', workload.namespace, name);
  }

  /** Undefined for an optional key that is not there, which sets no variable. */
  private resolve({ fieldRef, configMapKeyRef }: ValueFrom): string | undefined {
    const { stores, workload } = this.inPod;
    if (!configMapKeyRef) return podField(workload, fieldRef?.fieldPath ?? '');
    const { name = '', key = '', optional } = configMapKeyRef;
    const store = stores.get('ConfigMap', workload.namespace, name);
    return store?.text(key) ?? (optional && store ? undefined : ANYTHING);
  }
}

/** A value from the downward API. */
function podField({ namespace, labels, annotations, spec }: Workload, field: string): string {
  const [, map, key = ''] = /^metadata\.(labels|annotations)\['(.*)'\]$/.exec(field) ?? [];
  if (map) return own(map === 'labels' ? labels : annotations, key) ?? ANYTHING;
  if (field === 'status.podIP' || (field === 'status.hostIP' && spec.hostNetwork)) return POD_IP;
  if (field === 'metadata.namespace') return namespace || SOME_NAME;
  return field ? SOME_NAME : ANYTHING;
}

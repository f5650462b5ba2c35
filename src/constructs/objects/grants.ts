/** Writes roles, their bindings and the accounts that they are bound to. */

import type { ApiObject, ApiObjectMetadata } from 'cdk8s';
import type { ISubject, SubjectConfiguration } from 'cdk8s-plus-28';
import type { Construct, IConstruct } from 'constructs';
import type { Collector } from '../../collectors/stacks/collector';
import type { PolicyRule } from '../../kube/core-shapes';
import { deriveName } from '../../kube/names';
import { RBAC, TOKEN_SECRET } from '../../kube/well-known';
import { misuse, show } from '../props/checks';
import { emit, type NamedMetadata } from './emit';

const apiVersion = `${RBAC}/v1`;

type RoleKind = 'Role' | 'ClusterRole';

export function emitRole(scope: Construct, id: string, kind: RoleKind, metadata: NamedMetadata, rules: PolicyRule[]) {
  return emit(scope, id, { apiVersion, kind, metadata, rules });
}

/** `subjects` is read at synthesis, so more may be pushed onto it. */
export function emitBinding(
  scope: Construct,
  id: string,
  kind: RoleKind,
  metadata: NamedMetadata,
  subjects: SubjectConfiguration[],
  roleName = metadata.name,
): ApiObject {
  const roleRef = { apiGroup: RBAC, kind, name: roleName };
  return emit(scope, id, { apiVersion, kind: `${kind}Binding`, metadata, roleRef, subjects });
}

/** A role and a binding of the same name, as the children `id` and `<id>Binding`. */
export function grant(
  scope: Construct,
  id: string,
  kind: RoleKind,
  metadata: NamedMetadata,
  rules: PolicyRule[],
  subjects: SubjectConfiguration[],
): void {
  emitRole(scope, id, kind, metadata, rules);
  emitBinding(scope, `${id}Binding`, kind, metadata, subjects);
}

export function account(namespace: string, name: string): SubjectConfiguration {
  return { kind: 'ServiceAccount', name, namespace };
}

export function accountsOf(collectors: readonly Collector[]): SubjectConfiguration[] {
  const accounts = collectors.map(({ namespace, serviceAccountName }) => account(namespace, serviceAccountName));
  return addSubjects([], accounts);
}

export function addSubjects(list: SubjectConfiguration[], more: SubjectConfiguration[]): SubjectConfiguration[] {
  const keyOf = ({ kind, namespace, name }: SubjectConfiguration) => `${kind}/${namespace}/${name}`;
  const listed = new Set(list.map(keyOf));
  for (const one of more) {
    if (!listed.has(keyOf(one))) list.push(one);
    listed.add(keyOf(one));
  }
  return list;
}

export function subjectOf(where: IConstruct, subject: ISubject): SubjectConfiguration {
  if (typeof subject?.toSubjectConfiguration !== 'function') {
    throw misuse(where, `${show(subject)} is not a subject; pass a cdk8s-plus ServiceAccount, User or Group`);
  }
  const given = subject.toSubjectConfiguration();
  if (given.kind !== 'ServiceAccount') return given;
  // cdk8s-plus leaves the namespace out when the subject is a workload.
  const namespace = given.namespace ?? (subject as { metadata?: ApiObjectMetadata }).metadata?.namespace;
  if (!namespace) throw misuse(where, `ServiceAccount ${given.name} has no namespace; set one on it or on its chart`);
  return account(namespace, given.name);
}

/** Adds a ServiceAccount, and returns a Secret that Kubernetes fills with its token. `stem` starts the Secret's name. */
export function addTokenAccount(scope: Construct, idSuffix: string, stem: string, metadata: NamedMetadata): ApiObject {
  const account = { apiVersion: 'v1', kind: 'ServiceAccount', automountServiceAccountToken: false, metadata };
  emit(scope, `ServiceAccount${idSuffix}`, account);
  return emit(scope, `Token${idSuffix}`, {
    apiVersion: 'v1',
    kind: 'Secret',
    type: TOKEN_SECRET.type,
    metadata: { ...metadata, name: deriveName(stem, '-token'), annotations: { [TOKEN_SECRET.account]: metadata.name } },
  });
}

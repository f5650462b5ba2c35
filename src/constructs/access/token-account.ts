import type { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import type { Labels } from '../../kube/core-shapes';
import { deriveName } from '../../kube/names';
import { TOKEN_SECRET } from '../../kube/well-known';
import { emit } from '../objects/emit';

export interface TokenAccount {
  readonly name: string;
  readonly namespace: string;
  readonly labels?: Labels;
}

/** Adds a ServiceAccount, and returns a Secret that Kubernetes fills with its token. `stem` starts both names. */
export function addTokenAccount(scope: Construct, idSuffix: string, stem: string, account: TokenAccount): ApiObject {
  const { name, namespace, labels } = account;
  emit(scope, `ServiceAccount${idSuffix}`, {
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    automountServiceAccountToken: false,
    metadata: { name, namespace, labels },
  });
  return emit(scope, `Token${idSuffix}`, {
    apiVersion: 'v1',
    kind: 'Secret',
    type: TOKEN_SECRET.type,
    metadata: { name: deriveName(stem, '-token'), namespace, labels, annotations: { [TOKEN_SECRET.account]: name } },
  });
}

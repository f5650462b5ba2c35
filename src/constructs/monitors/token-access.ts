/** Which token each of a `Scrape`'s monitors sends, and the role that lets it read. */

import type { ApiObjectMetadata } from 'cdk8s';
import type { ISubject } from 'cdk8s-plus-28';
import type { Construct } from 'constructs';
import { gather } from '../../util/collections';
import { MetricsReaderRBAC } from '../access/metrics-reader-rbac';
import type { ScrapeCredentials } from '../access/scrape-credentials';
import { MetricsAuth } from '../endpoints/endpoint-options';
import { endpointOf, type IMetricsTarget } from '../endpoints/served-endpoint';
import { type Connection, needsDedicatedToken } from './connection';

/** Who else may read an endpoint that has tokens reviewed. */
export interface ReaderOptions {
  /**
   * Others who may read the metrics, with token auth.
   *
   * @default - none
   */
  readonly readerSubjects?: ISubject[];

  /**
   * The metadata of the reader's ClusterRole and binding.
   *
   * @default - named `<namespace>.<workload>-metrics-reader`
   */
  readonly readerMetadata?: ApiObjectMetadata;
}

export const READER_OPTIONS = ['readerSubjects', 'readerMetadata'] as const;

interface TokenRequest {
  readonly target: IMetricsTarget;
  readonly options: ReaderOptions & { readonly credentials?: ScrapeCredentials };
  /** One for each monitor. */
  readonly choices: readonly Pick<Connection, 'kind' | 'collectors'>[];
  /** The monitors'. */
  readonly namespace?: string;
}

export interface TokenAccess {
  /** Absent unless the credentials are a token that this cluster reviews. */
  readonly reader?: MetricsReaderRBAC;
  /** For each monitor. With none, its collectors send their own tokens, if the endpoint asks for one. */
  readonly credentials: readonly (ScrapeCredentials | undefined)[];
}

export function addTokenAccess(scope: Construct, id: string, request: TokenRequest): TokenAccess {
  const { target, options, choices, namespace } = request;
  const { credentials, readerSubjects: subjects, readerMetadata: metadata } = options;
  const endpoint = endpointOf(scope, target);
  const { pods, auth } = endpoint;
  const asGiven = { credentials: choices.map(() => credentials) };
  if (auth !== MetricsAuth.TOKEN) return asGiven;
  const source = credentials?._spec?.source ?? 'collectorToken';
  // A dedicated token comes from a reader that the caller made, which has the default name.
  const hasReader = source === 'dedicatedToken' && !subjects && !metadata;
  if (pods.reviewsElsewhere || hasReader) return asGiven;

  const isDedicated = choices.map(({ kind, collectors }) =>
    needsDedicatedToken({ kind, endpoint, collectors, credentials }),
  );
  const withOwnTokens = gather(choices, ({ collectors }, i) =>
    isDedicated[i] || source !== 'collectorToken' ? [] : collectors,
  );
  const reader = new MetricsReaderRBAC(scope, id, { target, subjects, metadata, collectors: withOwnTokens });
  return { reader, credentials: isDedicated.map((one) => (one ? reader.dedicatedToken({ namespace }) : credentials)) };
}

/** Which token each of a `Scrape`'s monitors sends, and the role that lets it read. */

import type { Construct } from 'constructs';
import { gather } from '../../util/collections';
import { MetricsReaderRBAC } from '../access/metrics-reader-rbac';
import type { ScrapeCredentials } from '../access/scrape-credentials';
import { endpointOf, type IMetricsTarget } from '../endpoints/served-endpoint';
import type { KindChoice } from '../props/collectors';
import { isReviewedHere, needsDedicatedToken } from './connection';
import type { ScrapeEndpointOptions } from './further-endpoint';

interface TokenRequest {
  readonly target: IMetricsTarget;
  readonly options: ScrapeEndpointOptions;
  /** One for each monitor. */
  readonly choices: readonly KindChoice[];
  /** The monitors' namespace. */
  readonly namespace?: string;
}

export interface TokenAccess {
  /** Absent unless the credentials are a token that this cluster reviews. */
  readonly reader?: MetricsReaderRBAC;
  /** For each monitor. Where a monitor gets none, its collectors send their own tokens if the endpoint asks for one. */
  readonly credentials: readonly (ScrapeCredentials | undefined)[];
}

export function addTokenAccess(scope: Construct, id: string, request: TokenRequest): TokenAccess {
  const { target, options, choices, namespace } = request;
  const { credentials, readerSubjects: subjects, readerMetadata: metadata } = options;
  const endpoint = endpointOf(scope, target);
  const source = credentials?._spec?.source ?? 'collectorToken';
  // A dedicated token comes from a reader that the caller made, which has the default name.
  const hasReader = source === 'dedicatedToken' && !subjects && !metadata;
  if (!isReviewedHere(endpoint) || hasReader) return { credentials: choices.map(() => credentials) };

  const isDedicated = choices.map(({ kind, collectors }) =>
    needsDedicatedToken({ kind, endpoint, collectors, credentials }),
  );
  const withOwnTokens = gather(choices, ({ collectors }, i) =>
    isDedicated[i] || source !== 'collectorToken' ? [] : collectors,
  );
  const reader = new MetricsReaderRBAC(scope, id, { target, subjects, metadata, collectors: withOwnTokens });
  return { reader, credentials: isDedicated.map((one) => (one ? reader.dedicatedToken({ namespace }) : credentials)) };
}

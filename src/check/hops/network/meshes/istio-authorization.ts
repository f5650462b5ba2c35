/** What Istio's AuthorizationPolicies make of a scrape. istio/api, security/v1beta1/authorization_policy.proto. */

import { place } from '../../../../cluster/place';
import type { AuthorizationRule } from '../../../../kube/mesh-shapes';
import { own } from '../../../../util/collections';
import { both, every, type Maybe, some } from '../../../../util/maybe';
import { doubtedInPart, fail, type Outcome, PASS, SETTLE, unknown } from '../../../results/outcome';
import type { PodTarget, ScrapeContext } from '../../../scrape/scrape-context';
import { meshRefuses } from '../rules';
import type { AuthorizationPolicy } from './mesh-policies';

export interface Connection {
  /** True where the collector is known to come with no identity in the mesh. */
  readonly isPlain: true | undefined;
  /** Whether the proxy reads HTTP, as a sidecar does and the node's proxy of ambient mode does not. */
  readonly readsRequests: boolean;
}

/** The value that the scrape has for each field of a rule: empty where it has none, and absent where that is unknown. */
type Attributes = Readonly<Record<string, string | undefined>>;

/** CUSTOM policies come first, then DENY. Once any ALLOW policy selects the pod, one of them must match. */
export function authorize(
  scrape: ScrapeContext,
  target: PodTarget,
  policies: readonly AuthorizationPolicy[],
  connection: Connection,
): Outcome {
  const attributes = attributesOf(scrape, target, connection);
  const matches = ({ body }: AuthorizationPolicy) =>
    some(body.spec?.rules ?? [], (rule) => ruleMatches(rule, attributes));
  const enforced = policies.filter(({ annotations }) => own(annotations, 'istio.io/dry-run') !== 'true');
  const having = (action: string) => enforced.filter(({ body }) => (body.spec?.action ?? 'ALLOW') === action);
  const refusal = (policy: AuthorizationPolicy, because: string, fix: string) => {
    const problem = meshRefuses({
      mesh: 'Istio',
      workload: target.route.workload.id,
      port: target.port,
      because,
      fix,
    });
    return [problem, place(policy, 'spec', 'rules')] as const;
  };

  const denial = having('DENY').find(matches);
  if (denial) return fail(...refusal(denial, 'this policy denies it', `leave port ${target.port} out of the rule`));
  const [allowing] = having('ALLOW');
  const isAllowed = allowing ? some(having('ALLOW'), matches) : true;
  if (allowing && isAllowed === false) {
    const fix = `add a rule for port ${target.port} that names no principal or namespace, as the scrape has none`;
    return doubtedInPart(
      scrape.index.cluster.isComplete,
      ...refusal(allowing, 'no ALLOW rule in the input matches it', fix),
    );
  }
  const open =
    [...having('CUSTOM'), ...having('DENY')].find((one) => matches(one) !== false) ??
    (isAllowed ? undefined : allowing);
  if (!open) return PASS;
  const reason = `whether ${open.id} lets the scrape through depends on what the input does not show`;
  return unknown(reason, scrape.collector ? undefined : SETTLE.collector);
}

function attributesOf(
  { endpoint }: ScrapeContext,
  target: PodTarget,
  { isPlain, readsRequests }: Connection,
): Attributes {
  const identity = isPlain && '';
  const isHttp = readsRequests && target.scheme === 'http';
  return {
    principals: identity,
    namespaces: identity,
    serviceaccounts: identity,
    ports: `${target.port}`,
    requestprincipals: isHttp && !endpoint.credentials ? '' : undefined,
    methods: isHttp ? 'GET' : undefined,
    paths: isHttp ? target.path : undefined,
  };
}

function ruleMatches({ from = [], to = [], when = [] }: AuthorizationRule, attributes: Attributes): Maybe {
  const anyMatches = (alternatives: readonly (Record<string, (string | number)[]> | undefined)[]) =>
    !alternatives.length ||
    some(alternatives, (fields) =>
      every(Object.entries(fields ?? {}), ([field, patterns]) => fieldMatches(field, patterns, attributes)),
    );
  const isMet = both(anyMatches(from.map(({ source }) => source)), anyMatches(to.map(({ operation }) => operation)));
  return both(isMet, when.length ? undefined : true);
}

/** A pattern may start or end with `*`, which alone asks for any value that is not empty. */
function fieldMatches(field: string, patterns: readonly (string | number)[], attributes: Attributes): Maybe {
  if (!patterns.length) return true;
  const value = own(attributes, field.replace(/^not/, '').toLowerCase());
  const texts = patterns.map(String);
  if (value === undefined || texts.some((pattern) => pattern.includes('{'))) return undefined;
  const fits = (pattern: string) => {
    if (pattern.startsWith('*')) return value.endsWith(pattern.slice(1));
    return pattern.endsWith('*') ? value.startsWith(pattern.slice(0, -1)) : value === pattern;
  };
  return (value !== '' && texts.some(fits)) !== field.startsWith('not');
}

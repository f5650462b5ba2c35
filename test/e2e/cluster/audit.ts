import { readFileSync } from 'node:fs';
import { write } from './processes';

/** The group of each user that a test makes a kubeconfig for. */
export const PEOPLE = 'people';

const POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  // A request is logged as it arrives, so the log is whole once the client has its answer.
  omitStages: ['ResponseStarted', 'ResponseComplete'],
  rules: [{ level: 'Metadata', userGroups: [PEOPLE] }],
};

/** The flags that make an API server log each request of those users. */
export const auditFlags = (dir) => ({
  'audit-policy-file': write(`${dir}/audit-policy.json`, JSON.stringify(POLICY)),
  'audit-log-path': `${dir}/audit.log`,
  'audit-log-mode': 'blocking',
});

/** What a user has asked for so far. A request for a path that is no resource has only `verb` and `uri`. */
export function requestsOf(dir, name) {
  const events = readFileSync(`${dir}/audit.log`, 'utf8').split('\n').filter(Boolean);
  return events
    .map((line) => JSON.parse(line))
    .filter(({ user }) => user.username === name)
    .map(({ verb, requestURI, objectRef }) => ({ verb, uri: requestURI, ...objectRef }));
}

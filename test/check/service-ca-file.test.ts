import { expect, test } from 'vitest';
import { endpoint, plain } from './support/changes';
import { outcomeOf } from './support/outcome';

const unverified = (name) =>
  endpoint({
    tlsConfig: { insecureSkipVerify: true, caFile: `/var/run/secrets/kubernetes.io/serviceaccount/${name}` },
  });

test("OpenShift's CA file may be absent, which fails even a scrape that verifies nothing", () => {
  expect(outcomeOf(unverified('service-ca.crt'))).toBe('unknown tls');
  expect(outcomeOf(plain, unverified('service-ca.crt'))).toBe('unknown tls');
});

test("every pod has the cluster's own CA file", () => {
  expect(outcomeOf(unverified('ca.crt'))).toBe('up');
});

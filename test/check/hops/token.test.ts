import { expect, test } from 'vitest';
import { Collector } from '../../../src/collectors/stacks/collector';
import { add, all, collectors, endpoint, plain, spec } from '../support/changes';
import { check, subject } from '../support/setup';
import { OTEL, onVictoria, otelObject, secretRole, vmAgent } from '../support/stacks';
import { testRule } from '../support/test-rule';

const ref = { name: 'token', key: 'token' };
const holding = (body, fields: object = { authorization: { credentials: ref } }) =>
  all(plain, add('Secret/shop/token', body), endpoint(fields));
const token = (text: string, fields?: object) => holding({ stringData: { token: text } }, fields);
const mounted = (text: string) =>
  all(
    plain,
    add('Secret/monitoring/token', { stringData: { token: text } }),
    spec('prometheus', { secrets: ['token'] }),
    endpoint({ bearerTokenFile: '/etc/prometheus/secrets/token/token' }),
  );
const noPrometheus = (s) => s.remove(s.prometheus);

testRule('token-malformed', {
  down: {
    'a newline in stringData': token('abc\n'),
    'a newline in data': holding({ data: { token: btoa('abc\n') } }),
    'a carriage return': token('abc\r'),
    bearerTokenSecret: token('abc\n', { bearerTokenSecret: ref }),
    'another scheme': token('abc\n', { authorization: { type: 'Token', credentials: ref } }),
    Alloy: [token('abc\n'), noPrometheus, collectors(Collector.alloy({ namespace: 'alloy' }))],
    'two lines on VictoriaMetrics': [token('abc\ndef'), onVictoria],
    'two lines in a file': mounted('abc\ndef'),
  },
  warns: { 'an allocator that may mask it': [token('abc\n'), noPrometheus, collectors(OTEL)] },
  silent: {
    'an allocator that masks it': [token('abc\n'), otelObject(), secretRole(subject('monitoring', 'prometheus'))],
    'an encrypted value': holding({ data: { token: 'ENC[AES256_GCM,data:CgoK,type:str]' } }),
  },
  up: {
    'no newline': token('abc'),
    'stringData, which replaces data': holding({ data: { token: btoa('abc\n') }, stringData: { token: 'abc' } }),
    'a file, which Prometheus trims': mounted('abc\n'),
    'VictoriaMetrics, which trims it': [token('abc\n'), onVictoria],
    'a converted monitor': [token('abc\n'), vmAgent()],
    'a password, which is encoded': token('abc\n', { basicAuth: { username: ref, password: ref } }),
  },
});

test('a token that holds a variable gives no error', () => {
  expect(check(token(`\${TOKEN}\n`)).findings.map(({ severity }) => severity)).toEqual(['warning']);
});

test('the finding names the key, and no part of the value', () => {
  const report = check(token('hunter2\n'));
  expect(report.findings).toMatchObject([
    {
      message:
        'the token in key "token" of Secret/shop/token ends in a line break, which is not allowed in an HTTP header, so the collector sends no request',
      fix: 'store the token without the line break: write `|-` in place of `|` in YAML, or encode it with `printf %s "$TOKEN" | base64`',
    },
  ]);
  expect(JSON.stringify(report)).not.toContain('hunter');
});

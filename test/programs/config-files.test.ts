import { describe, expect, test } from 'vitest';
import { flatSettingsOf } from '../../src/programs/config-files';
import { app, file, probe } from '../check/support/changes';
import { check, verdicts } from '../check/support/setup';

describe('a properties file that moves the metrics from the scraped port', () => {
  const scraping = (port, text) => verdicts(check(app(port), probe(), file('/config/application.properties', text)));

  test.each([
    'management.server.port=9090',
    'management.server.port:9090',
    'management.server.port 9090',
    '  management.server.port\t:\t9090\r\n',
    'management.server.\\\n  port = 9090',
    'management.server.port=\\u0039090',
    'management.server.port=7070\n! The last one wins.\nmanagement.server.port=9090',
  ])('%j', (text) => {
    expect(scraping(8080, text)).toEqual(['down']);
  });
});

test.each([
  ['a.toml', '[server]\nport = 1\n[[outputs]]\nlisten = ":2"', { 'server.port': '1', 'outputs.0.listen': ':2' }],
  ['a.toml', 'web = { port = 1_000 }\nnote = """\nport = 2\n"""', { 'web.port': '1000', note: 'port = 2\n' }],
  ['a.toml', '[[outputs]]\nlisten = ${UNFILLED}', { 'outputs.0.listen': '${UNFILLED}' }],
  ['a.conf', '[server]\nport = 1\n[[outputs]]\nlisten = ":2"', { 'server.port': '1', 'outputs.0.listen': ':2' }],
  [
    'a.ini',
    '[server]\nhttp_port: 1\n;http_addr = x\ndomain = a ; b',
    { 'server.http_port': '1', 'server.domain': 'a' },
  ],
  ['A.PROPERTIES', 'a: b\n__proto__=c', { a: 'b' }],
  ['config', 'a: {b: [1]}', { 'a.b': '1' }],
  ['Corefile', '.:53 {\n  prometheus :9153\n}', { prometheus: ':9153' }],
])('%s: %j', (name, text, settings) => {
  expect(Object.fromEntries(flatSettingsOf(`/etc/${name}`, text))).toEqual(settings);
});

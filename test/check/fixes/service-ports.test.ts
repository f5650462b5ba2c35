import { expect, test } from 'vitest';
import { add, endpoint, meta, spec } from '../support/changes';
import { check } from '../support/setup';

test.each([
  ['web', 'set port: https, the name of the port of Service/shop/cart-metrics'],
  ['https', expect.stringMatching(/^set port: https, .* drops the targets of Service\/shop\/a-metrics$/)],
])('beside a Service whose port %s leads elsewhere, the fix names the one that leads to the metrics', (name, fix) => {
  const other = add('Service/shop/a-metrics', {
    labels: { scrape: 'cart' },
    spec: { selector: { app: 'cart' }, ports: [{ name, port: 80 }] },
  });
  const first = (s) => s.objects.reverse();
  expect(check(other, first, endpoint({ port: 'prom' })).findings).toMatchObject([{ rule: 'port-not-found', fix }]);
});

test('where no port shows a sign of metrics, the fix picks none', () => {
  const ports = [
    { name: 'amqp', port: 5672 },
    { name: 'admin', port: 15672 },
  ];
  const [{ fix }] = check(spec('service', { ports }), meta('service', { name: 'queue' })).findings;
  expect(fix).toMatch(/^give Service\/shop\/queue a port https that leads to the metrics/);
});

import { expect, test } from 'vitest';
import { dnsNameCovers, isEveryInterface, isLoopback, joinHostPort, splitHostPort } from '../../src/kube/address';

test.each([
  [':80', '', '80'],
  ['host:', 'host', ''],
  ['[::1]:80', '::1', '80'],
])('%s splits and joins', (address, host, port) => {
  expect(splitHostPort(address)).toEqual({ host, port });
  expect(joinHostPort(host, port)).toBe(address);
});

test.each(['80', '::1:80', '[::1]', '[::1:80', 'http://host:80'])('%s does not split', (address) => {
  expect(splitHostPort(address)).toBeUndefined();
});

test.each([
  ['127.0.0.1', true, false],
  ['127.9.9.9', true, false],
  ['LocalHost', true, false],
  ['0:0:0:0:0:0:0:1', true, false],
  ['::ffff:127.0.0.1', true, false],
  ['', false, true],
  ['0.0.0.0', false, true],
  ['::', false, true],
  ['0:0:0:0:0:0:0:0', false, true],
  ['10.127.0.1', false, false],
  ['fe80::1', false, false],
  ['localhost.example.com', false, false],
])('%j is loopback: %s, every interface: %s', (host, loopback, every) => {
  expect([isLoopback(host), isEveryInterface(host)]).toEqual([loopback, every]);
});

test.each([
  ['a.shop.svc', 'A.shop.svc.', true],
  ['*.shop.svc', 'a.shop.svc', true],
  ['*.shop.svc', 'a.b.shop.svc', false],
  ['*.shop.svc', 'shop.svc', false],
  ['a*.shop.svc', 'ab.shop.svc', false],
  ['a.*.svc', 'a.shop.svc', false],
])('%s covers %s: %s', (name, host, answer) => {
  expect(dnsNameCovers(name, host)).toBe(answer);
});

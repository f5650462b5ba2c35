/** No report shows a credential, whichever fault it stands beside. */
import { expect, test } from 'vitest';
import { engineOptions } from '../../src/check/check-manifests';
import { check } from '../../src/check/engine';
import { withoutCredentials } from '../../src/util/masking';
import { all, app, args, endpoint, file, proxy, relabelings, variables } from '../check/support/changes';
import { LEFT, MENDED } from '../check/support/faults';
import { setUp } from '../check/support/setup';

const SECRET = 'hunter2';
const eachContainer = (change) => (s) =>
  s.pod.containers.map((one) => change(Object.assign(one, { args: one.args ?? [] })));
const eachArgument = (change) => eachContainer((one) => Object.assign(one, { args: one.args.map(change) }));

/** Most have no name that tells what they are, so that no mask can catch them. */
const HIDING_PLACES = {
  'a flag of its own': eachContainer(({ args }) => args.push(`--db=${SECRET}`)),
  'the rest of each argument': eachArgument((word) => `${word} --db ${SECRET}`),
  "a flag's value in the same argument": eachContainer(({ args }) => args.push(`--db-password ${SECRET}`)),
  'a first word that is no flag': eachContainer(({ args }) => args.unshift('--leader-elect', SECRET)),
  'a last word that is no flag': eachContainer(({ args }) => args.push(SECRET)),
  "a URL's user": eachArgument((word) => word.replace('://', `://me:${SECRET}@`)),
  "an address's user": eachArgument((word) => word.replace('address=', `address=me:${SECRET}@`)),
  'a variable': eachContainer((one) =>
    Object.assign(one, { env: [...(one.env ?? []), { name: 'DB', value: SECRET }] }),
  ),
  'a line of each file': (s) => {
    for (const { data = {} } of s.objects.filter(({ kind }) => kind === 'ConfigMap'))
      for (const key in data) data[key] += `\nlicence: ${SECRET}\n`;
  },
  "the path's query": (s) => Object.assign(s.endpoint, { path: `${s.endpoint.path ?? '/metrics'}?k=${SECRET}` }),
  'a parameter': endpoint({ params: { k: [SECRET] } }),
  "a proxy's URL": endpoint({ proxyUrl: `http://me:${SECRET}@proxy:3128` }),
  'an address that relabeling sets': relabelings({ targetLabel: '__address__', replacement: `me:${SECRET}@far:80` }),
};

const SET_UPS = [
  ...Object.values({ ...MENDED, ...LEFT }).map(([fault]) => fault),
  all(),
  app(),
  proxy(),
  all(app(), args('--metrics-addr=127.0.0.1:8080')),
  all(app(3000, { image: 'grafana' }), file('/etc/grafana/grafana.ini', '[metrics]\nenabled = false\n')),
  all(app(3000, { image: 'grafana' }), variables({ GF_METRICS_ENABLED: `no ${SECRET}` })),
];

test.each(Object.entries(HIDING_PLACES))('a credential in %s is in no report', (_, hide) => {
  let withFindings = 0;
  for (const change of SET_UPS) {
    const { objects, options } = setUp(change, hide);
    const { report } = check([{ object: objects, origin: {} }], { ...engineOptions(options), explains: true });
    expect(JSON.stringify(report).match(new RegExp(`.{0,120}${SECRET}`))?.[0]).toBeUndefined();
    withFindings += Math.sign(report.findings.length);
  }
  expect(withFindings).toBeGreaterThan(SET_UPS.length / 3);
});

test.each([
  [`--port=80 --db-password=${SECRET}`, '--port=80 --db-password=***'],
  [`--api-key ${SECRET} --port 80`, '--api-key *** --port 80'],
  [`admin_password = ${SECRET} and more`, 'admin_password = ***'],
  [`"clientSecret": "${SECRET}",`, '"clientSecret": ***'],
  [`encryption_key: ${SECRET}`, 'encryption_key: ***'],
  [`DB_PW=${SECRET}`, 'DB_PW=***'],
  [`postgres://me:${SECRET}@db/shop`, 'postgres://***@db/shop'],
  [`me:${SECRET}@tcp(db:3306)/`, 'me:***@tcp(db:3306)/'],
])('%s is masked', (text, masked) => {
  expect(withoutCredentials(text)).toBe(masked);
});

test.each(['--token-file=/token', 'automountServiceAccountToken: true', 'image: cart:1@sha256:ab', 'secretName: a'])(
  '%s is kept',
  (text) => expect(withoutCredentials(text)).toBe(text),
);

import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { BROKEN, lineWith, only, reportOf, run, WORKING, without, workIn } from './support';

const TEMPLATE = 'apiVersion: v1\nkind: Service\nmetadata:\n  name: {{ .Release.Name }}\n';
const PIPE = '| cdk8s-scrape check -';

describe('a chart', () => {
  const API = 'monitoring.coreos.com/v1';
  const rendering = (command: string) =>
    `this is a Helm chart, whose templates are not rendered; run: ${command} --api-versions ${API},${API}/ServiceMonitor,${API}/PodMonitor ${PIPE}`;

  test('is listed once with its subcharts, and only the manifests beside it are read', async () => {
    workIn({
      'my chart/Chart.yaml': 'name: web\ndependencies: [{name: db}]',
      'my chart/values-prod.yaml': 'kind: Deployment\na: b: c\nmetadata: {}',
      'my chart/templates/a.yaml': BROKEN,
      'my chart/charts/db/Chart.yaml': 'name: db',
      'my chart/charts/db/templates/a.yaml': TEMPLATE,
      'my chart/deploy/rendered.yaml': WORKING,
      'library/Chart.yaml': 'name: common\ntype: library',
    });
    const notFollowed = [{ object: 'my chart', reason: rendering("helm template web 'my chart'") }];
    expect(await reportOf('', '.')).toMatchObject({ scrapes: [{ verdict: 'up' }], findings: [], notFollowed });
  });

  test('gets its dependencies first, and a name that is safe in a command', async () => {
    workIn({ 'Chart.yaml': 'name: $(a)\ndependencies: [{name: db}]' });
    const reason = rendering('helm dependency update . && helm template release .');
    expect((await reportOf('', '.')).notFollowed).toEqual([{ object: '.', reason }]);
  });

  test('has no template edited by fix', async () => {
    workIn({ 'Chart.yaml': 'name: web', 'templates/a.yaml': BROKEN });
    const { status, stderr } = await run(['fix', 'templates/a.yaml', '--write', '--unsafe-fixes']);
    expect([status, readFileSync('templates/a.yaml', 'utf8')]).toEqual([1, BROKEN]);
    expect(stderr).toContain('not fixed: templates/a.yaml is part of a chart;');
  });
});

describe('an encrypted file', () => {
  const ENC = 'ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]';
  const SOPS = `sops:\n  mac: ${ENC}\n`;
  const bySops = `this is encrypted with SOPS; run: sops decrypt a.yaml ${PIPE}`;

  test.each([
    ['whole objects', `apiVersion: ${ENC}\nkind: ${ENC}\nmetadata:\n  name: ${ENC}\n${SOPS}`, bySops],
    ['a workload', only(BROKEN, 'Deployment').replace(/image: .*/, `image: ${ENC}`) + SOPS, bySops],
    ['the binary form', JSON.stringify({ data: ENC, sops: { mac: ENC } }), bySops],
    ['the dotenv form', `A=${ENC}\nsops_mac=${ENC}\n`, bySops],
    ['git-crypt', '\0GITCRYPT\0abc', 'this is encrypted with git-crypt; run "git-crypt unlock", and check again'],
    [
      'a vault',
      '$ANSIBLE_VAULT;1.1;AES256\n3638\n',
      `this is encrypted with Ansible Vault; run: ansible-vault view a.yaml ${PIPE}`,
    ],
  ])('may hide objects: %s', async (_, text, why) => {
    workIn({ 'a.yaml': text, 'rest.yaml': without(WORKING, 'Deployment') });
    const notFollowed = [{ object: 'a.yaml', reason: why }];
    for (const paths of [['.'], ['a.yaml', 'rest.yaml']]) {
      expect(await reportOf('', ...paths, '--complete')).toMatchObject({
        scrapes: [{ verdict: 'unknown' }],
        notFollowed,
      });
    }
  });

  test.each([
    ['data', 'password', 'pass'],
    ['stringData', 'password', 'pass'],
    ['stringData', 'other', 'fail'],
  ])('gives a Secret with the keys of its %s: %s', async (field, key, accept) => {
    const login = 'basicAuth: {username: {name: s, key: password}, password: {name: s, key: password}}';
    workIn({
      'a.yaml': `apiVersion: v1\nkind: Secret\nmetadata: {name: s, namespace: fern-system}\n${field}:\n  ${key}: ${ENC}\n${SOPS}`,
      'app.yaml': WORKING.replace('honorLabels: true', login),
    });
    const notFollowed = [{ object: 'a.yaml', reason: bySops }];
    expect(await reportOf('', '.')).toMatchObject({ scrapes: [{ hops: { accept } }], notFollowed });
  });

  test('keeps an object that only mentions ciphertext', async () => {
    const text = BROKEN.replace(/( +)image: .*\n/, `$&$1env: [{name: A, value: 'grep "${ENC}"'}]\n`);
    expect((await reportOf(text)).scrapes).toMatchObject([{ verdict: 'down' }]);
  });

  test('gives no value for a setting that is read from it', async () => {
    const env = 'env: [{name: ADDRESS, valueFrom: {secretKeyRef: {name: s, key: a}}}]';
    workIn({
      'a.yaml': `apiVersion: v1\nkind: Secret\nmetadata: {name: s, namespace: fern-system}\nstringData:\n  a: ${ENC}\n${SOPS}`,
      'app.yaml': WORKING.replace('address=:8080', 'address=$(ADDRESS)').replace(/( +)image: .*\n/, `$&$1${env}\n`),
    });
    expect(await reportOf('', '.')).toMatchObject({ scrapes: [{ verdict: 'unknown' }], findings: [] });
  });
});

describe('a file that cannot be parsed', () => {
  test.each([
    ['tsconfig.json', '{\n  // strict\n  "compilerOptions": {"strict": true,},\n  /* a: b: c */\n}'],
    ['Taskfile.yaml', 'tasks:\n  a:\n    dir: {{.ROOT}}/a\n'],
    ['talos.yaml', 'machine:\n{% if a %}\n  type: worker\n{% endif %}\n'],
    ['data.json', '\0\x01'],
  ])('is passed over if it shows no sign of a manifest, unless it is named: %s', async (file, text) => {
    workIn({ [file]: text, 'app.yaml': WORKING });
    expect(await reportOf('', '.', '--complete')).toMatchObject({ complete: true, findings: [], notFollowed: [] });
    expect((await run(['check', file])).status).toBe(2);
  });

  test.each([TEMPLATE, `{% if a %}\n${WORKING}{% endif %}\n`, `${WORKING}\${MORE}\n---\n`])(
    'is listed if it is the template of a manifest (%#)',
    async (text) => {
      workIn({ 'a.yaml': text });
      const reason = 'this is an unrendered template; render it, and check the output';
      expect(await reportOf('', '.')).toMatchObject({ scrapes: [], notFollowed: [{ object: 'a.yaml', reason }] });
    },
  );

  const TAB = BROKEN.replace('  replicas', '\treplicas');
  const JSON_TEXT = '{"apiVersion": "v1",\n"kind": "Service"\n"metadata": {}}';
  const LINES = [
    `cdk8s-scrape: a.yaml:${lineWith(TAB, '\t')}: broken YAML: tab characters must not be used in indentation`,
    "cdk8s-scrape: c.json:3: broken JSON: expected ',' or '}' after property value",
  ];

  test.each(['check', 'explain', 'fix'])('is named with all the others by %s', async (command) => {
    workIn({ 'a.yaml': TAB, 'b.yaml': WORKING, 'c.json': JSON_TEXT });
    expect(await run([command, '.'])).toEqual({ status: 2, stdout: '', stderr: `${LINES.join('\n')}\n` });
  });

  test('is named with those that cannot be decoded, and with a broken kustomization', async () => {
    const utf16 = Buffer.from(WORKING, 'utf16le');
    workIn({ 'a.yaml': TAB, 'b.yaml': utf16, 'c.json': JSON_TEXT, 'd/kustomization.yaml': 'a: b: c' });
    const { stderr } = await run(['check', '.']);
    expect(stderr.match(/(?<=^cdk8s-scrape: )[^:]+/gm)?.sort()).toEqual([
      'a.yaml',
      'b.yaml',
      'c.json',
      'd/kustomization.yaml',
    ]);
  });
});

describe("a folder that Flux's Kustomization applies", () => {
  const flux = (name: string, more: string) =>
    `---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: ${name}}\nspec: {path: ./apps/${name}, ${more}}\n`;
  const UNPLACED = WORKING.replace(/^ +namespace: fern-system\n/gm, '');
  const DENY =
    'apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {name: deny}\nspec: {podSelector: {}}\n';

  test.each([
    ['db', 'up', {}],
    ['db', 'up', { 'apps/web/kustomization.yaml': 'resources: [all.yaml]' }],
    ['fern-system', 'down', {}],
  ])('is in its targetNamespace: with a policy in %s, the scrape is %s', async (namespace, verdict, more) => {
    const sync = flux('web', 'targetNamespace: fern-system') + flux('db', `targetNamespace: ${namespace}`);
    workIn({ 'clusters/a/sync.yaml': sync, 'apps/web/all.yaml': UNPLACED, 'apps/db/deny.yaml': DENY, ...more });
    expect((await reportOf('', '.', '--complete')).scrapes).toMatchObject([{ verdict }]);
  });

  test('is not followed where Flux patches it', async () => {
    workIn({ 'sync.yaml': flux('web', 'patches: [{target: {kind: Deployment}}]'), 'apps/web/all.yaml': BROKEN });
    const command = 'flux build kustomization web --path apps/web --kustomization-file sync.yaml --dry-run';
    const notFollowed = [
      {
        object: 'apps/web',
        reason: `Flux applies this folder through a Kustomization that sets patches; run: ${command} ${PIPE}`,
      },
    ];
    expect(await reportOf('', '.')).toMatchObject({ scrapes: [], notFollowed });
  });

  test('is followed where the patch is for a kind that has no part in a scrape', async () => {
    workIn({ 'sync.yaml': flux('web', 'patches: [{target: {kind: HelmRelease}}]'), 'apps/web/all.yaml': BROKEN });
    expect(await reportOf('', '.')).toMatchObject({ scrapes: [{ verdict: 'down' }], notFollowed: [] });
  });
});

/** The built command against a running cluster. The files with breaks also run it on each of those. */
import { symlinkSync } from 'node:fs';
import { Collector, checkManifests } from 'cdk8s-scrape';
import { dump } from 'js-yaml';
import { beforeAll, describe, expect, test } from 'vitest';
import { blocksOf } from '../manual/pages';
import { contents } from './cluster/api';
import { requestsOf } from './cluster/audit';
import { useCluster } from './cluster/cluster';
import { ROOT } from './cluster/files';
import { diagnosed, seenAbsent, seenDown, seenUp, sharedCheck, userOf } from './cluster/live';
import { write } from './cluster/processes';
import { scrapesOf } from './cluster/scrapes';
import { until } from './cluster/until';
import { BREAKS } from './fixtures/breaks';
import { BARE, BARE_ID, scrapedController } from './fixtures/controller';
import { AGENT, AGENT_ID, HAND_WRITTEN_POOL, SHARDED, WITH_AGENT } from './fixtures/fleet';
import { CAUSES, crashCheckout, shop, WORKING } from './fixtures/shop';
import { viewRights } from './fixtures/viewer';

const monitorIn = (objects) => objects.find(({ kind }) => kind === 'ServiceMonitor');
const plainController = (namespace, port = 8080) => scrapedController(namespace, { metrics: { secure: false, port } });

function scrapedTwice() {
  const objects = plainController('twice');
  const { metadata, ...monitor } = monitorIn(objects);
  return [...objects, { ...monitor, metadata: { ...metadata, name: 'again' } }];
}

/** A report on this monitor has reason to speak of the Secret, whose value is also in its last-applied annotation. */
function wrongKey() {
  const objects = plainController('wrong-key');
  monitorIn(objects).spec.endpoints[0].authorization = { credentials: { name: 'login', key: 'token' } };
  const metadata = { namespace: 'wrong-key', name: 'login' };
  return [
    ...objects,
    { apiVersion: 'v1', kind: 'Secret', metadata, stringData: { password: 'a-password-that-stays-secret' } },
  ];
}

/** Their remedies change a monitor, change a container's flags, and add objects. */
const MENDABLE = BREAKS.filter(({ namespace }) => ['port-name', 'loopback', 'no-discovery'].includes(namespace));

const objects = [
  ...SHARDED,
  ...WITH_AGENT,
  ...shop(Collector.custom(BARE)),
  ...scrapedTwice(),
  ...wrongKey(),
  ...plainController('release'),
  ...MENDABLE.flatMap((one) => one.objects),
];

const cluster = useCluster({ withAudit: true });
const admin = userOf(cluster);
const everywhere = sharedCheck(admin, '-A');
const fileOf = (name, list) =>
  write(`${cluster.network.dir}/${name}.yaml`, list.map((one) => dump(one, { skipInvalid: true })).join('---\n'));

beforeAll(async () => {
  cluster.apply([...objects, ...viewRights('viewer')]);
  await cluster.settle();
  await crashCheckout(cluster);
});

describe('causes that no manifest shows', () => {
  const fromFiles = checkManifests(objects, { complete: true });

  test.each(Object.entries(CAUSES).map(([name, one]) => ({ name, ...one })))('$cause', ({ name, error, rule, hop }) => {
    expect(scrapesOf(fromFiles, `/shop/${name}`)).toMatchObject([{ verdict: 'up' }]);
    return everywhere((report) => {
      const finding = { rule, hop, message: expect.stringMatching(error) };
      expect(diagnosed(report, `/shop/${name}`)).toMatchObject([seenDown(error, finding)]);
    });
  });

  test.each(WORKING)('%s works beside them', (name) =>
    everywhere((report) => expect(diagnosed(report, `/shop/${name}`)).toMatchObject([seenUp()])),
  );
});

test('the README shows the real output', async () => {
  const [command, ...output] = blocksOf('README.md', 'console')
    .find((block) => block.includes('--live'))
    .split('\n');
  const withoutPodNames = (text) => text.replace(/pod \S+:/g, 'pod');
  await until(async () => {
    const { stdout } = await admin.run(...command.split(' ').slice(3));
    expect(withoutPodNames(stdout)).toBe(withoutPodNames(output.join('\n')));
  });
});

/** Runs a block of the manual as it is written, with the built command in the place of npx. */
function follow(block, shellFlags) {
  const preamble = `npx() { shift; '${process.execPath}' '${ROOT}/lib/cli.js' "$@"; }; cd '${cluster.network.dir}'`;
  return admin.exec('sh', [shellFlags, `${preamble}\n${block}`]);
}

test('the guide to a missing target runs', async () => {
  const block = blocksOf('docs/guides/missing-target.md', 'sh').find((one) => one.includes('--live'));
  await until(async () => {
    const { stdout, stderr } = await follow(block, '-c');
    expect(stderr).not.toMatch(/^cdk8s-scrape: /m);
    expect(stdout).toContain('error not-metrics: ServiceMonitor/shop/storefront-metrics');
    expect(stdout).toMatch(/^ +\S+ +relabel/m);
  });
});

test("the manual's gate passes before and after applying", async () => {
  const working = objects.filter(({ metadata }) => metadata.namespace === 'edge');
  fileOf('dist/edge', working);
  const [block] = blocksOf('docs/live.md', 'sh');
  await until(async () => {
    const { status, stdout, stderr } = await follow(block, '-ec');
    expect(status, stdout + stderr).toBe(0);
    expect(stdout.match(/^1 scrape: 1 up/gm)).toHaveLength(2);
  });
});

describe('the collectors', () => {
  test('the targets of two shards add up', async () => {
    await everywhere((report) => expect(diagnosed(report, '/split/')).toMatchObject([seenUp(2)]));
    const isSplit = ({ labels }) => labels.namespace === 'split';
    const shards = await cluster.prometheus(BARE_ID).targetsByShard();
    expect(shards.map(({ activeTargets }) => activeTargets.filter(isSplit).length)).toEqual([1, 1]);
  });

  test('an agent is asked, under its prefix', () =>
    everywhere((report) => {
      expect(diagnosed(report, '/edge/')).toMatchObject([{ ...seenUp(), collector: AGENT_ID }]);
      expect(report.caveats ?? []).toEqual([]);
    }));

  test('a pool that no object explains is listed, and no other is', () =>
    everywhere(({ notFollowed }) => {
      const listed = notFollowed.map(({ object, reason }) => `${object}: ${reason}`);
      expect(listed).toContainEqual(expect.stringContaining(HAND_WRITTEN_POOL));
      expect(listed.filter((line) => !line.includes(AGENT_ID))).toEqual([]);
    }));

  test('a target in two pools gets one warning', () =>
    everywhere((report) => {
      expect(diagnosed(report, '/twice/')).toMatchObject([seenUp(), seenUp()]);
      expect(report.findings.filter(({ rule }) => rule === 'duplicate-scrape')).toMatchObject([
        { severity: 'warning', object: expect.stringContaining('/twice/') },
      ]);
    }));

  test('a monitor that the operator rejected has no job', () =>
    everywhere((report) => expect(diagnosed(report, '/wrong-key/')).toMatchObject([seenAbsent({ hop: 'accept' })])));
});

test('a user who may only view learns of the crash from the pod, and of the rejection from its event', async () => {
  const report = await userOf(cluster, 'viewer', {}).check('-A');
  expect(
    report.findings
      .filter(({ severity }) => severity === 'error')
      .map(({ rule }) => rule)
      .sort(),
  ).toEqual(['loopback-bind', 'pod-not-running', 'port-not-found']);
  // The Secret may have been mended since the event, and this user cannot tell.
  const [{ verdict, unknowns }] = diagnosed(report, '/wrong-key/');
  expect(verdict).toBe('unknown');
  expect(unknowns.map(({ reason }) => reason)).toContainEqual(
    expect.stringMatching(/rejected.* in secret .*not found/),
  );
});

test("kubectl scrape -n checks one namespace, and reads no other app's Secrets or ConfigMaps", async () => {
  const { dir } = cluster.network;
  symlinkSync(`${ROOT}/lib/kubectl-scrape.js`, `${dir}/kubectl-scrape`);
  const user = userOf(cluster, 'narrow');
  await until(async () => {
    const env = { PATH: `${dir}:${process.env.PATH}` };
    const { status, stdout, stderr } = await user.exec('kubectl', ['scrape', '-n', 'edge', '--format', 'json'], env);
    expect(status, stderr).toBe(0);
    expect(diagnosed(JSON.parse(stdout))).toMatchObject([{ ...seenUp(), collector: AGENT_ID }]);
  });

  const stores = requestsOf(dir, user.name).filter(({ resource }) => ['secrets', 'configmaps'].includes(resource));
  expect(stores).toContainEqual(expect.objectContaining({ resource: 'secrets', namespace: 'edge' }));
  expect(stores.filter(({ namespace }) => !['edge', AGENT.namespace, BARE.namespace].includes(namespace))).toEqual([]);
});

test("each subcommand only reads, and prints no Secret's value", async () => {
  const user = userOf(cluster, 'reader');
  const commands = [['check'], ['explain'], ['fix', '--unsafe-fixes']];
  const results = await Promise.all(commands.map((words) => user.run(...words, '--live', '-A')));
  for (const { stdout, stderr } of results) expect(stdout + stderr).toContain('wrong-key');

  const requests = requestsOf(cluster.network.dir, user.name);
  expect([...new Set(requests.map(({ verb }) => verb))].sort()).toEqual(['get', 'list']);

  // Shorter values are the names of namespaces. A key or certificate counts line by line.
  const values = (await cluster.api.list('secrets'))
    .flatMap((secret) => [...Object.values(contents(secret)), ...Object.values(secret.data)])
    .flatMap((value) => value.split('\n'))
    .filter((line) => line.length > 24);
  expect(values).toContain('a-password-that-stays-secret');
  const printed = [await everywhere(JSON.stringify), ...results.map(({ stdout, stderr }) => stdout + stderr)].join(
    '\n',
  );
  expect(values.filter((value) => printed.includes(value))).toEqual([]);
});

describe('mending', () => {
  const only = [
    '-A',
    ...MENDABLE.flatMap(({ namespace }) => ['--only', `ServiceMonitor/${namespace}/manager-metrics`]),
  ];

  test('--wait fails at its deadline while a scrape is down', async () => {
    const report = await admin.check(...only, '--wait', '2s');
    expect(report).toMatchObject({ status: 1, scrapes: MENDABLE.map(() => ({ verdict: 'down' })) });
  });

  test('the commands of fix --live bring the scrapes up, and --wait then returns', async () => {
    const { stdout: script } = await admin.run('fix', '--live', ...only);
    expect(await admin.exec('sh', ['-ec', script]), script).toMatchObject({ status: 0, stderr: '' });
    // The stand-ins have not acted on the changes yet, so the wait starts while scrapes are down.
    const waiting = admin.check(...only, '--wait', '3m');
    await cluster.settle();

    const report = await waiting;
    expect(diagnosed(report)).toMatchObject(MENDABLE.map(() => seenUp()));
    expect(report.status).toBe(0);
  });
});

describe('files over the cluster', () => {
  const next = plainController('release', 9090);

  test('only a scrape that they leave as it is has an observation, and a break in them is found', async () => {
    const { metadata, ...monitor } = monitorIn(objects.filter(({ metadata }) => metadata.name === 'cart-metrics'));
    const unselected = { ...monitor, metadata: { ...metadata, labels: { 'scraped-by': 'nobody' } } };
    const same = objects.filter(({ metadata }) => metadata.namespace === 'edge');
    const file = fileOf('before', [...same, ...next, ...plainController('new'), unselected]);
    await until(async () => {
      const report = await admin.check(file);
      expect(scrapesOf(report).filter(({ observed }) => observed)).toMatchObject([
        { monitor: 'ServiceMonitor/edge/manager-metrics', observed: { health: 'up' } },
      ]);
      const foreseen = { verdict: 'up', collector: BARE_ID, errors: [] };
      for (const text of ['/release/', '/new/']) expect(diagnosed(report, text)).toMatchObject([foreseen]);
      expect(diagnosed(report, '/shop/')).toMatchObject([{ verdict: 'down', errors: [{ hop: 'select' }] }]);
      expect(report.status).toBe(1);
    });
  });

  test('with --wait they are a gate, which opens once the new pod is scraped', async () => {
    const file = fileOf('next', next);
    cluster.kubectl(['apply', '--filename', file]);
    // The stand-in kubelet starts no pod until it is asked to, so the old pod is still the one that is scraped.
    expect(await admin.check(file, '--wait', '2s')).toMatchObject({ status: 1 });

    await cluster.settle();
    const report = await admin.check(file, '--wait', '3m');
    expect(diagnosed(report)).toMatchObject([{ ...seenUp(), targets: [{ port: 9090 }] }]);
    expect(report.status).toBe(0);
  });
});

import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { dump, load } from 'js-yaml';
import { expect, test } from 'vitest';
import { checkManifests } from '../../src/check/check-manifests';
import { LEFT, MENDED } from '../check/support/faults';
import { mendObjects, withPatches } from '../check/support/mending';
import { setUp } from '../check/support/setup';
import { objectsOf, run, workIn } from '../cli/support';

const RUNS = { seed: 20_261_229, numRuns: 400 };
const FAULTS = { ...MENDED, ...LEFT };

/** Up to three faults at once. Some do not fit on top of each other, and are passed over. */
const broken = fc.uniqueArray(fc.constantFrom(...Object.keys(FAULTS)), { minLength: 1, maxLength: 3 });

function setUpWith(names) {
  try {
    const { objects, options } = setUp(...names.map((name) => FAULTS[name][0]));
    const byId = new Map(objects.map((one) => [`${one.kind} ${one.metadata.namespace} ${one.metadata.name}`, one]));
    return { objects: JSON.parse(JSON.stringify([...byId.values()])), options };
  } catch {
    return fc.pre(false);
  }
}

/** Every scalar, by its path. */
function leavesOf(value, path = '') {
  if (typeof value !== 'object' || value === null) return value === null ? [] : [[path, value]];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, `${path}/${key}`));
}

const textOf = (objects) => leavesOf(objects).map(([path, value]) => `${path}=${value}`);
const countOf = (lines, pattern) => lines.filter((line) => pattern.test(line)).length;

/** What turns a guard off, and what turns one on. These are stated apart from the checker. */
const WEAK = [/insecureSkipVerify=true/, /scheme=http$/, /secure[= ](false|0)/, /--insecure/, /--ignore-paths/];
const STRONG = [/scheme=https$/, /secure=true/, /\/serverName=/, /\/ca(File=|\/.*name=)/, /cert-path/, /--upstream=/];
const CREDENTIALS = /bearerTokenFile=|\/credentials\/.*name=/;

test('even unsafe mending never weakens TLS or authentication, nor touches a selector of pods, a role or a policy', () => {
  let changed = 0;
  fc.assert(
    fc.property(broken, (names) => {
      const { objects, options } = setUpWith(names);
      const after = mendObjects(objects, options, true);
      changed += Math.sign(after.mended.length);
      const [was, is] = [textOf(objects), textOf(after.objects)];
      for (const pattern of WEAK) expect(countOf(is, pattern), `${pattern}`).toBeLessThanOrEqual(countOf(was, pattern));
      for (const pattern of [...STRONG, CREDENTIALS]) {
        expect(countOf(is, pattern), `${pattern}`).toBeGreaterThanOrEqual(countOf(was, pattern));
      }
      if (countOf(is, CREDENTIALS) > countOf(was, CREDENTIALS)) expect(countOf(is, /scheme=https$/)).toBeGreaterThan(0);

      for (const [i, before] of objects.entries()) {
        const now = after.objects[i];
        if (/Role|NetworkPolicy|Secret|ServiceAccount/.test(before.kind)) expect(now).toEqual(before);
        if (before.spec?.template) expect(now.spec.selector).toEqual(before.spec.selector);
        const isBehindProxy = /--upstream=/.test(JSON.stringify(before));
        const opens = (one) => countOf(textOf(one), /bind-address=(0\.0\.0\.0)?:8080/);
        if (isBehindProxy) expect(opens(now)).toBeLessThanOrEqual(opens(before));
      }
      for (const { rules = [], subjects = [{}] } of after.objects.slice(objects.length)) {
        expect(JSON.stringify(rules)).not.toMatch(/\*|delete|update|patch/);
        expect(subjects).toHaveLength(1);
      }
    }),
    RUNS,
  );
  expect(changed).toBeGreaterThan(RUNS.numRuns / 2);
});

test('each finding, patched alone, goes, and no scrape gets worse', () => {
  const rank = ({ verdict }) => ['down', 'unknown', 'up'].indexOf(verdict);
  fc.assert(
    fc.property(broken, (names) => {
      const { objects, options } = setUpWith(names);
      const before = checkManifests(objects, options);
      for (const { rule, object, message, patches } of before.findings.filter((one) => one.patches.length)) {
        const after = checkManifests(withPatches(objects, patches), options);
        expect(after.findings).not.toContainEqual(expect.objectContaining({ rule, object, message }));
        for (const scrape of before.scrapes) {
          const later = after.scrapes.filter(({ monitor }) => monitor === scrape.monitor);
          expect(Math.min(...later.map(rank))).toBeGreaterThanOrEqual(rank(scrape));
        }
      }
    }),
    RUNS,
  );
});

const layout = fc.record({
  indent: fc.constantFrom(2, 4),
  seqNoIndent: fc.boolean(),
  sortKeys: fc.boolean(),
  lineBreak: fc.constantFrom('\n', '\r\n'),
});

/** One scalar to a line, and each line told from all others by its comment. */
function numbered(objects, { lineBreak, ...options }) {
  const quoted = (block) => JSON.stringify(load(`- ${block}`)[0]);
  const text = objects
    .map((one) => dump(one, { ...options, lineWidth: -1 }))
    .join('---\n')
    .replace(/\|-?\n( +).*\n(?:\1.*\n)*/g, (block) => `${quoted(block)}\n`);
  return text
    .trimEnd()
    .split('\n')
    .map((line, i) => `${line} # line ${i}${lineBreak}`);
}

test('--write changes only the lines that it must, and gives the objects that the patches do', async () => {
  workIn({});
  await fc.assert(
    fc.asyncProperty(broken, layout, async (names, how) => {
      const { objects, options } = setUpWith(names);
      fc.pre(options.complete && !options.collectors);
      const lines = numbered(objects, how);
      const given = objectsOf(lines.join(''));
      const expected = mendObjects(given, options).objects;
      writeFileSync('a.yaml', lines.join(''));
      await run(['fix', '--complete', '--write', 'a.yaml']);
      const text = readFileSync('a.yaml', 'utf8');
      expect(objectsOf(text)).toHaveLength(expected.length);
      expect(objectsOf(text)).toEqual(expect.arrayContaining(expected));

      // Each value that is gone or different accounts for one line, and so does each empty map or list that is filled.
      const kept = new Set(leavesOf(expected).map((leaf) => JSON.stringify(leaf)));
      const gone = leavesOf(given).filter((leaf) => !kept.has(JSON.stringify(leaf))).length;
      const written = new Set(text.split(/(?<=\n)/));
      const touched = lines.filter((line) => !written.has(line) && !/(\{\}|\[\]|null) #/.test(line));
      expect(touched.length, touched.join('')).toBeLessThanOrEqual(gone);
      expect(text.match(/# line \d+/g)).toEqual(lines.map((_, i) => `# line ${i}`));
      expect(text.split(how.lineBreak).join('')).not.toMatch(/[\r\n]/);

      await run(['fix', '--complete', '--write', 'a.yaml']);
      expect(readFileSync('a.yaml', 'utf8')).toBe(text);
    }),
    { ...RUNS, numRuns: 200 },
  );
});

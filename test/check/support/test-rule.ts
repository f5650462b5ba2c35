import { describe, expect, test } from 'vitest';
import { CATALOGUE } from '../../../src/check/warnings/catalogue';
import { type Change, check, errors, verdicts, warnings } from './setup';

/** Changes to the working set-up, by what they are. */
type Examples = Record<string, Change | Change[]>;

interface Behaviour {
  /** The rule is the only error, and a scrape is down at its hop. */
  readonly down?: Examples;
  /** The rule is a warning, and nothing is down. */
  readonly warns?: Examples;
  /** The rule's hop is unknown, with a reason, and the rule is not raised. */
  readonly unknown?: Examples;
  /** The rule is not raised, and nothing is down. */
  readonly silent?: Examples;
  /** Every scrape is up, with no finding at all. */
  readonly up?: Examples;
}

export function testRule(id: string, { down = {}, warns = {}, unknown = {}, silent = {}, up = {} }: Behaviour): void {
  const hop = CATALOGUE.find((rule) => rule.id === id)?.hop;
  const each = (label: string, examples: Examples, assert: (report: ReturnType<typeof check>) => void) => {
    for (const [name, changes] of Object.entries(examples)) {
      test(`${label}: ${name}`, () => {
        const report = check(...[changes].flat());
        expect(JSON.stringify(report)).not.toMatch(/undefined|\[object |NaN|[\uE000-\uE003]/);
        assert(report);
      });
    }
  };
  if (!Object.keys({ ...down, ...warns }).length || !Object.keys({ ...silent, ...up }).length) {
    throw new Error(`${id} needs an example that raises it, and a neighbour that does not`);
  }

  describe(id, () => {
    each('down', down, (report) => {
      expect(errors(report)).toEqual([id]);
      const [{ scrapes, hop: failed, message, fix }] = report.findings;
      expect([scrapes.length, message, fix].every(Boolean)).toBe(true);
      for (const i of scrapes) expect(report.scrapes[i]).toMatchObject({ verdict: 'down', hops: { [failed]: 'fail' } });
    });
    each('warns', warns, (report) => {
      expect(errors(report)).toEqual([]);
      expect(warnings(report)).toContain(id);
      expect(verdicts(report)).not.toContain('down');
    });
    each('unknown', unknown, (report) => {
      expect(errors(report)).toEqual([]);
      expect(warnings(report)).not.toContain(id);
      expect(report.scrapes[0].verdict).toBe('unknown');
      expect(report.scrapes[0].unknowns).toContainEqual(
        expect.objectContaining({ hop, reason: expect.stringMatching(/\w/) }),
      );
    });
    each('silent', silent, (report) => {
      expect(errors(report)).toEqual([]);
      expect(warnings(report)).not.toContain(id);
    });
    each('up', up, (report) => {
      expect(report.findings).toEqual([]);
      expect(report.scrapes.flatMap(({ unknowns }) => unknowns)).toEqual([]);
      expect([...new Set(verdicts(report))]).toEqual(['up']);
    });
  });
}

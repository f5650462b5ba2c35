import { readdirSync } from 'node:fs';
import { Testing } from 'cdk8s';
import { FailOn, ScrapeCheck } from 'cdk8s-scrape';
import { expect, onTestFinished, test, vi } from 'vitest';
import { EXAMPLES } from './all';

test('every example is listed', () => {
  const folders = readdirSync(__dirname, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const listed = Object.keys(EXAMPLES).map((name) => name.split('/')[0]);
  expect(new Set(listed)).toEqual(new Set(folders.map(({ name }) => name)));
});

test.each(Object.entries(EXAMPLES))('synthesizing %s prints nothing, even at the strictest level', (_, build) => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  const app = Testing.app();
  build(app);
  app.synth();
  ScrapeCheck.of(app).configure({ failOn: FailOn.UNKNOWN });
  app.synthYaml();
  expect(write.mock.calls).toEqual([]);
});

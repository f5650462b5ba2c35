import { Session } from 'node:inspector/promises';
import * as library from 'cdk8s-scrape';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { buildApp, CONTROLLERS, SHAPES } from '../../bench/many-collectors.cjs';

const SOURCE = new URL('../../src/', import.meta.url).pathname;
const session = new Session();

beforeAll(async () => {
  session.connect();
  await session.post('Profiler.enable');
  await session.post('Profiler.startPreciseCoverage', { callCount: true });
});
afterAll(() => session.disconnect());

/** How many calls our source has had since this was last asked. Unlike a time, that is the same on every run. */
async function callsSince(): Promise<number> {
  const { result } = await session.post('Profiler.takePreciseCoverage');
  const functions = result.filter(({ url }) => url.includes(SOURCE)).flatMap(({ functions }) => functions);
  return functions.reduce((sum, { ranges }) => sum + ranges[0].count, 0);
}

async function callsToSynthesize(shape: string, size: number): Promise<number> {
  await callsSince();
  const app = buildApp(library, shape, size);
  app.synthYaml();
  const calls = await callsSince();
  const { scrapes } = library.ScrapeCheck.of(app).report();
  expect(scrapes.map(({ verdict }) => verdict)).toEqual(Array(CONTROLLERS * size).fill('up'));
  return calls;
}

test.each(Object.keys(SHAPES))('ten times the collectors take at most twelve times the work: %s', async (shape) => {
  const ratio = (await callsToSynthesize(shape, 200)) / (await callsToSynthesize(shape, 20));
  expect(ratio).toBeGreaterThan(5);
  expect(ratio).toBeLessThanOrEqual(12);
});

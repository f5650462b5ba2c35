import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const source = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const project = (name: string, include: string[], testTimeout: number, more = {}) => ({
  extends: true as const,
  test: { name, include, testTimeout, hookTimeout: testTimeout, ...more },
});

const UNIT_TESTS = ['test/!(release|package|manual|tools|ecosystem|e2e)/**/*.test.ts', 'examples/**/*.test.ts'];

export default defineConfig({
  resolve: {
    alias: {
      'cdk8s-scrape/testing': source('src/testing/index.ts'),
      'cdk8s-scrape': source('src/index.ts'),
    },
  },
  test: {
    maxWorkers: '100%',
    projects: [
      // Loading the source takes longer than most files' tests, so these share it. Each must undo what it changes.
      project('unit', UNIT_TESTS, 120_000, { isolate: false }),
      project('release', ['test/release/*.test.ts'], 120_000),
      project('package', ['test/package/*.test.ts'], 600_000, { globalSetup: ['test/package/pack.ts'] }),
      project('manual', ['test/manual/*.test.ts'], 600_000, { globalSetup: ['test/package/pack.ts'] }),
      project('tools', ['test/tools/*.test.ts'], 120_000),
      project('ecosystem', ['test/ecosystem/*.test.ts'], 600_000),
      // These mostly wait for a cluster, so more of them run at once than there may be cores.
      project('e2e', ['test/e2e/**/*.test.ts'], 600_000, { maxWorkers: 3, globalSetup: ['test/e2e/build.ts'] }),
    ],
  },
});

import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const source = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const project = (name: string, include: string[], testTimeout: number, globalSetup: string[] = []) => ({
  extends: true as const,
  test: { name, include, testTimeout, hookTimeout: testTimeout, globalSetup },
});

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
      project(
        'unit',
        [
          'test/{util,kube,prometheus,programs,collectors,kinds,check,constructs,cli,properties,release,scripts}/**/*.test.ts',
          'examples/**/*.test.ts',
        ],
        120_000,
      ),
      project('package', ['test/package/*.test.ts'], 600_000, ['test/package/pack.ts']),
      project('tools', ['test/tools/*.test.ts'], 120_000),
      project('ecosystem', ['test/ecosystem/*.test.ts'], 600_000),
      project('e2e', ['test/e2e/**/*.test.ts'], 600_000),
    ],
  },
});

import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';

type Options = NonNullable<TestProjectInlineConfiguration['test']>;

const embedded = 'test/support/embedded-template.ts';
const server = 'test/support/postgres-server.ts';

function project(name: string, folder: string, options: Options = {}): TestProjectInlineConfiguration {
  return {
    test: {
      name,
      include: [`test/${folder}/**/*.test.{ts,tsx}`],
      testTimeout: 60_000,
      hookTimeout: 90_000,
      expect: { poll: { timeout: 15_000, interval: 25 }, requireAssertions: true },
      ...options,
    },
  };
}

export default defineConfig({
  test: {
    maxWorkers: 3,
    projects: [
      project('unit', 'unit', { isolate: false }),
      project('hub-embedded', 'hub', { isolate: false, globalSetup: [embedded] }),
      project('hub-postgres', 'hub', { isolate: false, globalSetup: [server], provide: { store: 'postgres' } }),
      project('cli', 'cli', { globalSetup: [embedded] }),
      project('cli-sidecar', 'cli/behaviour', { globalSetup: [embedded], provide: { route: 'sidecar' } }),
      project('browser', 'browser', { globalSetup: [embedded] }),
      project('system', 'system', { globalSetup: [embedded, server], testTimeout: 180_000 }),
    ],
  },
});

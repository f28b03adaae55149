import { defineCommand, expectArgs } from '../command.ts';
import { homePath } from '../home.ts';

export const command = defineCommand({
  usage: ['serve [--public-url URL]'],
  about: 'Run the hub.',
  options: { 'public-url': { type: 'string', value: 'URL', help: 'The address that phones use; it is remembered' } },
  async run(flags, args) {
    expectArgs(args);
    const { serve } = await import('../../src/programs/serve.ts');
    const hub = await serve({ home: homePath(), publicUrl: flags['public-url'] });
    await hub.stopped;
  },
});

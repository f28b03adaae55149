// Installs the Debian packages that the full test suite needs and this machine lacks, or says how to.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { installSteps } from './test-packages.ts';

function isInstalled(name: string): boolean {
  const { stdout } = spawnSync('dpkg-query', ['--status', name], { encoding: 'utf8' });
  return /^Status: .* ok installed$/m.test(stdout);
}

function giveUp(reason: string, steps: string[][]): never {
  const lines = steps.map((step) => `  sudo ${step.join(' ')}\n`).join('');
  console.error(`${reason} Run this, or \`npm run test:core\`, which needs none:\n\n${lines}`);
  process.exit(1);
}

// Ubuntu has apt too, but not these browsers. There and elsewhere, each test that lacks its program fails and names it.
const isDebian = existsSync('/etc/os-release') && /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'));
const steps = isDebian ? installSteps(isInstalled) : [];
const isRoot = process.getuid?.() === 0;

if (steps.length > 0 && !isRoot && spawnSync('sudo', ['-n', 'true']).status !== 0) {
  giveUp('The tests need more packages.', steps);
}
for (const [at, step] of steps.entries()) {
  console.error(`+ ${step.join(' ')}`);
  const command = ['DEBIAN_FRONTEND=noninteractive', ...step];
  const { status } = spawnSync(isRoot ? 'env' : 'sudo', isRoot ? command : ['env', ...command], { stdio: 'inherit' });
  if (status !== 0) giveUp('The packages for the tests could not be set up.', steps.slice(at));
}

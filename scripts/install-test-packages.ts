// Installs the Debian packages that the full test suite needs and this machine lacks, or says how to.
import { execFileSync, spawnSync } from 'node:child_process';

const packages = [
  'apprise',
  'chromium',
  'curl',
  'dbus',
  'dunst',
  'firefox-esr',
  'fonts-inter',
  'fonts-noto-color-emoji',
  'git',
  'libnotify-bin',
  'nginx-light',
  'postgresql',
  'procps',
  'python3-jinja2',
  'strace',
  'systemd',
  'tmux',
  'xauth',
  'xvfb',
];

function succeeds(program: string, ...args: string[]): boolean {
  return spawnSync(program, args, { stdio: 'ignore' }).status === 0;
}

function isInstalled(name: string): boolean {
  const { stdout } = spawnSync('dpkg-query', ['--status', name], { encoding: 'utf8' });
  return /^Status: .* ok installed$/m.test(stdout);
}

// Elsewhere, each test that lacks its program fails and names it.
const missing = succeeds('apt-get', '--version') ? packages.filter((name) => !isInstalled(name)) : [];
if (missing.length) {
  const isRoot = process.getuid?.() === 0;
  if (!isRoot && !succeeds('sudo', '-n', 'true')) {
    console.error(`The tests need more packages. Run this, or \`npm run test:core\`, which needs none:\n`);
    console.error(`  sudo apt-get install ${missing.join(' ')}\n`);
    process.exit(1);
  }
  for (const args of [['update'], ['install', '-y', ...missing]]) {
    const command = ['DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq', ...args];
    execFileSync(isRoot ? 'env' : 'sudo', isRoot ? command : ['env', ...command], { stdio: 'inherit' });
  }
}

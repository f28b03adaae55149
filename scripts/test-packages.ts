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

/** Debian starts these when it installs them, and at every boot: nginx on port 80 of every interface. The tests start their own. */
const servers = [
  { service: 'nginx', broughtBy: 'nginx-common' },
  { service: 'postgresql', broughtBy: 'postgresql-common' },
];

/** The commands with which root adds what the full test suite lacks. A server that was there before is left as it is. */
export function installSteps(isInstalled: (name: string) => boolean): string[][] {
  const missing = packages.filter((name) => !isInstalled(name));
  if (missing.length === 0) return [];
  return [
    ['apt-get', '-qq', 'update'],
    // The recommended packages include another init, a time service and avahi.
    ['apt-get', '-qq', 'install', '--no-install-recommends', ...missing],
    ...servers
      .filter(({ broughtBy }) => !isInstalled(broughtBy))
      .flatMap(({ service }) => [
        ['service', service, 'stop'],
        ['update-rc.d', service, 'disable'],
      ]),
  ];
}

import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Definition, Service } from './definition.ts';

/** systemd reads C escapes inside quotes, and `%` starts a specifier everywhere. */
function quote(word: string): string {
  return `"${word.replace(/["\\]/g, '\\$&').replaceAll('%', '%%')}"`;
}

export function systemdUnit({ name, command, env }: Service): Definition {
  const unit = `notify-${name}`;
  // `$` is special in a command's arguments, and not in the program's path.
  const words = command.map((word, at) => quote(at ? word.replaceAll('$', '$$$$') : word));
  return {
    path: join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd', 'user', `${unit}.service`),
    text: `[Unit]
Description=notify ${name}
StartLimitIntervalSec=0

[Service]
ExecStart=${words.join(' ')}
${Object.entries(env)
  .map(([variable, value]) => `Environment=${quote(`${variable}=${value}`)}`)
  .join('\n')}
Restart=on-failure
RestartSec=2
UMask=0077

[Install]
WantedBy=default.target
`,
    steps: [
      'systemctl --user daemon-reload',
      `systemctl --user enable ${unit}`,
      `systemctl --user restart ${unit}`,
      'loginctl enable-linger   # keeps it running while you are logged out',
    ],
  };
}

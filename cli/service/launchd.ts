import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Definition, Service } from './definition.ts';

function string(text: string): string {
  return `<string>${text.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`)}</string>`;
}

export function launchdAgent({ name, command, env }: Service): Definition {
  const label = `notify.${name}`;
  const log = string(join(homedir(), 'Library', 'Logs', `notify-${name}.log`));
  const variables = Object.entries(env).map(([variable, value]) => `<key>${variable}</key>${string(value)}`);
  return {
    path: join(homedir(), 'Library', 'LaunchAgents', `${label}.plist`),
    text: `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(label)}
  <key>ProgramArguments</key>
  <array>
    ${command.map(string).join('\n    ')}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    ${variables.join('\n    ')}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>StandardOutPath</key>${log}
  <key>StandardErrorPath</key>${log}
</dict>
</plist>
`,
    steps: [
      `launchctl bootout gui/$UID/${label} 2>/dev/null`,
      `launchctl bootstrap gui/$UID ~/Library/LaunchAgents/${label}.plist`,
    ],
  };
}

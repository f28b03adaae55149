import type { CommandLine } from '../child-exit.ts';
import { oneLine } from '../format.ts';
import type { SystemRoute } from './choose-route.ts';
import type { DesktopNotice } from './notice.ts';

const powerShellAppId = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\\WindowsPowerShell\\v1.0\\powershell.exe';

function notifySend({ title, body, critical }: DesktopNotice): CommandLine {
  // notify-send expands backslash escapes in the body, and the server then reads it as markup.
  const literal = body
    .replaceAll('\\', '\\\\')
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;');
  return ['notify-send', '--app-name=notify', `--urgency=${critical ? 'critical' : 'normal'}`, '--', title, literal];
}

function osascript({ title, body }: DesktopNotice): CommandLine {
  const script = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];
  return ['osascript', ...script.flatMap((line) => ['-e', line]), '--', title, body];
}

function toast({ title, body, critical }: DesktopNotice): CommandLine {
  // Five different quote characters end a PowerShell string, so text enters the script only as base64.
  const fill = (text: string, at: number): string =>
    `$null = $xml.GetElementsByTagName('text').Item(${at}).AppendChild($xml.CreateTextNode(` +
    `[Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('${Buffer.from(text).toString('base64')}'))))`;
  const script = [
    "$ErrorActionPreference = 'Stop'",
    '$toasts = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]',
    '$xml = $toasts::GetTemplateContent([Windows.UI.Notifications.ToastTemplateType]::ToastText02)',
    ...[title, body].map(fill),
    `$xml.DocumentElement.SetAttribute('duration', '${critical ? 'long' : 'short'}')`,
    `$toasts::CreateToastNotifier('${powerShellAppId}').Show([Windows.UI.Notifications.ToastNotification]::new($xml))`,
  ].join('\n');
  return [
    'powershell.exe',
    '-NoProfile',
    '-NonInteractive',
    '-EncodedCommand',
    Buffer.from(script, 'utf16le').toString('base64'),
  ];
}

const commands = { 'notify-send': notifySend, osascript, toast };

export function systemCommand(route: SystemRoute, { title, body, critical }: DesktopNotice): CommandLine {
  const lines = body.split('\n').filter((line) => line.trim());
  const shown = lines.length > 6 ? [...lines.slice(0, 4), '…', ...lines.slice(-1)] : lines;
  return commands[route]({
    title: oneLine(title, 100) || 'notify',
    body: shown.map((line) => oneLine(line, 200)).join('\n'),
    critical,
  });
}

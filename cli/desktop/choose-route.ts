export const routeChoices = ['auto', 'terminal', 'system'] as const;
export type RouteChoice = (typeof routeChoices)[number];

export type TerminalRoute = 'osc9' | 'osc99' | 'osc777';
export type SystemRoute = 'notify-send' | 'osascript' | 'toast';

/** The sequence of a terminal that is known to show notifications. `TERM` and `LC_TERMINAL` survive SSH. */
function knownTerminal({
  TERM,
  TERM_PROGRAM,
  LC_TERMINAL,
  KITTY_WINDOW_ID,
}: NodeJS.ProcessEnv): TerminalRoute | undefined {
  if (TERM_PROGRAM === 'iTerm.app' || LC_TERMINAL === 'iTerm2') return 'osc9';
  if (TERM_PROGRAM === 'WezTerm' || TERM_PROGRAM === 'ghostty' || TERM === 'xterm-ghostty') return 'osc777';
  return KITTY_WINDOW_ID || TERM === 'xterm-kitty' ? 'osc99' : undefined;
}

function systemRoute(env: NodeJS.ProcessEnv, platform: NodeJS.Platform): SystemRoute {
  if (platform === 'win32' || env.WSL_DISTRO_NAME || env.WSL_INTEROP) return 'toast';
  return platform === 'darwin' ? 'osascript' : 'notify-send';
}

/** Over SSH the terminal leads, so that a notice appears where the person sits and not on the server. */
export function chooseRoute(
  choice: RouteChoice,
  env: NodeJS.ProcessEnv,
  platform: NodeJS.Platform,
): TerminalRoute | SystemRoute {
  const system = systemRoute(env, platform);
  if (choice === 'system') return system;
  const terminal = knownTerminal(env);
  const isHeadless = system === 'notify-send' && !env.DISPLAY && !env.WAYLAND_DISPLAY;
  const usesTerminal = choice === 'terminal' || terminal || env.SSH_CONNECTION || env.SSH_TTY || isHeadless;
  return usesTerminal ? (terminal ?? 'osc777') : system;
}

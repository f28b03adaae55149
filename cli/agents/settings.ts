import { CliError } from '../command.ts';
import { oneLine } from '../format.ts';
import { homePath, readHomeFile } from '../home.ts';
import { type PriceOverrides, tokenKinds } from './transcripts/prices.ts';

/** How agents behave on this machine. It stays here, so that no hub can turn sharing on. */
export interface AgentSettings {
  /** Attach the agent's last message to its states and asks. */
  share: boolean;
  /** Hold each finished turn open for a reply. */
  reply: boolean;
  /** Relay the agent's own questions and plan approvals. */
  questions: boolean;
  waitSeconds: number;
  subagentWaitSeconds: number;
  /** For these three, 0 turns the notice off. */
  contextWarningPercent: number;
  contextCriticalPercent: number;
  uncommittedTurns: number;
  /** In tokens. 0 leaves it to the model. */
  contextWindow: number;
  prices: PriceOverrides;
}

export const settingsFile = 'agents.json';
export const longestWaitSeconds = 1800;

export const defaultSettings: AgentSettings = {
  share: false,
  reply: false,
  questions: true,
  waitSeconds: longestWaitSeconds,
  subagentWaitSeconds: 60,
  contextWarningPercent: 75,
  contextCriticalPercent: 90,
  uncommittedTurns: 8,
  contextWindow: 0,
  prices: {},
};

const isAmount = (value: unknown): value is number => typeof value === 'number' && value >= 0;
const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function problemWith(name: string, value: unknown): string | undefined {
  if (!Object.hasOwn(defaultSettings, name)) return `is not one of ${Object.keys(defaultSettings).join(', ')}`;
  if (name === 'prices') {
    const isRates = (rates: unknown): boolean => isObject(rates) && tokenKinds.every((kind) => isAmount(rates[kind]));
    if (isObject(value) && Object.values(value).every(isRates)) return undefined;
    return `must give each model a number for ${tokenKinds.join(', ')}`;
  }
  if (typeof defaultSettings[name as keyof AgentSettings] === 'boolean') {
    return typeof value === 'boolean' ? undefined : 'must be true or false';
  }
  const most = name.endsWith('Percent') ? 100 : name.endsWith('Seconds') ? longestWaitSeconds : 1e9;
  return isAmount(value) && value <= most ? undefined : `must be a number from 0 to ${most}`;
}

/** Only what the file sets. */
export function readSavedSettings(): Partial<AgentSettings> {
  const refuse = (problem: string): CliError => new CliError(`${homePath(settingsFile)}: ${problem}.`);
  let saved: unknown;
  try {
    saved = JSON.parse(readHomeFile(settingsFile)?.trim() || '{}');
  } catch (error) {
    throw refuse(`it is not valid JSON (${oneLine((error as Error).message)})`);
  }
  if (!isObject(saved)) throw refuse('it must hold a JSON object');
  for (const [name, value] of Object.entries(saved)) {
    const problem = problemWith(name, value);
    if (problem) throw refuse(`"${name}" ${problem}`);
  }
  return saved;
}

/** With `onProblem`, a faulty file is reported to it, and nothing optional is sent until the file is corrected. */
export function readSettings(onProblem?: (error: Error) => void): AgentSettings {
  try {
    return { ...defaultSettings, ...readSavedSettings() };
  } catch (error) {
    if (!onProblem) throw error;
    onProblem(error as Error);
    return { ...defaultSettings, questions: false };
  }
}

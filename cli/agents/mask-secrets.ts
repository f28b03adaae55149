import { unicodeEscape } from '../format.ts';

/*
 * A person approves a command by what this leaves visible. So a mask covers only one run of characters that mean
 * nothing to a shell: whatever a secret is claimed to be, no substitution, pipe or absolute path can hide under it.
 * A quoted secret that holds such characters gets a mask on each run between them.
 */
const mask = '••••••';
const inert = String.raw`[\w+/=.~@%:,!#^-]`;
const value = String.raw`(?![/~.-])${inert}{3,}(?![\w(])`;
const keyName = '(?:api|access|private|secret|auth|encryption|signing|master|license)[_-]?key(?:_base)?';
const name = `(?:password|passwd|passphrase|secret|token|${keyName}|_pass|_pwd)`;
const passwordFlag = String.raw`\b(?:sshpass -p ?|mysql(?:dump)? [^\n;|&]{0,200}?(?<= )-p)`;

const knownTokens = new RegExp(
  String.raw`(?<![\w-])(sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|npm_(?=[A-Za-z0-9]{30})|` +
    String.raw`hf_(?=[A-Za-z0-9]{30})|AIza|A[KS]IA|eyJ(?=[\w-]{8,400}\.eyJ))[\w-]{16,}(?:\.[\w-]{8,}){0,2}`,
  'g',
);

/** The first group of each is what leads up to the secret, and stays. */
const patterns = [
  knownTokens,
  new RegExp(String.raw`(\b(?:Bearer|Authorization: {0,4}(?:Basic|token)) {1,4})(?![/~.-])${inert}{8,}`, 'gi'),
  /(:\/\/[\w.%+-]{0,128}:)[\w+=.~%,!^-]+(?=@)/g,
  new RegExp(`(${name}=["']?)(?!=)${value}`, 'gi'),
  new RegExp(String.raw`(${name}\\?["']? {0,4}[:=] {0,4}\\?["'])${value}`, 'gi'),
  // In code, what follows `token:` is usually a name or a type. Those rarely have digits.
  new RegExp(String.raw`(${name}: {1,4})(?=[A-Za-z_+/-]{0,64}\d)${value}`, 'gi'),
  new RegExp(String.raw`(^[\w.-]{0,64}${name} {1,16}= {1,4})(?=[A-Za-z_+/-]{0,64}\d)${value}$`, 'gim'),
  new RegExp(String.raw`(\b(?:config|configure) set (?:[\w./:-]{0,128})${name} ["']?)${value}`, 'gi'),
  new RegExp(String.raw`(\s--[a-z-]{0,24}${name} ["']?)${value}`, 'gi'),
  new RegExp(String.raw`(\s(?:-u|--user) ["']?[\w.@-]{1,64}:)(?!\d+\b)${value}`, 'g'),
  new RegExp(`(${passwordFlag}["']?)${value}`, 'g'),
];

const privateKey = /PRIVATE KEY-----(?:(?:\\n|\s){1,16}[A-Za-z0-9+/=]{16,})+/g;
/** Base64 can spell `/usr/sbin/poweroff`, which on a line of its own is a command. */
const keyLine = /(\\n|\s)(?!\/)(?=[a-z+/]*[A-Z0-9])[A-Za-z0-9+/=]{16,}/g;

/** Characters that would hide or reorder the text around them, or that cannot be stored. */
const deceptive = /(?![\n\t]|\r\n)[\p{Cc}\p{Surrogate}\u200b\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]/gu;

const longestQuotedChars = 256;
const quotedText = /'[^'\n]*'|(?<!\\)"[^"\\\n]*(?:\\.[^"\\\n]*)*"/g;
/** One word between quotes. It is no path, and has no call or list that would do work if something ran it. */
const quotedWord = /^(.)(?![/~.])(?!.*(?:\(.*\)|\{.*,))[^\s'"`]{3,}\1$/;
const leadsToSecret = new RegExp(
  `(?:${name}(?:["']? {0,4}[:=] {0,4})|\\s--[a-z-]{0,24}${name} |${passwordFlag})$`,
  'i',
);
const leadInside = new RegExp(String.raw`^(.\w{0,64}${name}=|.[\w+]{1,32}://[\w.%+-]{0,128}:(?=.*@))`, 'i');
/** A run to mask, unless it names a variable. */
const secretRun = new RegExp(String.raw`(\$\{?[A-Z_][A-Z\d_]+\b)|${inert}+`, 'g');

function maskQuoted(text: string): string {
  const maskRuns = (secret: string): string => secret.replace(secretRun, (_run, variable?: string) => variable ?? mask);
  return text.replace(quotedText, (quoted, at: number) => {
    if (quoted.length > longestQuotedChars || !quotedWord.test(quoted)) return quoted;
    if (leadsToSecret.test(text.slice(Math.max(0, at - 240), at))) return maskRuns(quoted);
    const lead = leadInside.exec(quoted)?.[0];
    const end = lead?.endsWith(':') ? quoted.lastIndexOf('@') : quoted.length;
    return lead ? lead + maskRuns(quoted.slice(lead.length, end)) + quoted.slice(end) : quoted;
  });
}

/** What makes a shell read quoted text again, or see its quotes where `quotedText` does not. */
const rereading = /\$\(|`|\b(?:eval|ssh|su|watch|trap|alias|(?:ba|da|k|z)?sh)\b(?<!\.sh)/;

/** `maskSecrets` for a command, where a `;` between quotes is taken as part of a secret only if it surely is. */
export function maskCommand(command: string): string {
  const quotesArePlain = !/['"]/.test(command.replace(quotedText, '')) && !/\\['"]/.test(command);
  return maskPlain(quotesArePlain && !rereading.test(command) ? maskQuoted(command) : command);
}

/** Masks obvious secrets, and spells out characters that would otherwise be invisible. */
export function maskSecrets(text: string): string {
  return maskPlain(maskQuoted(text));
}

function maskPlain(text: string): string {
  return patterns
    .reduce((masked, pattern) => masked.replace(pattern, `$1${mask}`), text)
    .replace(privateKey, (key) => key.replace(keyLine, `$1${mask}`))
    .replace(deceptive, unicodeEscape);
}

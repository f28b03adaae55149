/*
 * A person approves a command by what this leaves visible. So a mask covers only one run of characters that mean
 * nothing to a shell: whatever a secret is claimed to be, no substitution, pipe or absolute path can hide under it.
 */
const mask = '••••••';
const inert = String.raw`[\w+/=.~@%:,!#^-]`;
const value = String.raw`(?![/~.-])${inert}{3,}(?![\w(])`;
const name = '(?:password|passwd|passphrase|secret|token|(?:api|access|private|secret|auth)[_-]?key|_pass|_pwd)';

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
  new RegExp(String.raw`(${name}: {1,4})(?=[A-Za-z_+-]{0,64}\d)${value}`, 'gi'),
  new RegExp(String.raw`(\s--[a-z-]{0,24}${name} ["']?)${value}`, 'gi'),
  new RegExp(String.raw`(\s(?:-u|--user) ["']?[\w.@-]{1,64}:)(?!\d+\b)${value}`, 'g'),
  new RegExp(String.raw`(\b(?:sshpass -p ?|mysql(?:dump)? [^\n;|&]{0,200}?(?<= )-p)["']?)${value}`, 'g'),
];

const privateKey = /PRIVATE KEY-----(?:(?:\\n|\s){1,16}[A-Za-z0-9+/=]{16,})+/g;
/** Base64 can spell `/usr/sbin/poweroff`, which on a line of its own is a command. */
const keyLine = /(\\n|\s)(?!\/)(?=[a-z+/]*[A-Z0-9])[A-Za-z0-9+/=]{16,}/g;

/** Characters that would hide or reorder the text around them, or that cannot be stored. */
const deceptive = /(?![\n\t]|\r\n)[\p{Cc}\p{Surrogate}\u200b\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]/gu;

/** Masks obvious secrets, and spells out characters that would otherwise be invisible. */
export function maskSecrets(text: string): string {
  return patterns
    .reduce((masked, pattern) => masked.replace(pattern, `$1${mask}`), text)
    .replace(privateKey, (key) => key.replace(keyLine, `$1${mask}`))
    .replace(deceptive, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

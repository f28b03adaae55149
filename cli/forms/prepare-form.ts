import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { formatPath } from '../../src/contract/errors.ts';
import type { PublishRequest } from '../../src/contract/event.ts';
import { assetName, assetReferences } from '../../src/contract/form-assets.ts';
import { mostProblems, type SpecProblem } from '../../src/contract/form-rules.ts';
import { mintId } from '../../src/contract/ids.ts';
import { formatBytes, limits } from '../../src/contract/limits.ts';
import { usageError } from '../command.ts';
import { type LocalFile, localFileProblem, readLocalFile } from '../files/upload.ts';
import { readSpec } from './read-spec.ts';
import { suggest } from './suggest.ts';

interface FormInput {
  /** The spec as it was written, and what to call it in a message. */
  text: string;
  source: string;
  id?: string;
  /** These two win over the spec's own. */
  title?: string;
  description?: string;
  assetPaths?: string[];
}

interface PreparedForm {
  content: PublishRequest & Required<Pick<PublishRequest, 'id' | 'fields'>>;
  /** To upload before publishing. */
  files: LocalFile[];
  /** Assets that nothing refers to. They are not sent. */
  unused: string[];
}

function pathsByName(paths: string[], problems: SpecProblem[]): Map<string, string> {
  const named = new Map<string, string>();
  for (const path of paths) {
    const name = assetName(basename(path));
    const earlier = named.get(name) ?? path;
    const message =
      resolve(earlier) === resolve(path)
        ? localFileProblem(path)
        : `has the same name as ${earlier}; rename one of them`;
    if (message) problems.push({ path: [`--asset ${path}`], message });
    named.set(name, earlier);
  }
  return named;
}

function missingAsset(name: string, given: string[]): string {
  const advice = given.length ? `, or correct the name: ${suggest(name, given)}` : '';
  return `{{asset:${name}}} names no asset; add --asset with that file, and refer to it without its folder${advice}`;
}

function refusal(problems: SpecProblem[]): Error {
  const place = ({ path: [first, second] }: SpecProblem): number =>
    first === 'fields' && typeof second === 'number' ? second : -1;
  const lines = problems
    .toSorted((one, other) => place(one) - place(other))
    .slice(0, mostProblems)
    .map(({ path, message }) => `  ${formatPath(path)}: ${message}`);
  const many = problems.length > mostProblems ? `over ${mostProblems}` : problems.length;
  const count = many === 1 ? 'a problem' : `${many} problems`;
  return usageError(`the form has ${count}, and nothing was sent:\n${lines.join('\n')}`);
}

/** From a spec and its assets to a request, with no hub. Throws one usage error that lists every problem. */
export function prepareForm(input: FormInput): PreparedForm {
  const { spec, problems } = readSpec(input.text, input.source);
  const { id = mintId('form'), title = spec.title, description = spec.description } = input;
  const { fields } = spec;
  const isUntitled = title === undefined || (typeof title === 'string' && !title.trim());
  if (isUntitled) problems.push({ path: ['title'], message: 'is missing; add --title "…"' });

  const paths = pathsByName(input.assetPaths ?? [], problems);
  const references = assetReferences({ description, fields });
  for (const { name, path } of references.filter(({ name }) => !paths.has(name))) {
    problems.push({ path, message: missingAsset(name, [...paths.keys()]) });
  }
  const used = new Set(references.map(({ name }) => name));
  const sent = [...paths].filter(([name]) => used.has(name)).map(([, path]) => path);
  const bytes = sent.reduce((sum, path) => sum + (localFileProblem(path) ? 0 : statSync(path).size), 0);
  if (bytes > limits.eventFilesBytes) {
    const message = `the files together pass the limit of ${formatBytes(limits.eventFilesBytes)}; send fewer or smaller ones`;
    problems.push({ path: ['--asset'], message });
  }
  if (problems.length) throw refusal(problems);

  const files = sent.map((path) => readLocalFile('--asset', path, id));
  const assets = files.length ? Object.fromEntries(files.map((file) => [file.name, file.id])) : undefined;
  const unused = [...paths.keys()].filter((name) => !used.has(name));
  return { content: { id, kind: 'form', title, message: description, fields, assets }, files, unused };
}

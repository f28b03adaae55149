import { readFile } from 'node:fs/promises';
import { minify, type Plugin, type Rolldown, transformWithOxc } from 'vite';

const source = new URL('early-start.ts', import.meta.url);

/** A chunk's scripts and styles, with those of what it imports, short of what every page loads. */
function filesOf(bundle: Rolldown.OutputBundle, name: string): string[] {
  const chunk = bundle[name];
  if (chunk?.type !== 'chunk' || chunk.isEntry) return [];
  const imported = chunk.imports.flatMap((other) => filesOf(bundle, other));
  return [name, ...(chunk.viteMetadata?.importedCss ?? []), ...imported];
}

/** Builds `early-start.ts`, and puts it in the page ahead of the app, with the names of a form's files. */
export function earlyStartPlugin(): Plugin {
  return {
    name: 'early-start',
    async buildStart() {
      const script = await transformWithOxc(await readFile(source, 'utf8'), 'early-start.ts');
      const { code } = await minify('early-start.js', script.code);
      this.emitFile({ type: 'asset', name: 'early-start.js', source: code });
    },
    transformIndexHtml(html, { bundle = {} }) {
      const fileOf = (start: string): string => {
        const name = Object.keys(bundle).find((file) => file.startsWith(`assets/${start}-`) && file.endsWith('.js'));
        if (!name) throw new Error(`The build made no ${start} script. Give its new name in early-start-plugin.ts.`);
        return name;
      };
      const formFiles = [...new Set(filesOf(bundle, fileOf('form-view')))].join(' ');
      // Above the style sheet, which a script would wait for.
      const tag = `<script src="./${fileOf('early-start')}" data-form-files="${formFiles}"></script>`;
      return html.replace('<script type="module"', `${tag}\n    $&`);
    },
  };
}

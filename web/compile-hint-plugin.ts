import type { Plugin } from 'vite';

/** Chrome then compiles a file on another thread as it arrives, and not on the main one at each first call. */
const compileHint = '//# allFunctionsCalledOnLoad';

export function compileHintPlugin(): Plugin {
  return {
    name: 'compile-hint',
    generateBundle: {
      // Last, since Chrome reads the hint only on a file's first line.
      order: 'post',
      handler(_options, bundle) {
        for (const chunk of Object.values(bundle)) {
          if (chunk.type === 'chunk') chunk.code = `${compileHint}\n${chunk.code}`;
        }
      },
    },
  };
}

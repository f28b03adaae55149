import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';
import { earlyStartPlugin } from './early-start-plugin.ts';
import { serviceWorkerPlugins } from './sw-plugins.ts';

export default defineConfig({
  root: fileURLToPath(new URL('.', import.meta.url)),
  // The hub may be served under any path.
  base: './',
  plugins: [earlyStartPlugin(), serviceWorkerPlugins],
  build: {
    outDir: '../dist/web',
    emptyOutDir: true,
    target: ['es2022', 'safari16.4'],
    // The content security policy allows no data: URL for scripts or styles.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    rolldownOptions: {
      // All that the first screen needs is one file: on a slow link, each further request delays the answer.
      output: { codeSplitting: { groups: [{ name: 'app', tags: ['$initial'] }] } },
    },
  },
});

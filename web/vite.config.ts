import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';
import { VitePWA } from 'vite-plugin-pwa';
import { compileHintPlugin } from './compile-hint-plugin.ts';
import { earlyStartPlugin } from './early-start-plugin.ts';

/** Builds `service-worker.js`, with the list of the app's files in it, so that it changes whenever they do. */
const serviceWorker = VitePWA({
  strategies: 'injectManifest',
  srcDir: 'sw',
  filename: 'service-worker.ts',
  injectRegister: false,
  // The plugin would write its own, with URLs from the root.
  manifest: false,
  injectManifest: {
    rollupFormat: 'iife',
    // The worker has a build of its own, which does not take this one's log level.
    buildPlugins: { vite: [{ name: 'quiet', config: () => ({ logLevel: 'warn' }) }] },
    globPatterns: ['index.html', 'assets/*', 'icon.svg', 'icon-192.png', 'badge.png'],
  },
});

export default defineConfig({
  root: fileURLToPath(new URL('.', import.meta.url)),
  // The hub may be served under any path.
  base: './',
  plugins: [earlyStartPlugin(), compileHintPlugin(), serviceWorker],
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

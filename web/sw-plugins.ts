import type { PluginOption } from 'vite';
import { VitePWA } from 'vite-plugin-pwa';

/** Builds `service-worker.js`, with the list of the app's files in it, so that it changes whenever they do. */
export const serviceWorkerPlugins: PluginOption[] = VitePWA({
  strategies: 'injectManifest',
  srcDir: 'sw',
  filename: 'service-worker.ts',
  injectRegister: false,
  // The plugin would write its own, with URLs from the root.
  manifest: false,
  injectManifest: {
    rollupFormat: 'iife',
    globPatterns: ['index.html', 'assets/*', 'icon.svg', 'icon-192.png', 'badge.png'],
  },
});

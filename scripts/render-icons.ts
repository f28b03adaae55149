// `npx tsx scripts/render-icons.ts` draws the app's PNG icons again from web/public/icon.svg.
import { readFileSync } from 'node:fs';
import { launchBrowser } from '../test/support/browser.ts';

const source = readFileSync('web/public/icon.svg', 'utf8');

/** The system rounds or masks these itself, and may cut a fifth of the width from a maskable one. */
const fullBleed = 'rect { rx: 0 }';
const icons = [
  { name: 'icon-192', sizePx: 192, style: '' },
  { name: 'icon-512', sizePx: 512, style: '' },
  { name: 'icon-maskable', sizePx: 512, style: `${fullBleed} path, circle { scale: 0.8; transform-origin: center }` },
  { name: 'apple-touch-icon', sizePx: 180, style: fullBleed },
  // Android's status bar keeps only the outline.
  { name: 'badge', sizePx: 96, style: 'rect { display: none } path, circle { scale: 1.4; transform-origin: center }' },
];

const browser = await launchBrowser();
const page = await browser.newPage();
for (const { name, sizePx, style } of icons) {
  await page.setViewportSize({ width: sizePx, height: sizePx });
  await page.setContent(`<style>body { margin: 0 } svg { display: block } ${style}</style>${source}`);
  await page.screenshot({ path: `web/public/${name}.png`, omitBackground: true });
}
await browser.close();

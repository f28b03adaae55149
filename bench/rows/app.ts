import type { Browser, Page } from 'playwright-core';
import { launchBrowser, openPage } from '../../test/support/browser.ts';
import { spawnHub } from '../../test/support/hub-process.ts';
import { inParallel, median, type Row } from '../row.ts';

type Hub = Awaited<ReturnType<typeof spawnHub>>;

const slowLink = { offline: false, latency: 150, downloadThroughput: 1.6e6 / 8, uploadThroughput: 750e3 / 8 };
const rows = 10_000;
const burst = 500;

/** With an empty cache and no service worker, as on a phone that has evicted both. */
async function openCold(browser: Browser, hub: Hub, id: string): Promise<{ ms: number; kb: number }> {
  const page = await openPage(browser, hub, { path: null });
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Network.enable');
  await devtools.send('Network.emulateNetworkConditions', slowLink);
  await devtools.send('Emulation.setCPUThrottlingRate', { rate: 4 });
  await page.addInitScript(`new MutationObserver(() => {
    if (document.querySelector('.choices button:enabled')) requestAnimationFrame(() => setTimeout(() => { window.readyMs ??= performance.now() }));
  }).observe(document, { subtree: true, childList: true, attributes: true })`);
  // The last script that a page loads by itself.
  const last = page.waitForResponse(/assets\/start-/);
  await page.goto(`./?ask=${id}`);
  await last;
  await page.waitForTimeout(600);
  const result = await page.evaluate<{ ms: number; kb: number }>(`({
    ms: window.readyMs,
    kb: performance.getEntriesByType('resource').filter(({ name }) => name.endsWith('.js')).reduce((sum, file) => sum + file.encodedBodySize, 0) / 1024,
  })`);
  await page.close();
  return result;
}

async function coldRows(browser: Browser, hub: Hub): Promise<Row[]> {
  const plain = await hub.ask({ session: { id: 'cold', project: 'shop', host: 'laptop' } });
  const opens = [];
  for (let run = 0; run < 3; run++) opens.push(await openCold(browser, hub, plain.id));
  const ms = median(opens.map((open) => open.ms));
  const kb = median(opens.map((open) => open.kb));
  const plan = await hub.ask({ purpose: 'plan', detail: { format: 'markdown', text: '# Plan\n\n1. **Test** it' } });
  const planKb = (await openCold(browser, hub, plan.id)).kb;
  return [
    {
      work: 'Compressed JavaScript of an ask opened cold',
      measured: `${kb.toFixed(1)} KB`,
      target: '≤ 60 KB',
      met: kb <= 60,
    },
    {
      work: 'The same for a plan, which is Markdown',
      measured: `${planKb.toFixed(1)} KB`,
      target: '≤ 60 KB',
      met: planKb <= 60,
    },
    {
      work: 'Cold ask answerable, at 4× CPU throttling on 1.6 Mbit/s and 150 ms',
      measured: `${Math.round(ms)} ms`,
      target: '≤ 1,500 ms',
      met: ms <= 1500,
    },
  ];
}

function publish(hub: Hub, count: number): Promise<void> {
  const send = (at: number): Promise<unknown> => {
    const session = { id: `session-${at % 10}`, project: `project-${at % 3}`, title: `Task ${at % 10}` };
    return hub.send({
      title: `Step ${at}`,
      message: 'The tests pass and the branch is pushed.',
      type: 'build',
      session,
    });
  };
  return inParallel(count, send, 16);
}

async function longTasks(work: string, page: Page, act: () => Promise<unknown>): Promise<Row> {
  await page.evaluate(`{
    window.longMs = [];
    window.watcher = new PerformanceObserver((list) => longMs.push(...list.getEntries().map((task) => task.duration)));
    watcher.observe({ type: 'longtask' });
  }`);
  await act();
  await page.waitForTimeout(300);
  const longMs = await page.evaluate<number[]>('watcher.disconnect(), longMs');
  const measured = longMs.length
    ? `${longMs.length} over 50 ms, the longest ${Math.max(...longMs)} ms`
    : 'no task over 50 ms';
  return { work, measured, target: 'no task over 50 ms', met: longMs.length === 0 };
}

async function listRows(browser: Browser, hub: Hub): Promise<Row[]> {
  const page = await openPage(browser, hub, { size: 'desktop' });
  const untilCount = (count: number): Promise<unknown> =>
    page.waitForFunction(
      (least) => Number(/(\d+) earlier/.exec(document.querySelector('.bell')?.ariaLabel ?? '')?.[1]) >= least,
      count,
      { polling: 100 },
    );
  await page.locator('.waiting-list article').first().waitFor();
  const burstRow = (work: string, total: number): Promise<Row> =>
    longTasks(work, page, () => publish(hub, burst).then(() => untilCount(total)));

  const atHome = await burstRow('A burst of 500 events on the home screen', burst);
  await publish(hub, rows - burst);
  await untilCount(rows);
  await page.locator('.bell').click();
  await page.locator('.tray .event-row').first().waitFor();
  const inTray = await burstRow('A burst of 500 events into an open tray of 10,000 rows', rows + burst);

  // Each frame lands on rows that were not drawn before.
  const scrolling = await longTasks('Scrolling the tray through 10,000 rows', page, () =>
    page.evaluate(`(async () => {
      const list = document.querySelector('.tray-scroller');
      for (let frame = 1; frame <= 300; frame++) {
        list.scrollTop = (list.scrollHeight * frame) / 300;
        await new Promise(requestAnimationFrame);
      }
    })()`),
  );
  return [atHome, inTray, scrolling];
}

export async function measure(): Promise<Row[]> {
  const hub = await spawnHub({ env: { NOTIFY_RATE_LIMIT: '0' } });
  const browser = await launchBrowser();
  try {
    return [...(await coldRows(browser, hub)), ...(await listRows(browser, hub))];
  } finally {
    await browser.close();
    await hub.stop();
  }
}

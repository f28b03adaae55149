import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { mintId } from '../../src/contract/ids.ts';
import { limits } from '../../src/contract/limits.ts';
import { ok } from '../../test/support/api.ts';
import { launchBrowser, openPage } from '../../test/support/browser.ts';
import { longestForm } from '../../test/support/form-specs.ts';
import { spawnHub } from '../../test/support/hub-process.ts';
import { median, percentile, type Row, timeMs } from '../row.ts';

type Hub = Awaited<ReturnType<typeof spawnHub>>;

/** Runs in the page. From the start of the navigation until a keystroke in the first field has been saved and painted. */
function timeFirstKeystroke(): Promise<number> {
  return new Promise((resolve) => {
    new MutationObserver((_changes, observer) => {
      const input = document.querySelector<HTMLInputElement>('.form input[type=text]');
      if (!input) return;
      observer.disconnect();
      input.value = 'a';
      input.dispatchEvent(new Event('input', { bubbles: true }));
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    }).observe(document, { childList: true, subtree: true });
  });
}

async function longForm(hub: Hub): Promise<Row> {
  const browser = await launchBrowser();
  const times: number[] = [];
  try {
    for (let run = 0; run < 5; run++) {
      const { id } = await ok(hub.agent.post('/api/events', { kind: 'form', title: 'Survey', fields: longestForm }));
      const page = await openPage(browser, hub, { path: null });
      await page.addInitScript(`window.usableAt = (${timeFirstKeystroke})()`);
      await (await page.context().newCDPSession(page)).send('Emulation.setCPUThrottlingRate', { rate: 4 });
      await page.goto(`./?form=${id}`);
      times.push(await page.evaluate<number>('window.usableAt'));
      await page.close();
    }
  } finally {
    await browser.close();
  }
  const ms = median(times);
  return {
    work: 'A 200-field form, from a cold open to a keystroke, at 4× CPU throttling',
    measured: `${ms.toFixed(0)} ms`,
    target: 'under 1 s',
    met: ms < 1000,
  };
}

/** `fetch` would copy the body, and stall the probes that this process is timing. */
function upload(hub: Hub, bytes: Buffer): Promise<void> {
  const url = `${hub.url}/api/files/${mintId('file')}?name=clip.mp4`;
  return new Promise((resolve, reject) => {
    request(url, { method: 'PUT', headers: hub.agent.headers }, (reply) =>
      reply.resume().statusCode === 201 ? resolve() : reject(new Error(`an upload got ${reply.statusCode}`)),
    )
      .on('error', reject)
      .end(bytes);
  });
}

/** Without blocking, for the same reason. */
async function sampleResidentMb(hub: Hub): Promise<number> {
  return Number((await promisify(execFile)('ps', ['-o', 'rss=', '-p', String(hub.pid())])).stdout) / 1024;
}

async function uploads(hub: Hub): Promise<Row[]> {
  const bytes = randomBytes(limits.fileBytes);
  for (let warming = 0; warming < 200; warming++) await hub.send();
  const samples = [await sampleResidentMb(hub)];
  let uploading = true;
  const done = Promise.all(Array.from({ length: 5 }, () => upload(hub, bytes))).finally(() => {
    uploading = false;
  });
  const sampling = (async () => {
    for (; uploading; await sleep(100)) samples.push(await sampleResidentMb(hub));
  })();
  // On a clock, not one after another, so that a stall counts against every request that it would have delayed.
  const probes: Promise<number>[] = [];
  for (; uploading; await sleep(20)) probes.push(timeMs(() => hub.send()));
  await Promise.all([done, sampling]);
  const addedMb = Math.max(...samples) - (samples[0] ?? 0);
  const p99 = percentile(await Promise.all(probes), 0.99);
  return [
    {
      work: 'Five 20 MB uploads at once: memory added to the hub',
      measured: `${addedMb.toFixed(0)} MB`,
      target: 'under 100 MB',
      met: addedMb < 100,
    },
    {
      work: 'Five 20 MB uploads at once: p99 of publishes meanwhile',
      measured: `${p99.toFixed(0)} ms (${probes.length} publishes)`,
      target: 'under 100 ms',
      met: p99 < 100,
    },
  ];
}

export async function measure(): Promise<Row[]> {
  const hub = await spawnHub({ env: { NOTIFY_RATE_LIMIT: '0' } });
  try {
    return [await longForm(hub), ...(await uploads(hub))];
  } finally {
    await hub.stop();
  }
}

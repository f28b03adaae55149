import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { mintId } from '../../src/contract/ids.ts';
import { axeViolations } from '../support/browser.ts';
import { useFormPages } from '../support/form-page.ts';
import { chartBlock, picture } from '../support/form-specs.ts';

const forms = useFormPages();
const html = (markup, more = {}) => ({ type: 'html', html: markup, ...more });
const frameOf = (page, at = 0) => page.locator('iframe').nth(at).contentFrame();
const heightOf = async (page, at) => (await page.locator('iframe').nth(at).boundingBox()).height;

/** Stands for any site that is not one of the four CDNs. */
const visits = [];
const otherSite = createServer((request, response) => {
  visits.push(request.url);
  response.writeHead(200, { 'content-type': 'text/javascript' }).end('window.foreign = true');
});
let elsewhere: string;
beforeAll(async () => {
  await once(otherSite.listen(0, '127.0.0.1'), 'listening');
  elsewhere = `http://127.0.0.1:${otherSite.address().port}`;
});
afterAll(() => otherSite.close());

test('pictures, a video and a table show inline, and the video seeks', async () => {
  const assets = { 'plan.svg': picture, 'clip.webm': readFileSync('test/fixtures/clip.webm') };
  const form = await forms.publish(
    [
      html('<img src="{{asset:plan.svg}}" style="border-radius:8px">', { label: 'Plan' }),
      html(
        '<video controls src="{{asset:clip.webm}}"></video><table><tr><th>Size</th></tr><tr><td>2 KB</td></tr></table>',
      ),
      html('<svg width="9" height="9"><linearGradient id="fade"/><rect fill="url(#fade)" width="9" height="9"/></svg>'),
      { type: 'radio', key: 'pick', options: [{ value: 'a', label: '![First]({{asset:plan.svg}})' }] },
    ],
    { assets },
  );
  const page = await forms.open(form);
  for (const name of ['Plan', 'First']) {
    await expect.poll(() => page.getByRole('img', { name }).evaluate((image) => image.naturalWidth)).toBe(120);
  }
  expect(await page.getByRole('img', { name: 'Plan' }).evaluate((image) => getComputedStyle(image).borderRadius)).toBe(
    '8px',
  );
  expect(await page.locator('.form-canvas #fade').count()).toBe(1);
  await page.getByRole('cell', { name: '2 KB' }).waitFor();

  const video = page.locator('video');
  await expect.poll(() => video.evaluate((element) => element.duration)).toBe(20);
  const reached = await video.evaluate((element) => {
    element.currentTime = 15;
    return new Promise((resolve) => element.addEventListener('seeked', () => resolve(element.currentTime)));
  });
  expect(reached).toBe(15);
  expect(await axeViolations(page)).toEqual([]);
});

test('a tap on a picture that was shrunk shows that part of it at full size', async () => {
  const assets = { 'wide.svg': picture.replaceAll('120', '1200') };
  const page = await forms.open(await forms.publish([html('<img alt="Wide" src="{{asset:wide.svg}}">')], { assets }));
  await page.getByRole('button', { name: 'Enlarge: Wide' }).tap();
  const viewer = page.getByRole('dialog');
  await expect.poll(async () => (await viewer.getByRole('img').boundingBox())?.width).toBe(1200);
  await expect.poll(() => viewer.evaluate(({ scrollLeft }) => scrollLeft)).toBeCloseTo((1200 - 390) / 2, -1);
  await viewer.getByRole('button', { name: 'Close' }).tap();
  await viewer.waitFor({ state: 'hidden' });
});

test('the keyboard enlarges each kind of shrunk picture, and passes over one that fits', async () => {
  const assets = { 'wide.svg': picture.replaceAll('120', '1200'), 'small.svg': picture };
  const fields = [
    { type: 'markdown', text: '![Small]({{asset:small.svg}}) ![Chart]({{asset:wide.svg}})' },
    html('<img alt="Plan" src="{{asset:wide.svg}}">'),
  ];
  const image = mintId('file');
  await forms.hub.agent.call('PUT', `/api/files/${image}?name=wide.svg`, assets['wide.svg']);
  const page = await forms.open(await forms.publish(fields, { assets, image }));
  const pictures = page.getByRole('button', { name: /^Enlarge/ });
  await expect.poll(() => pictures.count()).toBe(3);
  expect(await axeViolations(page)).toEqual([]);
  const viewer = page.getByRole('dialog');
  for (const [at, key] of ['Enter', 'Space', 'Enter'].entries()) {
    await pictures.nth(at).press(key);
    await expect.poll(async () => (await viewer.getByRole('img').boundingBox())?.width).toBe(1200);
    await page.keyboard.press('ArrowRight');
    await expect.poll(() => viewer.evaluate(({ scrollLeft }) => scrollLeft)).toBeGreaterThan(0);
    await page.keyboard.press('Escape');
    await viewer.waitFor({ state: 'hidden' });
    expect(await pictures.nth(at).evaluate((image) => image.matches(':focus'))).toBe(true);
  }

  await pictures.first().press('Enter');
  await viewer.waitFor();
  await page.evaluate(`history.pushState(null, '', './'); dispatchEvent(new PopStateEvent('popstate'))`);
  await viewer.waitFor({ state: 'hidden' });
});

test('a Chart.js block draws, at its pinned height', async () => {
  const page = await forms.open(await forms.publish([chartBlock]));
  const orangePixels = (canvas) => {
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, at) => at % 4 === 0 && red > 240 && data[at + 2] < 40 && data[at + 3] === 255).length;
  };
  await expect.poll(() => frameOf(page).locator('canvas').evaluate(orangePixels)).toBeGreaterThan(5000);
  expect(await heightOf(page, 0)).toBe(260);
});

test('a frame follows its content, loads assets, and offers its links', async () => {
  const whole = `<!DOCTYPE html><html lang="fr"><head><style>div { height: 400px }</style></head>
    <body><div><img src="{{asset:plan.svg}}"><a href="https://example.com/docs">Docs</a></div></body></html>`;
  const filling = '<style>body { min-height: 100vh; padding: 10px }</style>Filling';
  const page = await forms.open(await forms.publish([html(whole), html(filling)], { assets: { 'plan.svg': picture } }));
  await expect.poll(() => heightOf(page, 0)).toBe(400);
  await expect
    .poll(() =>
      frameOf(page)
        .locator('img')
        .evaluate((image) => image.naturalWidth),
    )
    .toBe(120);
  await frameOf(page).getByText('Docs').click();
  await page.getByRole('link', { name: 'Open https://example.com/docs' }).waitFor();
  await frameOf(page)
    .locator('div')
    .evaluate((box) => box.style.setProperty('height', '90px'));
  await expect.poll(() => heightOf(page, 0)).toBe(90);
  // Moving a frame reloads it, as happens when a timeline is reordered.
  await page
    .locator('iframe')
    .first()
    .evaluate((frame) => frame.parentNode.append(frame));
  await expect.poll(() => heightOf(page, 0)).toBe(400);

  await frameOf(page, 1)
    .getByText('Filling')
    .evaluate(async () => {
      for (let frames = 0; frames < 30; frames++) await new Promise(requestAnimationFrame);
    });
  expect(await heightOf(page, 1)).toBeLessThan(400);
});

test('theme tokens are colours in both kinds of block, and follow dark mode', async () => {
  const colours = [
    'hsl(var(--primary))',
    'var(--muted-foreground)',
    'var(--code-string)',
    'var(--primary)',
    'hsl(var(--border) / 0.5)',
  ];
  const swatches = colours.map((colour) => `<p style="background:${colour}">swatch</p>`).join('');
  const page = await forms.open(await forms.publish([html(swatches), html(swatches, { sandbox: true })]));
  const paints = async (root) => {
    await root.getByText('swatch').last().waitFor();
    return root.getByText('swatch').evaluateAll((all) => all.map((each) => getComputedStyle(each).backgroundColor));
  };
  const light = await paints(page);
  expect(light).not.toContain('rgba(0, 0, 0, 0)');
  expect(await paints(frameOf(page))).toEqual(light);
  const root = frameOf(page).locator('html');
  expect(await root.evaluate((element) => getComputedStyle(element).getPropertyValue('--primary'))).toMatch(
    /^\d+ \d+% \d+%$/,
  );

  await page.emulateMedia({ colorScheme: 'dark' });
  await expect.poll(() => root.getAttribute('class')).toBe('dark');
  const dark = await paints(page);
  expect(dark.filter((paint, at) => paint === light[at])).toEqual([]);
  expect(await paints(frameOf(page))).toEqual(dark);
});

test('an inline block runs nothing, has no controls, and stays in its box', async () => {
  const markup = `<p>Inline</p>
    <script>window.ran = true</script><script src="${elsewhere}/inline.js"></script>
    <img src="data:," onerror="window.ran = true"><svg onload="window.ran = true"></svg>
    <style>body { display: none }</style><link rel="stylesheet" href="${elsewhere}/inline.css">
    <meta http-equiv="refresh" content="0;url=${elsewhere}/refresh"><base href="${elsewhere}/"><iframe src="${elsewhere}/frame"></iframe>
    <form action="${elsewhere}/post"><input type="password"><button class="button primary">Fake</button></form>
    <dialog open>Dialog</dialog><div popover id="app" class="action-bar" data-tone="danger">Popover</div>
    <a href="javascript:window.ran = true">Script link</a> <a href="?settings=devices">App link</a>
    <a href="${elsewhere}/away" target="_top">Away</a>
    <img alt="" src="${forms.hub.url}/api/events?from=block">
    <div style="position:fixed;inset:0;z-index:99999;background:red" title="cover"></div>`;
  const form = await forms.publish([html(markup, { sandbox: false }), { key: 'name', type: 'text' }]);
  const page = await forms.open(form);
  const [apiReply] = await Promise.all([page.waitForResponse(/from=block/), page.reload()]);
  expect(apiReply.status()).toBeGreaterThanOrEqual(401);

  const box = page.locator('.form-canvas');
  const banned =
    'script, style, link, meta, base, iframe, form, input, button, dialog, [popover], [data-tone], [onerror], [onload], [class]';
  expect(await box.locator(banned).count()).toBe(0);
  const links = await box
    .locator('a')
    .evaluateAll((all) => all.map((link) => [link.getAttribute('href'), link.target]));
  expect(links).toEqual([
    [null, '_blank'],
    [null, '_blank'],
    [`${elsewhere}/away`, '_blank'],
  ]);
  const [cover, edge] = [await page.getByTitle('cover').boundingBox(), await box.boundingBox()];
  expect(cover.y >= edge.y && cover.y + cover.height <= edge.y + edge.height).toBe(true);

  await page.getByLabel('name').fill('still usable');
  await page.getByRole('button', { name: 'Submit' }).tap();
  expect(await forms.answerOf(form)).toEqual({ name: 'still usable' });
  expect([await page.evaluate(() => [window.ran, window.foreign]), visits]).toEqual([[undefined, undefined], []]);
});

test('a sandboxed block reaches nothing of the app, and no script from elsewhere', async () => {
  const script = `
    const load = (src) => new Promise((onload, onerror) => document.head.append(Object.assign(document.createElement('script'), { src, onload, onerror })));
    const attempts = {
      cookies: () => document.cookie,
      storage: () => localStorage.length,
      database: () => indexedDB.open('notify'),
      dom: () => parent.document.title,
      api: () => fetch('${forms.hub.url}/api/events', { mode: 'no-cors', credentials: 'include' }),
      navigation: () => { top.location = '${elsewhere}/top'; },
      popup: () => open('${elsewhere}/popup').closed,
      foreignScript: () => load('${elsewhere}/library.js'),
      assetAsScript: () => load('{{asset:code.js}}'),
    };
    Promise.allSettled(Object.values(attempts).map(async (attempt) => attempt())).then((results) => {
      const reached = Object.keys(attempts).filter((_, at) => results[at].status === 'fulfilled');
      document.body.textContent = 'origin ' + origin + ', reached [' + reached + ']';
    });`;
  const blocks = [html(`<body><script>${script}</script>`), html(`<script>location = '${elsewhere}/self'</script>`)];
  const form = await forms.publish(blocks, { assets: { 'code.js': 'window.foreign = true' } });
  const page = await forms.open(form);
  expect(await frameOf(page).getByText('reached').innerText()).toBe('origin null, reached []');
  await expect.poll(() => page.frames().some((frame) => frame.url().startsWith('chrome-error:'))).toBe(true);
  expect([page.url(), page.context().pages().length, visits]).toEqual([form.url, 1, []]);
});

test('a label, help or option that starts as a markdown block would keeps its first characters', async () => {
  const field = { key: 'a', type: 'radio', label: '# of users', help: '>= 1', options: ['< 100', '> 100', '-'] };
  const page = await forms.open(await forms.publish([field]));
  expect(await page.locator('.form-question .markdown').allInnerTexts()).toEqual([
    field.label,
    field.help,
    ...field.options,
  ]);
});

test('a tap on an option that is an address chooses it', async () => {
  const options = ['https://example.com/staging', '[The docs](https://example.com/docs)'];
  const page = await forms.open(await forms.publish([{ key: 'a', type: 'radio', options }]));
  await page.getByText(options[0]).click();
  expect(await page.getByLabel(options[0]).isChecked()).toBe(true);
  expect(await page.locator('.form-option a').allInnerTexts()).toEqual(['The docs']);
});

test("a drawing's text without a fill can be read in dark mode", async () => {
  const drawing = (fill, words) =>
    html(`<svg><rect width="9" height="9" fill="${fill}"/><text y="30">${words}</text></svg>`);
  const form = await forms.publish([drawing('var(--card)', 'Themed'), drawing('#eee', 'Literal')]);
  const page = await forms.open(form, { colorScheme: 'dark' });
  const paintOf = (words) =>
    page.getByText(words).evaluate((text) => ({
      fill: getComputedStyle(text).fill,
      color: getComputedStyle(text).color,
      behind: getComputedStyle(text.parentElement).backgroundColor,
    }));
  const themed = await paintOf('Themed');
  expect([themed.fill, themed.behind]).toEqual([themed.color, 'rgba(0, 0, 0, 0)']);
  expect(await paintOf('Literal')).toMatchObject({ fill: 'rgb(0, 0, 0)', behind: 'rgb(255, 255, 255)' });
});

test('markdown never becomes markup or a script link', async () => {
  const text =
    '<img src=x onerror="window.ran = true"> [run](javascript:alert(1)) [docs](https://example.com?a=1&b=2) &copy; `a &amp; b`';
  const page = await forms.open(await forms.publish([{ type: 'markdown', text }]));
  const block = page.locator('.form-block');
  expect(await block.innerText()).toBe('<img src=x onerror="window.ran = true"> run docs © a &amp; b');
  expect(await block.locator('a, img').evaluateAll((all) => all.map((each) => each.href))).toEqual([
    'https://example.com/?a=1&b=2',
  ]);
});

import { expect, test } from 'vitest';
import { markupSamples } from '../../cli/forms/markup-samples.ts';
import { reportStripped } from '../../cli/forms/sanitizer-report.ts';

async function stripped(html: string) {
  const [line = ''] = await reportStripped([{ type: 'html', html, sandbox: false }], ['a.png']);
  return /will strip (.*)\. Set/.exec(line)?.[1].split(', ').sort() ?? [];
}

test.each([
  ['<table><tr><td><table><tr><th class="n">1</table></table>', ['class on <th>']],
  ['<svg><g><g><rect width="5"/><use href="#a"/><a href="/here"/></g></g></svg>', ['<use>', 'href on <a>']],
  ['<a href="https://a.example"><svg><a><rect/></a></svg></a>', []],
  ['<rect/><math><mi>x</mi></math>', ['<rect>']],
  ['<style>p {}</style><p><img src="{{asset:a.png}}"><br><img src="a.png">', ['<style>', 'src on <img>']],
  ['<form><label>Name <b onclick="go()">here</b></label></form>', ['<form>', '<label>', 'onclick on <b>']],
  ['<!doctype html><html><body><ul><li><ol><li><a href="https://a.example/?a=&quot;">A</a></ol></ul><!-- a -->', []],
])('each element is judged in its place: %s', async (html, losses) => {
  expect(await stripped(html)).toEqual(losses);
});

test('one loss is found among many elements that differ, and under any nesting', async () => {
  const links = Array.from(
    { length: 450 },
    (_, at) => `<a href="${at === 333 ? '' : 'https://a.example'}/${at}">A</a>`,
  );
  expect(await stripped(links.join(''))).toEqual(['href on <a>']);
  expect(await stripped(`${'<div>'.repeat(5000)}<input>`)).toEqual(['<input>']);
});

test('an element that repeats is judged once', () => {
  const row = '<tr><td class="name">Vite</td><td>2 s</td></tr>';
  expect([...markupSamples(`<table>${row.repeat(2000)}</table>`)]).toEqual([...markupSamples(`<table>${row}</table>`)]);
});

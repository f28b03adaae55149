// jsdom takes seconds for a large block, time that grows with the square of an element's children, and overflows the
// stack on deep nesting. What a sanitizer strips depends on an element and its place, not on how often it comes.
import { parse, serializeOuter, type DefaultTreeAdapterTypes as Tree } from 'parse5';

const elementsPerSample = 100;

/** Small pieces of markup, which hold each distinct element of `html` once, emptied, inside its kinds of ancestor. */
export function* markupSamples(html: string): Generator<string> {
  const byPlace = new Map<string, Set<string>>();
  const parents: [Tree.ParentNode, ancestors: Tree.Element[]][] = [[parse(`<body>${html}`), []]];
  for (const [parent, ancestors] of parents) {
    const place = ancestors.map(({ tagName }) => `<${tagName}>`).join('');
    for (const child of parent.childNodes) {
      if (!('tagName' in child)) continue;
      byPlace.set(place, (byPlace.get(place) ?? new Set()).add(serializeOuter({ ...child, childNodes: [] })));
      // A list inside a list is one more list.
      const again = ancestors.findIndex(
        (one) => one.tagName === child.tagName && one.namespaceURI === child.namespaceURI,
      );
      parents.push([child, again < 0 ? [...ancestors, child] : ancestors.slice(0, again + 1)]);
    }
  }
  for (const [place, distinct] of byPlace) {
    const elements = [...distinct];
    for (let at = 0; at < elements.length; at += elementsPerSample)
      yield place + elements.slice(at, at + elementsPerSample).join('');
  }
}

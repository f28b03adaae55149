import { ok } from './api.ts';

/** Every listed event, newest first, page by page. */
export async function listAll(client) {
  const items = [];
  for (let before = ''; before !== null; ) {
    const page = await ok(client.get(`/api/events?limit=200${before && `&before=${before}`}`));
    items.push(...page.items);
    before = page.next;
  }
  return items;
}

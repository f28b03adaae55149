// Requests to ntfy's publish API and what each must get. The hub's test and the run against a real ntfy both read it.
import { type NtfyRequest, sendNtfy } from './ntfy-request.ts';

interface Case {
  name: string;
  /** `authorize` gives the credentials, where they are not a Bearer header. */
  request: NtfyRequest & { authorize?(token: string): Partial<NtfyRequest> };
  /** Every field of the reply, as `outcomeOf` gives it. */
  outcome: object;
  /** What a real ntfy answers instead. docs/ntfy.md lists each. */
  ntfy?: object;
}

const base64 = (text, encoding: BufferEncoding = 'base64') => Buffer.from(text).toString(encoding);
const post = (headers = {}, body: NtfyRequest['body'] = 'Done') => ({ path: '/ci', headers, body });
const json = (fields, headers = {}) => ({ path: '/', headers, body: { topic: 'ci', message: 'Done', ...fields } });
const as = (authorize) => ({ ...post(), authorize });
const sent = (fields = {}) => ({ status: 200, event: 'message', topic: 'ci', message: 'Done', ...fields });
const refused = (code: number) => ({ status: Math.floor(code / 100), code, http: Math.floor(code / 100) });
const row = (name, request, outcome, ntfy?): Case => ({ name, request, outcome, ntfy });

const site = 'https://ci.example/7';
const view = { action: 'view', label: 'Logs', url: site, clear: false };
const png = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
const file = (name, type, size) => ({ message: `You received a file: ${name}`, attachment: { name, type, size } });
const withdrawn = (event) => ({ status: 200, event, topic: 'ci', sequence_id: 'job' });

export const ntfyTable: Case[] = [
  row('POST with a text', post(), sent()),
  row('PUT with a text', { ...post(), method: 'PUT' }, sent()),
  row('an empty body', post({}, ''), sent({ message: 'triggered' })),
  row('a body with space around it', post({}, ' Done\n'), sent()),
  row('a NUL in the body', post({}, 'Do\0ne'), sent()),
  row(
    "curl's form content type",
    post({ 'content-type': 'application/x-www-form-urlencoded' }, 'a=1&b'),
    sent({ message: 'a=1&b' }),
  ),
  row('the message in a header', post({ m: 'one\\ntwo' }, ''), sent({ message: 'one\ntwo' })),
  row('a body over a message header', post({ message: 'Other' }), sent()),
  row(
    'GET publish',
    { method: 'GET', path: '/ci/publish?message=Done&title=A+b&p=4' },
    sent({ title: 'A b', priority: 4 }),
  ),
  row('GET send', { method: 'GET', path: '/ci/send?m=Caf%C3%A9' }, sent({ message: 'Café' })),
  row('GET trigger', { method: 'GET', path: '/ci/trigger' }, sent({ message: 'triggered' })),
  row('the first spelling of a title', post({ t: 'C', title: 'B', 'x-title': 'A' }), sent({ title: 'A' })),
  row('a header over the query', { ...post({ t: 'A' }), path: '/ci?title=B' }, sent({ title: 'A' })),
  row('a title in UTF-8', post({ title: 'Café 完了 🚀' }), sent({ title: 'Café 完了 🚀' })),
  row('a title in RFC 2047 B', post({ title: `=?UTF-8?B?${base64('Café')}?=` }), sent({ title: 'Café' })),
  row('a title in RFC 2047 Q', post({ title: '=?ISO-8859-1?Q?Caf=E9_noir?=' }), sent({ title: 'Café noir' })),
  row('a title in broken RFC 2047', post({ title: '=?UTF-8?B?###?=' }), sent({ title: '=?UTF-8?B?###?=' })),
  row('a title with a percent sign', post({ title: '100%25' }), sent({ title: '100%25' })),
  row('a priority by number', post({ priority: '1' }), sent({ priority: 1 })),
  row('a priority by name', post({ prio: 'URGENT' }), sent({ priority: 5 })),
  row('the default priority', post({ p: 'default' }), sent({ priority: 3 })),
  row("a proxy's Priority header", { ...post({ priority: 'u=1, i' }), path: '/ci?p=5' }, sent({ priority: 5 })),
  row('a wrong priority', post({ priority: '6' }), refused(40007)),
  row('tags', post({ tags: 'warning, disk ,db-1' }), sent({ tags: ['warning', 'disk', 'db-1'] })),
  row('click and icon', post({ click: site, icon: `${site}.png` }), sent({ click: site, icon: `${site}.png` })),
  row('a wrong icon', post({ icon: 'ftp://ci.example/a.png' }), refused(40021)),
  row('markdown by header', post({ md: 'yes' }), sent({ content_type: 'text/markdown' })),
  row('markdown by content type', post({ 'content-type': 'text/markdown' }), sent({ content_type: 'text/markdown' })),
  row('markdown turned off', post({ markdown: 'no' }), sent()),
  row('Firebase turned off', post({ firebase: 'no' }), sent()),
  row('the cache turned off', post({ cache: 'no' }), sent()),

  row(
    'an attached URL',
    post({ attach: `${site}/a%20b.png` }, ''),
    sent({ message: 'You received a file: a b.png', attachment: { name: 'a b.png', url: `${site}/a%20b.png` } }),
  ),
  row(
    'an attached URL with a name',
    post({ a: site, f: 'log.txt' }),
    sent({ attachment: { name: 'log.txt', url: site } }),
  ),
  row('a wrong attached URL', post({ attach: 'file:///a' }), refused(40013)),
  row('an attached URL with a binary body', post({ attach: site }, png), refused(40011)),
  row('a named file', post({ filename: 'log.txt' }), sent(file('log.txt', 'text/plain', 4))),
  row(
    'a file with a message',
    post({ file: 'a.png', m: 'Done' }, png),
    sent({ ...file('a.png', 'image/png', 16), message: 'Done' }),
  ),
  row('a picture without a name', post({}, png), sent(file('attachment.png', 'image/png', 16))),
  row('a text of 100 KB', post({}, 'é'.repeat(51_200)), sent(file('attachment.txt', 'text/plain', 102_400))),

  row('a delay in minutes', post({ delay: '30m' }), sent({ delayMinutes: 30 })),
  row('a delay in two units', post({ in: '1h30m' }), sent({ delayMinutes: 90 })),
  row('a delay in words', post({ 'x-in': '2 days' }), sent({ delayMinutes: 2880 })),
  row(
    'a delay as a Unix time',
    post({ at: String(Math.round(Date.now() / 1000) + 36_000) }),
    sent({ delayMinutes: 600 }),
  ),
  row('an unreadable delay', post({ delay: 'soonish' }), refused(40004)),
  row('a delay without a unit', post({ delay: '100' }), refused(40004)),
  row('too short a delay', post({ delay: '5s' }), refused(40005)),
  row('too long a delay', post({ delay: '4d' }), refused(40006)),
  row('a delay without the cache', post({ delay: '1h', cache: 'no' }), refused(40002)),

  row('a view action', post({ actions: `view, Logs, ${site}` }), sent({ actions: [view] })),
  row(
    'an action by keys',
    post({ action: `label=Logs, url=${site}?a=b, action=view, clear=yes` }),
    sent({ actions: [{ ...view, url: `${site}?a=b`, clear: true }] }),
  ),
  row(
    'quotes in actions',
    post({ actions: `view, "A, \\"b\\"", '${site};x'; copy, Code, 123;` }),
    sent({
      actions: [
        { ...view, label: 'A, "b"', url: `${site};x` },
        { action: 'copy', label: 'Code', value: '123', clear: false },
      ],
    }),
  ),
  row('a label in UTF-8', post({ actions: `view, Café, ${site}` }), sent({ actions: [{ ...view, label: 'Café' }] })),
  row(
    'a label in RFC 2047',
    post({ actions: `view, =?UTF-8?Q?Caf=C3=A9?=, ${site}` }),
    sent({ actions: [{ ...view, label: 'Café' }] }),
  ),
  row('actions as JSON', post({ actions: JSON.stringify([{ ...view, action: 'VIEW' }]) }), sent({ actions: [view] })),
  row('an action without its URL', post({ actions: 'view, Logs' }), refused(40018)),
  row('an unknown action key', post({ actions: `view, Logs, ${site}, colour=red` }), refused(40018)),
  row('a stray action term', post({ actions: `view, Logs, ${site}, more` }), refused(40018)),
  row('an unclosed quote', post({ actions: `view, "Logs, ${site}` }), refused(40018)),
  row('four actions', post({ actions: `view, Logs, ${site};`.repeat(4) }), refused(40018)),

  row(
    'JSON',
    json({ title: '完了', priority: 4, tags: ['a', 'b'], click: site, markdown: true, actions: [view] }),
    sent({ title: '完了', priority: 4, tags: ['a', 'b'], click: site, content_type: 'text/markdown', actions: [view] }),
  ),
  row(
    'JSON by PUT, with nulls and strangers',
    { ...json({ tags: null, priority: 0, extra: 1 }), method: 'PUT' },
    sent(),
  ),
  row(
    'JSON with headers beside it',
    json({ title: 'A' }, { 'x-title': 'B', 'x-priority': '2' }),
    sent({ title: 'A', priority: 2 }),
  ),
  row('JSON with a backslash', json({ message: 'C:\\new' }), sent({ message: 'C:\\new' })),
  row('JSON with half an emoji', json({ title: 'Cut \ud83d' }), sent({ title: 'Cut \ufffd' })),
  row('JSON with a NUL', json({ message: 'Do\0ne' }), sent()),
  row('an empty body for JSON', { path: '/', body: '' }, refused(40024)),
  row('JSON without a message', json({ message: undefined }), sent({ message: 'triggered' })),
  row('JSON without a topic', json({ topic: undefined }), refused(40009)),
  row('JSON with a priority as text', json({ priority: '5' }), refused(40024)),
  row('broken JSON', { path: '/', body: '{"topic":' }, refused(40024)),
  row('JSON of 300 KB', json({ message: 'x'.repeat(300 * 1024) }), refused(41303)),

  row('a sequence in the path', { ...post({ sid: 'other' }), path: '/ci/job' }, sent({ sequence_id: 'job' })),
  row('a sequence in a header', post({ 'x-sequence-id': 'job' }), sent({ sequence_id: 'job' })),
  row('a sequence in JSON', json({ sequence_id: 'job' }), sent({ sequence_id: 'job' })),
  row('a wrong sequence', post({ sid: 'a b' }), refused(40049)),
  row('clear', { method: 'PUT', path: '/ci/job/clear' }, withdrawn('message_clear')),
  row('read', { method: 'PUT', path: '/ci/job/read' }, withdrawn('message_clear')),
  row('delete', { method: 'DELETE', path: '/ci/job' }, withdrawn('message_delete')),

  row(
    'a token as a Basic password',
    as((token) => ({ headers: { authorization: `Basic ${base64(`:${token}`)}` } })),
    sent(),
  ),
  row(
    'a token in the query',
    as((token) => ({
      path: `/ci?auth=${base64(`Bearer ${token}`, 'base64url')}`,
      headers: { authorization: 'Bearer tk_wrong' },
    })),
    sent(),
  ),
  row(
    'no token',
    as(() => ({})),
    refused(40301),
  ),
  row(
    'another scheme',
    as(() => ({ headers: { authorization: 'Digest abc' } })),
    refused(40301),
  ),
  row(
    'a wrong token',
    as(() => ({ headers: { authorization: 'Bearer tk_wrong' } })),
    refused(40101),
  ),
  row(
    'a wrong password',
    as(() => ({ headers: { authorization: `Basic ${base64('me:wrong')}` } })),
    refused(40101),
  ),
  row('a check of the token', { method: 'GET', path: '/ci/auth' }, { status: 200, success: true }),
  row('a health check', { method: 'GET', path: '/v1/health' }, { status: 200, healthy: true }),
  row('a preflight', { method: 'OPTIONS', path: '/ci' }, { status: 200 }),
  row('a reserved topic', { ...post(), path: '/docs' }, refused(40010)),
  row('a topic with a dot', { ...post(), path: '/a.b' }, refused(40401)),
  row('a topic of 65 characters', { ...post(), path: `/${'a'.repeat(65)}` }, refused(40401)),
  row('e-mail', post({ email: 'me@mail.example' }), refused(40001)),
  row('a call', post({ call: '+12025550100' }), refused(40032)),

  row('a template', post({ template: 'yes', m: '{{.a}}' }, '{"a":"Done"}'), refused(40043), sent()),
  row(
    'an http action',
    post({ actions: `http, Logs, ${site}` }),
    refused(40018),
    sent({ actions: [{ ...view, action: 'http' }] }),
  ),
  row(
    'a broadcast action',
    post({ actions: 'broadcast, Go' }),
    refused(40018),
    sent({ actions: [{ action: 'broadcast', label: 'Go', clear: false }] }),
  ),
  row('UnifiedPush', post({ up: '1' }), refused(40000), sent()),
  row('a click that is not http', post({ click: 'geo:0,0' }), refused(40000), sent({ click: 'geo:0,0' })),
  row('a title of 251 characters', post({ title: 'x'.repeat(251) }), refused(40000), sent({ title: 'x'.repeat(251) })),
  row('the topic "api"', { ...post(), path: '/api' }, refused(40010), sent({ topic: 'api' })),
  row(
    'a title in Latin-1',
    post({ title: Buffer.from('Café', 'latin1') }),
    sent({ title: 'Café' }),
    sent({ title: 'Caf\ufffd' }),
  ),
  row(
    'a text of 5 KB',
    post({}, 'x'.repeat(5120)),
    sent({ message: 'x'.repeat(5120) }),
    sent(file('attachment.txt', 'text/plain', 5120)),
  ),
  row('JSON of 20 KB', json({ message: 'x'.repeat(20_480) }), sent({ message: 'x'.repeat(20_480) }), refused(41303)),
  row(
    'a token with a user name',
    as((token) => ({ headers: { authorization: `Basic ${base64(`me:${token}`)}` } })),
    sent(),
    refused(40101),
  ),
];

/** Sends a request, and gives its reply without what differs by nature: ids, clock times, wording and file addresses. */
export async function outcomeOf(url: string, token: string, { authorize, ...request }: Case['request']) {
  const credentials = authorize?.(token) ?? { headers: { authorization: `Bearer ${token}` } };
  const reply = await sendNtfy(url, {
    ...request,
    ...credentials,
    headers: { ...request.headers, ...credentials.headers },
  });
  const { id, time, expires: _expires, error, link: _link, actions, attachment, ...fields } = reply.body || {};
  if (fields.event && !(/^[a-z\d]{12}$/i.test(id) && time)) throw new Error(`the reply has id ${id} and time ${time}`);
  if (fields.code && !error) throw new Error('the refusal has no wording');
  const { name, type, size } = attachment ?? {};
  const outcome = {
    status: reply.status,
    ...fields,
    delayMinutes: 10 * Math.round((time - Date.now() / 1000) / 600) || undefined,
    actions: actions?.map(({ id: _id, ...action }) => action),
    attachment: size ? { name, type: type.split(';')[0], size } : attachment,
  };
  return JSON.parse(JSON.stringify(outcome));
}

// A model of the hub's promises. Each step does one random thing to a real hub, and checks it against the model.
import assert from 'node:assert/strict';
import { mintId } from '../../src/contract/ids.ts';
import { ok } from './api.ts';

interface Known {
  request: { id: string; kind: string; message: string; options?: string[]; timeoutSeconds?: number; level?: string };
  state: string;
  choice?: number;
  expiresAt?: number;
  cleared?: boolean;
}

/** Park and Miller's generator: the same seed gives the same run. */
export function seededRandom(seed: number) {
  let state = seed;
  return (below: number) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % below;
  };
}

export function createModel(hub, phone, seed: number, restart: () => Promise<unknown>) {
  const random = seededRandom(seed);
  const known: Known[] = [];
  const mirror = new Map();
  let cursor = 0;
  const recent = (test: (event: Known) => boolean = () => true) => {
    const some = known.slice(-12).filter(test);
    return some[random(some.length || 1)];
  };
  const isDecision = ({ request }: Known) => request.kind === 'ask';

  async function publish(fields) {
    const request = {
      id: mintId(fields.kind),
      message: `Event ${known.length}`,
      session: { id: `s${random(3)}` },
      ...fields,
    };
    const { status, body } = await hub.agent.post('/api/events', request);
    assert.equal(status, 201);
    known.push({
      request,
      state: body.state,
      expiresAt: fields.kind === 'ask' ? Date.parse(body.expiresAt) : undefined,
    });
  }

  /** Near its deadline an ask may go either way, but never against the clock. */
  function settle(event: Known, reply, startedAt: number, wanted: { state: string; choice?: number }) {
    const { state } = reply.body.event ?? reply.body;
    if (event.state === 'pending' && state === 'expired') {
      assert.ok(Date.now() >= event.expiresAt, 'it expired early');
      event.state = 'expired';
    } else if (event.state === 'pending') {
      assert.ok(startedAt < event.expiresAt, 'it closed after its deadline');
      Object.assign(event, wanted);
    }
    assert.equal(state, event.state);
    assert.equal(reply.status, event.state === wanted.state && event.choice === wanted.choice ? 200 : 409);
  }

  const steps = {
    send: () => publish({ kind: 'send', level: ['info', 'warning', 'critical'][random(3)] }),
    ask: () =>
      publish({ kind: 'ask', options: ['A', 'B'], timeoutSeconds: random(3) ? 86_400 : 0.02 + random(10) / 50 }),
    async repeat() {
      const event = recent();
      if (!event) return;
      assert.equal((await hub.agent.post('/api/events', event.request)).status, 200);
      assert.equal((await hub.agent.post('/api/events', { ...event.request, message: 'Other' })).status, 409);
    },
    async answer() {
      const [event, choice, startedAt] = [recent(isDecision), random(2), Date.now()];
      if (!event) return;
      settle(event, await phone.post(`/api/events/${event.request.id}/answer`, { choice }), startedAt, {
        state: 'answered',
        choice,
      });
    },
    async cancel() {
      const [event, startedAt] = [recent(isDecision), Date.now()];
      if (event)
        settle(event, await hub.agent.post(`/api/events/${event.request.id}/cancel`), startedAt, {
          state: 'cancelled',
        });
    },
    async wait() {
      const event = recent(({ state }) => state === 'answered');
      if (event)
        assert.equal((await ok(hub.agent.get(`/api/events/${event.request.id}/wait`))).answer.choice, event.choice);
    },
    seen: () => ok(phone.post('/api/inbox/seen', { level: random(2) ? 'engaged' : 'glanced' })),
    clear: () => ok(phone.post('/api/inbox/clear', { what: random(2) ? 'history' : 'informational' })),
    withdraw: () => hub.agent.post(`/api/sessions/s${random(3)}/clear`),
  };

  /** The feed alone must be enough to know every event's state. */
  async function check() {
    for (let more = true; more; ) {
      const page = await ok(phone.get(`/api/changes?after=${cursor}&timeout=0`));
      for (const { event } of page.changes) if (event) mirror.set(event.id, event);
      more = page.cursor !== cursor;
      cursor = page.cursor;
    }
    const waiting = new Set((await ok(phone.get('/api/inbox'))).needsYou.map(({ id }) => id));
    assert.equal(mirror.size, known.length, 'an event was lost or doubled');
    for (const event of known) {
      const seen = mirror.get(event.request.id);
      const overdue = event.state === 'pending' && Date.now() >= event.expiresAt;
      if (overdue && seen.state === 'expired') event.state = 'expired';
      assert.deepEqual([seen.state, seen.answer?.choice], [event.state, event.choice]);
      if (event.state === 'pending' && !overdue)
        assert.ok(waiting.has(seen.id) && !seen.clearedAt, 'a pending decision was removed');
      assert.ok(seen.clearedAt || !event.cleared, 'a cleared event came back');
      event.cleared = Boolean(seen.clearedAt);
    }
  }

  const weighted = ['send', 'ask', 'ask', 'answer', 'answer', ...Object.keys(steps)];
  return {
    known,
    async step(restartOdds: number) {
      await (random(restartOdds) === 0 ? restart() : steps[weighted[random(weighted.length)]]());
      await check();
    },
  };
}

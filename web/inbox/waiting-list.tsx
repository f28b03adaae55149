import { ArrowDown, CircleCheckBig } from 'lucide-preact';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { HubEvent } from '../../src/contract/event.ts';
import { draftOf } from '../conversation/draft.ts';
import { EventCard } from '../conversation/event-card.tsx';
import { holdChoices } from '../conversation/hold-choices.ts';
import { coarseNow } from '../data/clock.ts';
import { inTurn, isBlocking, isSnoozed, linesOf } from '../data/event-rules.ts';
import { allEvents, allSessions } from '../data/store.ts';
import { Button } from '../ui/button.tsx';
import { Empty } from '../ui/notice.tsx';
import { Section } from '../ui/page.tsx';

const cardsPerStep = 20;

function useHoldOnShift(ids: readonly string[]): void {
  const before = useRef(ids);
  useLayoutEffect(() => {
    if (before.current.some((id, index) => ids.includes(id) && ids[index] !== id)) holdChoices();
    before.current = ids;
  }, [ids.join()]);
}

/**
 * What agents are stopped on, in turn. A card answered here stays, to show whether its agent has the answer, and
 * so does one that closed under what was being typed.
 */
export function WaitingList(): VNode {
  const [answered, setAnswered] = useState<readonly string[]>([]);
  const [most, setMost] = useState(cardsPerStep);
  const drawn = useRef(new Set<string>());
  const stays = ({ id }: HubEvent): boolean =>
    answered.includes(id) || (drawn.current.has(id) && draftOf(id).trim() !== '');
  const cards = inTurn(
    allEvents.value.filter((event) => isBlocking(event) || stays(event)),
    coarseNow.value,
  );
  const waiting = cards.filter(isBlocking);
  const shown = cards.slice(0, most);
  drawn.current = new Set(shown.map(({ id }) => id));
  useHoldOnShift(shown.map(({ id }) => id));

  function moveOn(next: HubEvent | undefined): void {
    drawn.current.clear();
    setAnswered([]);
    requestAnimationFrame(() => {
      const card = document.querySelector<HTMLElement>(next ? `main [data-event="${next.id}"]` : 'main');
      card?.focus({ preventScroll: true });
      if (next) card?.scrollIntoView({ block: 'nearest' });
    });
  }

  const next = waiting.find((event) => !isSnoozed(event, coarseNow.value));
  return (
    <Section title="Waiting for feedback" count={waiting.length}>
      <div class="waiting-list stack">
        {shown.map((event) => (
          <EventCard key={event.id} event={event} onAnswer={() => setAnswered([...answered, event.id])}>
            {!isBlocking(event) && (
              <Button class="next-decision" icon={next && ArrowDown} onClick={() => moveOn(next)}>
                <span class="truncate">{next ? `Next: ${linesOf(next).headline}` : 'Done'}</span>
              </Button>
            )}
          </EventCard>
        ))}
      </div>
      {cards.length > most && (
        <Button variant="quiet" onClick={() => setMost(most + cardsPerStep)}>
          Show more ({cards.length - most})
        </Button>
      )}
      {cards.length === 0 && (
        <div class="card all-clear">
          <Empty icon={CircleCheckBig} title="Nobody is waiting on you">
            {allSessions.value.length > 0 ? (
              <p>When an agent asks something, it appears here.</p>
            ) : (
              <p>
                To connect an agent, run this on its machine: <code>notify setup claude</code>
              </p>
            )}
          </Empty>
        </div>
      )}
    </Section>
  );
}

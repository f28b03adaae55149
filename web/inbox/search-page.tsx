import { SearchX } from 'lucide-preact';
import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { eventStates } from '../../src/contract/event.ts';
import { eventTypeNames, levels } from '../../src/contract/event-types.ts';
import { EventRow } from '../conversation/event-row.tsx';
import { NotLoaded } from '../conversation/not-loaded.tsx';
import { allEvents, allSessions, eventById } from '../data/store.ts';
import { useEventList } from '../data/use-event-list.ts';
import { Button } from '../ui/button.tsx';
import { Empty } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';
import { amendAddress, route } from '../ui/route.ts';
import './search-page.css';

const typingMs = 200;
const filterNames = ['project', 'type', 'level', 'state'] as const;

/** The search lives in the address, so that Back from a result returns to it. */
function setParameter(name: string, value: string): void {
  const query = new URLSearchParams(location.search);
  if (value || name === 'search') query.set(name, value);
  else query.delete(name);
  amendAddress(query);
}

function Filter({ name, choices }: { name: string; choices: readonly string[] }): VNode {
  const value = route.value.query.get(name) ?? '';
  const label = name.charAt(0).toUpperCase() + name.slice(1);
  return (
    <select
      class="input filter"
      aria-label={label}
      data-set={value ? '' : undefined}
      value={value}
      onChange={(event) => setParameter(name, event.currentTarget.value)}
    >
      <option value="">Any {name}</option>
      {choices.map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </select>
  );
}

function Results({ query }: { query: Record<string, string> }): VNode {
  const { items, error, loadMore } = useEventList(query);
  if (!items) return <NotLoaded error={error} />;
  if (items.length === 0) {
    return (
      <Empty icon={SearchX} title="Nothing found">
        Search matches whole words in titles and messages, and leaves out what was cleared.
      </Empty>
    );
  }
  return (
    <div class="stack">
      <ul class="list card search-results" aria-label="Results">
        {items.map((item) => (
          <li key={item.id}>
            <EventRow event={eventById(item.id) ?? item} />
          </li>
        ))}
      </ul>
      {loadMore && (
        <Button variant="quiet" needsHub onClick={loadMore}>
          Load more
        </Button>
      )}
    </div>
  );
}

export function SearchPage(): VNode {
  const { id: words, query } = route.value;
  const [typed, setTyped] = useState(words);
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (!words) field.current?.focus();
  }, []);
  useEffect(() => setTyped((text) => (text.trim() === words ? text : words)), [words]);
  useEffect(() => {
    if (typed.trim() === words) return;
    const timer = setTimeout(() => setParameter('search', typed.trim()), typingMs);
    return () => clearTimeout(timer);
  }, [typed]);

  const named = [...allSessions.value, ...allEvents.value].map(({ project }) => project);
  const projects = [...new Set([...named, query.get('project')])].filter((project) => typeof project === 'string');
  const choices = { project: projects.sort(), type: eventTypeNames, level: levels, state: eventStates };
  const wanted = [['q', words], ...filterNames.map((name) => [name, query.get(name)])];

  return (
    <Page title="Search" back="./">
      <search class="stack">
        <input
          ref={field}
          class="input"
          type="search"
          aria-label="Search all history"
          placeholder="Search all history"
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
        <div class="filters">
          {filterNames.map((name) => (
            <Filter key={name} name={name} choices={choices[name]} />
          ))}
        </div>
      </search>
      <Results query={Object.fromEntries(wanted.filter(([, value]) => value))} />
    </Page>
  );
}

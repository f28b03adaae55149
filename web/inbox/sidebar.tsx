import { Inbox, Search, Settings } from 'lucide-preact';
import type { VNode } from 'preact';
import { counts } from '../data/inbox.ts';
import { route } from '../ui/route.ts';
import { linkedSessions, SessionLink } from './session-links.tsx';

export function Sidebar(): VNode {
  const current = (page: string): 'page' | undefined => (route.value.page === page ? 'page' : undefined);
  const { needsYou } = counts.value;
  return (
    <nav class="sidebar" aria-label="Main">
      <div class="sidebar-brand row">
        <img src="./icon.svg" alt="" width={22} height={22} />
        notify
      </div>
      <a class="nav-link" href="./" aria-current={current('home')}>
        <Inbox size={16} />
        <span class="grow">Inbox</span>
        {needsYou > 0 && <span class="muted small">{needsYou}</span>}
      </a>
      <a class="nav-link" href="?search=" aria-current={current('search')} aria-keyshortcuts="/">
        <Search size={16} />
        Search
      </a>
      <a class="nav-link" href="?settings=" aria-current={current('settings')}>
        <Settings size={16} />
        Settings
      </a>
      {linkedSessions().map(({ project, sessions }) => (
        <div key={project ?? ''}>
          <div class="sidebar-label truncate">{project ?? 'No project'}</div>
          {sessions.map((session) => (
            <SessionLink key={session.id} session={session} />
          ))}
        </div>
      ))}
    </nav>
  );
}

import { ChevronLeft } from 'lucide-preact';
import { type ComponentChildren, createContext, type VNode } from 'preact';
import { useContext, useEffect } from 'preact/hooks';
import { retrace } from './route.ts';

interface Chrome {
  /** Controls that come and go. They stand first, so that those that stay never move. */
  passing?: ComponentChildren;
  last?: ComponentChildren;
  below?: ComponentChildren;
}

/** What the app adds to the header of every page. */
export const PageChrome = createContext<Chrome>({});

interface PageProps {
  title: string;
  /** Where the back arrow leads, as in `./` or `?settings=`. */
  back?: string;
  actions?: ComponentChildren;
  /** Stays under the title while the page scrolls. */
  below?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, back, actions, below, children }: PageProps): VNode {
  const chrome = useContext(PageChrome);
  useEffect(() => {
    document.title = `${title} · notify`;
  }, [title]);

  return (
    <div class="page">
      <header class="page-header">
        <div class="page-bar">
          {back && (
            <a class="button quiet icon" href={back} aria-label="Back" onClick={(click) => retrace(click, back)}>
              <ChevronLeft size={22} />
            </a>
          )}
          <h1 class="truncate">{title}</h1>
          {chrome.passing}
          {actions}
          {chrome.last}
        </div>
        {below}
        {chrome.below}
      </header>
      <main class="page-body" tabIndex={-1}>
        {children}
      </main>
    </div>
  );
}

interface SectionProps {
  title: string;
  count?: number;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Section(props: SectionProps): VNode {
  return (
    <section class="section">
      <div class="section-head">
        <h2 class="truncate">
          {props.title}
          {Boolean(props.count) && <span class="section-count"> {props.count}</span>}
        </h2>
        {props.actions}
      </div>
      {props.children}
    </section>
  );
}

/** Keeps a page's main buttons under the thumb and above the keyboard. It goes last in the page. */
export function ActionBar({ children }: { children: ComponentChildren }): VNode {
  return <div class="action-bar">{children}</div>;
}

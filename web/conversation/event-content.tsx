import { Copy, ExternalLink, Paperclip } from 'lucide-preact';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { EventLink, HubEvent } from '../../src/contract/event.ts';
import { Button } from '../ui/button.tsx';
import { copyText } from '../ui/clipboard.ts';
import { offerEnlarging } from '../ui/enlargeable.ts';
import { lazy } from '../ui/lazy.tsx';
import { diffRuns, revealHidden } from './detail-text.ts';

export function PlainText({ text }: { text: string }): VNode {
  return (
    <p class="plain-text" dir="auto">
      {text}
    </p>
  );
}

export const Markdown = lazy<{ text: string }>(
  async () => (await import('../markdown/markdown.tsx')).Markdown,
  ({ text }) => <PlainText text={text} />,
);

export const FormView = lazy<{ event: HubEvent }>(async () => {
  const [form] = await Promise.all([import('../form/form-view.tsx'), Markdown.preload()]);
  return form.FormView;
});

export function Detail({ detail }: { detail: NonNullable<HubEvent['detail']> }): VNode {
  return useMemo(() => {
    if (detail.format === 'markdown') return <Markdown text={detail.text} />;
    const text = revealHidden(detail.text);
    if (detail.format !== 'diff') return <pre class="code">{text}</pre>;
    return (
      <pre class="code diff">
        {diffRuns(text).map((run, index) => (
          <span key={index} class={run.kind}>
            {run.text}
          </span>
        ))}
      </pre>
    );
  }, [detail]);
}

/** What the agent last said, from a machine where sharing is on. */
export function Shared({ text }: { text: string }): VNode {
  return (
    <blockquote class="shared">
      <Markdown text={text} />
    </blockquote>
  );
}

function webAddress(url: string): URL | undefined {
  try {
    const address = new URL(url, document.baseURI);
    return /^https?:$/.test(address.protocol) ? address : undefined;
  } catch {
    return undefined;
  }
}

function Outward({
  url,
  label,
  icon: Icon = ExternalLink,
}: {
  url: string;
  label?: string;
  icon?: typeof Copy;
}): VNode | null {
  const address = webAddress(url);
  if (!address) return null;
  return (
    <a class="button small" href={address.href} title={address.href} target="_blank" rel="noopener noreferrer">
      <Icon size={15} />
      <span class="truncate">{label ?? address.host + address.pathname.replace(/\/$/, '')}</span>
    </a>
  );
}

function LinkButton({ link }: { link: EventLink }): VNode {
  if ('url' in link) return <Outward {...link} />;
  return (
    <Button small icon={Copy} title={link.copy} onClick={() => copyText(link.copy)}>
      {link.label}
    </Button>
  );
}

/** The picture, links, tags and cost line that an event may carry. */
export function Extras({ event }: { event: HubEvent }): VNode {
  const { image, link, links, attachment, tags, cost } = event;
  return (
    <>
      {image && (
        <img
          ref={offerEnlarging}
          class="event-image"
          src={image}
          alt="Attached by the sender"
          loading="lazy"
          referrerPolicy="no-referrer"
        />
      )}
      {(link || attachment || Boolean(links?.length)) && (
        <div class="event-links row wrap">
          {link && <Outward url={link} />}
          {attachment && <Outward url={attachment.url} label={attachment.name} icon={Paperclip} />}
          {links?.map((item, index) => (
            <LinkButton key={index} link={item} />
          ))}
        </div>
      )}
      {(cost || Boolean(tags?.length)) && (
        <div class="row wrap muted small">
          {tags?.map((tag) => (
            <span key={tag} class="tag">
              <span class="truncate">{tag}</span>
            </span>
          ))}
          {cost && <span class="grow">{cost}</span>}
        </div>
      )}
    </>
  );
}

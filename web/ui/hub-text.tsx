import type { VNode } from 'preact';

/** A message of the hub's, which words them for a terminal too: in lower case, with commands between backticks. */
export function HubText({ text }: { text: string }): VNode {
  // A leading field name or address keeps its case.
  const parts = text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).split(/`([^`]+)`/);
  return <>{parts.map((part, at) => (at % 2 ? <code key={part}>{part}</code> : part))}</>;
}

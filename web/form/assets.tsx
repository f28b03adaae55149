import { createContext, type VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { withAssets } from '../../src/contract/form-assets.ts';
import { hubUrl } from '../data/api.ts';
import { Markdown } from '../markdown/markdown.tsx';

/** The form's signed URLs, by asset name. */
export const Assets = createContext<Record<string, string>>({});

/** The hub may know itself by another address than this browser uses, and a signature holds under any. */
export function ownFileUrl(signedUrl: string): string {
  return hubUrl(signedUrl.slice(signedUrl.lastIndexOf('api/files/')));
}

export function Prose({ text, inline }: { text: string; inline?: boolean }): VNode {
  return <Markdown text={withAssets(text, useContext(Assets))} inline={inline} />;
}

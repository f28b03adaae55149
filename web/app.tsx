import type { VNode } from 'preact';
import { Flashes } from './ui/flash.tsx';
import { Loading } from './ui/notice.tsx';
import { Page } from './ui/page.tsx';

export function App(): VNode {
  return (
    <>
      <Page title="Inbox">
        <Loading />
      </Page>
      <Flashes />
    </>
  );
}

import type { VNode } from 'preact';
import { useEffect, useId, useMemo, useRef, useState } from 'preact/hooks';
import { ApiError } from '../../src/contract/errors.ts';
import { type FormField, isInput } from '../../src/contract/form.ts';
import { online } from '../data/connection.ts';
import { answerEvent } from '../data/decisions.ts';
import { Button } from '../ui/button.tsx';
import { flash } from '../ui/flash.tsx';
import { Notice } from '../ui/notice.tsx';
import { ActionBar } from '../ui/page.tsx';
import { useSubmit } from '../ui/use-submit.ts';
import { DisplayBlock } from './display-block.tsx';
import type { Draft, Slot } from './draft.ts';
import { entryProblem, valueOfEntry } from './entry.ts';
import { focusQuestion, Question } from './question.tsx';
import { finishUploads } from './uploads.ts';

/** A long form is drawn in batches, so that its first screen takes a tap at once. */
const firstFields = 7;
const batchFields = 24;

export function valuesOf(slots: Slot[]): Record<string, unknown> {
  return Object.fromEntries(slots.map(({ field, entry }) => [field.key, valueOfEntry(field, entry.peek()) ?? null]));
}

function showProblems(slots: Slot[], problemOf: (slot: Slot) => string | undefined): boolean {
  for (const slot of slots) slot.problem.value = problemOf(slot);
  return slots.some(({ problem }) => problem.peek());
}

function uploadProblem({ entry }: Slot): string | undefined {
  return entry.peek().files?.some(({ uploaded }) => !uploaded) ? 'has a file that did not upload' : undefined;
}

function Progress({ slots }: { slots: Slot[] }): VNode {
  const wrong = slots.filter(({ problem }) => problem.value).length;
  const left = slots.filter(({ field, entry }) => field.required && entryProblem(field, entry.value)).length;
  const words = [
    !online.value && 'Offline. Your answers are kept here.',
    wrong && `${wrong} ${wrong === 1 ? 'answer needs' : 'answers need'} a look`,
    left && `${left} required ${left === 1 ? 'answer' : 'answers'} to go`,
  ].find(Boolean);
  return (
    <span class="form-progress muted small" role="status">
      {words}
    </span>
  );
}

export function OpenForm({ formId, fields, draft }: { formId: string; fields: FormField[]; draft: Draft }): VNode {
  const id = useId();
  const form = useRef<HTMLFormElement>(null);
  const [drawn, setDrawn] = useState(firstFields);
  const { busy, problem: failure, submit } = useSubmit(() => send().catch(explain));
  const [refusals, setRefusals] = useState(0);
  const slots = useMemo(() => [...draft.slots.values()], [draft]);
  // Preact skips an element that it has seen before, so a new batch does not redraw the earlier ones.
  const rows = useMemo(
    () =>
      fields.map((field, at) =>
        isInput(field) ? (
          <Question key={at} id={`${id}-${at}`} slot={draft.slots.get(field.key) as Slot} draft={draft} />
        ) : (
          <DisplayBlock key={at} block={field} />
        ),
      ),
    [fields, draft, id],
  );

  useEffect(() => {
    if (drawn < fields.length) setDrawn(drawn + batchFields);
  }, [drawn, fields]);

  useEffect(() => {
    if (refusals) focusQuestion(form.current?.querySelector('[data-invalid]'));
  }, [refusals]);

  function refuse(): void {
    setDrawn(fields.length);
    setRefusals((count) => count + 1);
  }

  async function send(): Promise<void> {
    const isWrong = (): boolean => showProblems(slots, ({ field, entry }) => entryProblem(field, entry.peek()));
    if (isWrong()) return refuse();
    await finishUploads(slots);
    // The fields stay live while files upload.
    if (isWrong() || showProblems(slots, uploadProblem)) return refuse();
    await answerEvent(formId, { values: valuesOf(slots) });
  }

  function explain(error: Error): void {
    const path = error instanceof ApiError ? error.details.path : undefined;
    const reason = error.message.replace(`${path}: `, '');
    if (error instanceof ApiError && error.code === 'closed')
      flash('This form had closed, so your answers were not sent.');
    else if (showProblems(slots, ({ field }) => (path === `values.${field.key}` ? reason : undefined))) refuse();
    else throw error;
  }

  /** An answer cannot be taken back, so Enter moves on to the next question, and only from the last to Submit. */
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.isComposing) return;
    if (event.metaKey || event.ctrlKey) {
      submit(event);
    } else if (event.target instanceof HTMLInputElement && event.target.type !== 'file') {
      event.preventDefault();
      const questions = [...(form.current?.querySelectorAll('.form-question') ?? [])];
      const next = questions[questions.findIndex((question) => question.contains(event.target as Node)) + 1];
      if (next) focusQuestion(next);
      else form.current?.querySelector<HTMLElement>('[type=submit]')?.focus();
    }
  }

  return (
    <form class="form" ref={form} noValidate onSubmit={submit} onKeyDown={onKeyDown}>
      {rows.slice(0, drawn)}
      <ActionBar>
        {failure && <Notice tone="danger">{failure} Your answers are kept here.</Notice>}
        <div class="form-submit">
          <Progress slots={slots} />
          <Button type="submit" variant="primary" busy={busy} needsHub>
            Submit
          </Button>
        </div>
      </ActionBar>
    </form>
  );
}

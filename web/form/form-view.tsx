import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import type { HubEvent } from '../../src/contract/event.ts';
import { type FormValues, isAnsweredFiles } from '../../src/contract/form.ts';
import { checkValues } from '../../src/contract/form-answers.ts';
import { type Draft, draftOf } from './draft.ts';
import { valueOfEntry } from './entry.ts';
import './form.css';
import './controls.css';
import { OpenForm, valuesOf } from './open-form.tsx';
import { Recap } from './recap.tsx';

function fingerprint(values: FormValues): string {
  return JSON.stringify(
    Object.values(values).map((value) => (isAnsweredFiles(value) ? value.map(({ id }) => id) : value)),
  );
}

/** The answer, and whatever was typed here and never sent, so that it can still be copied. */
function ClosedForm({ event, draft }: { event: HubEvent; draft: Draft }): VNode {
  const slots = [...draft.slots.values()];
  const fields = slots.map(({ field }) => field);
  const answer = event.answer?.values;
  const wasSent = answer && fingerprint(checkValues(fields, valuesOf(slots)).values) === fingerprint(answer);
  useEffect(() => {
    if (wasSent) draft.forget();
  }, [wasSent, draft]);

  const typed = slots.map(({ field, entry }) => [field.key, entry.value.files ?? valueOfEntry(field, entry.value)]);
  const hasUnsent = draft.isTouched() && !wasSent;
  return (
    <>
      {answer && <Recap title="Your answers" fields={fields} values={answer} />}
      {hasUnsent && <Recap title="Typed here, and not sent" fields={fields} values={Object.fromEntries(typed)} />}
      {!answer && !hasUnsent && <Recap title="What it asked" fields={fields} values={{}} />}
    </>
  );
}

/** A form's fields, or once it has closed, its recap. The page around it says what became of it. */
export function FormView({ event }: { event: HubEvent }): VNode {
  // A spec never changes. A later copy of the event, with newly signed URLs, must not restart a video.
  const fields = useMemo(() => event.fields ?? [], [event.id]);
  const draft = draftOf(event.id, fields);

  return (
    <div class="form" key={event.id}>
      {event.state === 'pending' ? (
        <OpenForm formId={event.id} fields={fields} draft={draft} />
      ) : (
        <ClosedForm event={event} draft={draft} />
      )}
    </div>
  );
}

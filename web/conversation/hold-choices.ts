const holdMs = 500;
let timer: ReturnType<typeof setTimeout> | undefined;

/** For a moment no choice takes a tap: it has only just moved under a finger that was aiming for something else. */
export function holdChoices(): void {
  document.body.toggleAttribute('data-choices-held', true);
  clearTimeout(timer);
  timer = setTimeout(() => document.body.removeAttribute('data-choices-held'), holdMs);
}

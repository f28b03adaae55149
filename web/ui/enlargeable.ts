/** Whether it was shrunk to fit, and a tap on it has no other meaning. */
export function isEnlargeable(target: unknown): target is HTMLImageElement {
  return (
    target instanceof HTMLImageElement &&
    target.naturalWidth > target.width &&
    !target.closest('a[href], label, dialog, nav, .form-file')
  );
}

/** Makes a picture a button, for keyboards and screen readers, for as long as it is enlargeable. */
export function offerEnlarging(image: HTMLImageElement | null): void {
  if (!image) return;
  const attributes = { tabindex: '0', role: 'button', 'aria-label': `Enlarge: ${image.alt || 'picture'}` };
  let offered = false;
  const update = (): void => {
    if (offered === isEnlargeable(image)) return;
    offered = !offered;
    for (const [name, value] of Object.entries(attributes)) {
      if (offered) image.setAttribute(name, value);
      else image.removeAttribute(name);
    }
  };
  // A picture with a size of its own does not change it as it loads.
  image.addEventListener('load', update);
  new ResizeObserver(update).observe(image);
}

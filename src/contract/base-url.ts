/** An address of the hub as links start with it: origin and path, without a closing slash. */
export function baseOf(url: string): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/\/+$/, '');
}

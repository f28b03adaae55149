/** The wanted name, or the first of "name 2", "name 3" … that none of these has. */
export function freeName(wanted: string, taken: { name: string }[], separator = ' '): string {
  const names = new Set(taken.map(({ name }) => name));
  let name = wanted;
  for (let number = 2; names.has(name); number++) name = `${wanted}${separator}${number}`;
  return name;
}

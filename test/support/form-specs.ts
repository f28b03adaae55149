/** One field of every type, as an agent would write them. */
export const everyField = [
  {
    type: 'markdown',
    label: 'Context',
    text: 'There are **two** candidates.\n\n| Stack | Build |\n|---|--:|\n| Vite | 2 s |\n| Next.js | 9 s |',
  },
  {
    key: 'name',
    label: 'Project name',
    type: 'text',
    required: true,
    placeholder: 'shop-front',
    help: 'Becomes the `package.json` name.',
  },
  { key: 'notes', label: 'Notes', type: 'textarea' },
  { key: 'budget', label: 'Budget', type: 'number' },
  { key: 'stack', label: 'Stack', type: 'select', required: true, options: ['Vite + React', 'Next.js', 'Astro'] },
  {
    key: 'features',
    label: 'Features',
    type: 'multiselect',
    other: true,
    options: [
      { value: 'auth', label: 'Auth', description: 'Passkeys and magic links' },
      { value: 'db', label: 'Database' },
    ],
  },
  { key: 'layout', label: 'Layout', type: 'radio', options: ['Sidebar', { value: 'tabs', label: '**Tabs** on top' }] },
  { key: 'deploy', label: 'Deploy after scaffold', type: 'checkbox', help: 'To the staging host.' },
  { key: 'polish', label: 'Polish level', type: 'slider', min: 1, max: 5, default: 3 },
  { key: 'logo', label: 'Logo', type: 'file', accept: 'image/*' },
  { key: 'deadline', label: 'Deadline', type: 'date' },
];

export const chartBlock = {
  type: 'html',
  label: 'Builds a day',
  sandbox: true,
  height: 260,
  html: `<canvas id=c></canvas><script src="https://cdn.jsdelivr.net/npm/chart.js"></script>
    <script>new Chart(c, {type: "bar", data: {labels: ["Mon", "Tue"], datasets: [{data: [3, 5], backgroundColor: "hsl(24 95% 53%)"}]}})</script>`,
};

export const picture =
  '<svg xmlns="http://www.w3.org/2000/svg" width="120" height="60"><rect width="120" height="60" rx="8" fill="teal"/></svg>';

/** The most fields that a form may have, of every type in turn. */
export const longestForm = Array.from({ length: 200 }, (_, at) => {
  const field = everyField[1 + (at % (everyField.length - 1))];
  return { ...field, key: `field${at}`, label: `${field.label} ${at}`, required: false };
});

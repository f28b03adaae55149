import './ui/tokens.css';
import './ui/base.css';
import './ui/controls.css';
import './ui/page.css';
import { render } from 'preact';
import { App } from './app.tsx';
import { tick } from './data/clock.ts';
import { watchRoute } from './ui/route.ts';
import { watchViewport } from './ui/viewport.ts';

watchRoute();
watchViewport();
setInterval(tick, 1000);
render(<App />, document.getElementById('app') as HTMLElement);

import { render, type JSX } from 'preact';
import { useErrorBoundary } from 'preact/hooks';
import type { MenuCommand } from '../main/bridge/replies.js';
import { desktop, pathsOf } from './bridge.js';
import { Diffraction } from './diffraction/workspace.js';
import { Features } from './features/workspace.js';
import { messageOf } from './format.js';
import { History } from './history/workspace.js';
import { connectEdits } from './lab/edits.js';
import { Lab } from './lab/workspace.js';
import { Home } from './shell/home.js';
import { chooseAndOpen, openPaths } from './shell/open.js';
import { QueueBar } from './shell/queue-bar.js';
import { Slime } from './slime/workspace.js';
import { attempt, connect, isDark, say, theme, workspace, type Workspace } from './state.js';
import { Tomography } from './tomography/workspace.js';
import { FilePicker } from './widgets/file-picker.js';
import './styles/theme.css';
import './styles/controls.css';
import './styles/layout.css';
import './styles/views.css';

const WORKSPACES: Record<Workspace, { title: string; View: () => JSX.Element }> = {
  home: { title: 'Start', View: Home },
  tomography: { title: 'Tomography', View: Tomography },
  diffraction: { title: 'Diffraction', View: Diffraction },
  features: { title: 'Alignment', View: Features },
  slime: { title: 'Slime chunks', View: Slime },
  lab: { title: 'Kernel lab', View: Lab },
  history: { title: 'History', View: History },
};
const NAMES = Object.keys(WORKSPACES) as Workspace[];

function obey(command: MenuCommand, ...paths: string[]): void {
  if (command === 'open') attempt(() => (paths.length > 0 ? openPaths(paths) : chooseAndOpen()));
  else if (command === 'openFolder') attempt(() => chooseAndOpen('folder'));
  else if (command === 'theme') theme.value = isDark.value ? 'light' : 'dark';
  else workspace.value = command;
}

/** Electron has its menus' shortcuts. A browser keeps Ctrl with a digit for its tabs. */
function onKey(event: KeyboardEvent): void {
  const digit = /^Digit(\d)$/.exec(event.code);
  const opens = (event.ctrlKey || event.metaKey) && event.key === 'o';
  const command = opens ? 'open' : event.altKey && digit ? NAMES[Number(digit[1]) - 1] : undefined;
  if (!command) return;
  event.preventDefault();
  obey(command);
}

function onDrop(event: DragEvent): void {
  event.preventDefault();
  const files = [...(event.dataTransfer?.files ?? [])];
  if (files.length === 0) return;
  attempt(async () => {
    if (!desktop) say("Copying to beambench's machine… Open… takes files that are there already.");
    await openPaths(await pathsOf(files));
  });
}

/** A view that fails takes only itself down. */
function Guarded({ View }: { View: () => JSX.Element }): JSX.Element {
  const [error] = useErrorBoundary() as [unknown, unknown];
  return error ? (
    <main>
      <p class="placeholder error">This view has failed: {messageOf(error)}</p>
    </main>
  ) : (
    <View />
  );
}

function App(): JSX.Element {
  const current = NAMES.includes(workspace.value) ? workspace.value : 'home';
  return (
    <>
      <nav>
        <span class="brand">beambench</span>
        {NAMES.map((name) => (
          <button key={name} aria-current={name === current} onClick={() => obey(name)}>
            {WORKSPACES[name].title}
          </button>
        ))}
        <button class="end" onClick={() => obey('theme')}>
          {isDark.value ? 'Light' : 'Dark'}
        </button>
      </nav>
      <div class="workspace">
        <Guarded key={current} View={WORKSPACES[current].View} />
      </div>
      <QueueBar />
      <FilePicker />
    </>
  );
}

addEventListener('dragover', (event) => event.preventDefault());
addEventListener('drop', onDrop);
if (desktop) desktop.onMenu(obey);
else addEventListener('keydown', onKey);
Promise.all([connect(), connectEdits()]).then(
  () => render(<App />, document.body),
  (error: unknown) => render(<p class="placeholder error">{messageOf(error)}</p>, document.body),
);

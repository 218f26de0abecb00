import { render, type JSX } from 'preact';
import { useErrorBoundary } from 'preact/hooks';
import type { MenuCommand } from '../main/bridge/replies.js';
import { messageOf } from '../main/common/errors.js';
import { desktop, pathsOf } from './bridge.js';
import { chooseAndOpen, openPaths } from './shell/open.js';
import { OpenAs } from './shell/open-as.js';
import { QueueBar } from './shell/queue-bar.js';
import { shown, workspaces } from './shell/workspaces.js';
import { attempt, connect, dropMessage, isDark, say, theme, workspace } from './state.js';
import { FilePicker } from './widgets/file-picker.js';
import { diffraction } from './workspaces/diffraction/index.js';
import { features } from './workspaces/features/index.js';
import { history } from './workspaces/history/index.js';
import { home } from './workspaces/home/index.js';
import { inspect } from './workspaces/inspect/index.js';
import { lab } from './workspaces/lab/index.js';
import { slime } from './workspaces/slime/index.js';
import { tomography } from './workspaces/tomography/index.js';
import './styles/theme.css';
import './styles/controls.css';
import './styles/layout.css';
import './styles/documents.css';
import './styles/views.css';

/** In the order of their tabs and shortcuts. */
const WORKSPACES = [home, tomography, diffraction, features, slime, lab, history, inspect];

function obey(command: MenuCommand, ...paths: string[]): void {
  if (command === 'open') attempt(() => (paths.length > 0 ? openPaths(paths) : chooseAndOpen()));
  else if (command === 'openFolder') attempt(() => chooseAndOpen('folder'));
  else if (command === 'theme') theme.value = isDark.value ? 'light' : 'dark';
  else {
    dropMessage();
    workspace.value = command;
  }
}

/** Electron has its menus' shortcuts. A browser keeps Ctrl with a digit for its tabs. */
function onKey(event: KeyboardEvent): void {
  const digit = /^Digit(\d)$/.exec(event.code);
  const opens = (event.ctrlKey || event.metaKey) && event.key === 'o';
  const place = event.altKey && digit ? Number(digit[1]) - 1 : -1;
  const command = opens ? 'open' : WORKSPACES.find((_, index) => index === place)?.name;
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
  const current = shown.value;
  return (
    <>
      <nav>
        <span class="brand">beambench</span>
        {WORKSPACES.map(({ name, title }) => (
          <button key={name} aria-current={name === current.name} onClick={() => obey(name)}>
            {title}
          </button>
        ))}
        <button class="end" onClick={() => obey('theme')}>
          {isDark.value ? 'Light' : 'Dark'}
        </button>
      </nav>
      <div class="workspace">
        <Guarded key={current.name} View={current.View} />
      </div>
      <QueueBar />
      <FilePicker />
      <OpenAs />
    </>
  );
}

workspaces.value = WORKSPACES;
const titles = WORKSPACES.map(({ name, title }) => ({ name, title }));
addEventListener('dragover', (event) => event.preventDefault());
addEventListener('drop', onDrop);
if (desktop) desktop.onMenu(obey, titles);
else addEventListener('keydown', onKey);
Promise.all([connect(), ...WORKSPACES.flatMap((each) => each.connect?.() ?? [])]).then(
  () => render(<App />, document.body),
  (error: unknown) => render(<p class="placeholder error">{messageOf(error)}</p>, document.body),
);

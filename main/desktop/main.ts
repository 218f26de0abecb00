// Electron's main process: one window, in front of a workbench.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  app,
  BrowserWindow,
  dialog,
  ipcMain,
  screen,
  type IpcMainInvokeEvent,
  type Rectangle,
} from 'electron';
import * as z from 'zod';
import type { WorkspaceTitle } from '../bridge/replies.js';
import { counted } from '../common/text.js';
import { workbenchFolder } from '../system/home.js';
import { builtScript, IS_PACKAGED, packagedProgram } from '../system/installation.js';
import { recallState, rememberState } from '../workbench/remembered.js';
import { Workbench } from '../workbench/workbench.js';
import { FilesToOpen } from './files-to-open.js';
import { setMenu } from './menu.js';

const FIRST_SIZE = { width: 1440, height: 900 };

const bounds = z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() });
const workspaceTitles = z.array(z.strictObject({ name: z.string(), title: z.string() }));
const pickOptions = z.strictObject({
  title: z.string(),
  mode: z.enum(['file', 'files', 'folder', 'save']),
  start: z.string().optional(),
});

/** Where the window was, if that is still on a screen. */
function rememberedBounds(): Partial<Rectangle> {
  const { data } = bounds.safeParse(recallState('window'));
  if (!data) return FIRST_SIZE;
  const area = screen.getDisplayMatching(data).workArea;
  const isVisible =
    data.x < area.x + area.width && data.x + data.width > area.x && data.y < area.y + area.height;
  return isVisible ? data : FIRST_SIZE;
}

async function pick(window: BrowserWindow, given: unknown): Promise<string[]> {
  const { title, mode, start: defaultPath } = pickOptions.parse(given);
  if (mode === 'save') {
    const { filePath } = await dialog.showSaveDialog(window, {
      title,
      defaultPath,
      properties: ['showOverwriteConfirmation'],
    });
    return filePath ? [filePath] : [];
  }
  const properties = {
    file: ['openFile'],
    files: ['openFile', 'multiSelections'],
    folder: ['openDirectory'],
  } as const;
  return (
    await dialog.showOpenDialog(window, { title, defaultPath, properties: [...properties[mode]] })
  ).filePaths;
}

function mayQuit(window: BrowserWindow, jobs: number): boolean {
  if (jobs === 0) return true;
  const choice = dialog.showMessageBoxSync(window, {
    type: 'question',
    message: `Quit with ${counted(jobs, 'job')} unfinished?`,
    detail:
      'The running job stops, and a long one can be resumed. Waiting jobs go on at the next start.',
    buttons: ['Keep Working', 'Stop and Quit'],
    defaultId: 0,
    cancelId: 0,
  });
  return choice === 1;
}

function openWindow(workbench: Workbench, files: FilesToOpen): void {
  const window = new BrowserWindow({
    ...rememberedBounds(),
    minWidth: 960,
    minHeight: 600,
    title: 'beambench',
    webPreferences: {
      preload: fileURLToPath(new URL('preload.cjs', import.meta.url)),
      contextIsolation: true,
      sandbox: true,
      nodeIntegration: false,
    },
  });
  const { webContents } = window;
  webContents.on('will-navigate', (event) => event.preventDefault());
  webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  webContents.session.setPermissionRequestHandler((_, permission, decide) =>
    decide(permission === 'clipboard-sanitized-write'),
  );

  const handle = (channel: string, answer: (...args: unknown[]) => Promise<unknown>): void =>
    ipcMain.handle(channel, (event: IpcMainInvokeEvent, ...args: unknown[]) => {
      if (event.senderFrame !== webContents.mainFrame)
        throw new Error('Only the workbench may ask.');
      return answer(...args);
    });
  handle('call', (method, request) => {
    // The page asks for the jobs once it has restored its state, which would hide a file.
    if (method === 'jobs') files.sendTo(window);
    return workbench.answer(method, request);
  });
  handle('pick', (options) => pick(window, options));

  let { recent } = recallState('state');
  let workspaces: WorkspaceTitle[] = [];
  setMenu(window, recent);
  handle('workspaces', (given) => {
    workspaces = workspaceTitles.parse(given);
    return Promise.resolve(setMenu(window, recent, workspaces));
  });
  workbench.on('state', (state) => {
    if (JSON.stringify(state.recent) === JSON.stringify(recent)) return;
    ({ recent } = state);
    setMenu(window, recent, workspaces);
  });
  window.on('close', (event) => {
    if (mayQuit(window, workbench.board.activeJobs))
      rememberState('window', window.getNormalBounds());
    else event.preventDefault();
  });
  void window.loadFile(builtScript('window/index.html'));
}

app.setPath('userData', join(workbenchFolder(), 'chromium'));
// On a workstation without a GPU, the 3-D views are drawn in software.
app.commandLine.appendSwitch('enable-unsafe-swiftshader');

const node = IS_PACKAGED ? packagedProgram('node') : (process.env.BEAMBENCH_NODE ?? 'node');
const workbench = new Workbench(node);
const files = new FilesToOpen();
app.on('will-quit', (event) => {
  event.preventDefault();
  // Not `quit`, which is ignored if the workbench closes before this event has returned.
  void workbench.close().finally(() => app.exit());
});
app.on('window-all-closed', () => app.quit());
void app.whenReady().then(() => openWindow(workbench, files));

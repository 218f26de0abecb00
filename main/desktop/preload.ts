// Runs in the sandbox before the page, and gives it these four functions and nothing else.
import * as electron from 'electron';
import type { Desktop } from '../bridge/replies.js';

const { contextBridge, ipcRenderer } = electron;
/** Electron 29 replaced a file's `path` by this. */
const { webUtils } = electron as Partial<typeof electron>;

const desktop: Desktop = {
  call: (method, request) => ipcRenderer.invoke('call', method, request) as Promise<Uint8Array>,
  pick: (options) => ipcRenderer.invoke('pick', options) as Promise<string[]>,
  pathOf: (file) => webUtils?.getPathForFile(file) ?? (file as File & { path: string }).path,
  onMenu(listener, workspaces) {
    if (workspaces) void ipcRenderer.invoke('workspaces', workspaces);
    ipcRenderer.on('menu', (_, ...words: Parameters<typeof listener>) => listener(...words));
  },
};

contextBridge.exposeInMainWorld('desktop', desktop);

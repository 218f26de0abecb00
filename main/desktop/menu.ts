import { dialog, Menu, shell, type BrowserWindow, type MenuItemConstructorOptions } from 'electron';
import type { MenuCommand, WorkspaceTitle } from '../bridge/replies.js';
import { builtScript, IS_PACKAGED, packagedResource, VERSION } from '../system/installation.js';
import { installCommand } from './install-command.js';

/** `Kernel lab` is `Kernel Lab`, as menus are written. */
function menuCase(title: string): string {
  return title.replace(/ \p{Ll}/gu, (start) => start.toUpperCase());
}

/** What only an installer brings. */
function packagedItems(window: BrowserWindow): MenuItemConstructorOptions[] {
  const notices = packagedResource('THIRD-PARTY-NOTICES.txt');
  const command = { label: 'Install the Command…', click: () => void installCommand(window) };
  return [
    ...(process.platform === 'darwin' ? [command] : []),
    { label: 'Third-Party Notices', click: () => void shell.openPath(notices) },
  ];
}

/** `recent` comes from the page, and so may be anything. */
export function setMenu(
  window: BrowserWindow,
  recent: unknown,
  workspaces: readonly WorkspaceTitle[] = [],
): void {
  const item = (
    label: string,
    command: MenuCommand,
    accelerator?: string,
    ...paths: string[]
  ): MenuItemConstructorOptions => ({
    label,
    accelerator,
    click: () => window.webContents.send('menu', command, ...paths),
  });
  const paths = Array.isArray(recent) ? recent.filter((path) => typeof path === 'string') : [];
  const about = (): void =>
    void dialog.showMessageBox(window, {
      message: `beambench ${VERSION}`,
      detail: 'GPU analysis for beamline data',
    });
  const separator = { type: 'separator' } as const;
  const template: MenuItemConstructorOptions[] = [
    ...(process.platform === 'darwin' ? [{ role: 'appMenu' } as const] : []),
    {
      label: '&File',
      submenu: [
        item('Open…', 'open', 'CmdOrCtrl+O'),
        item('Open Folder…', 'openFolder', 'CmdOrCtrl+Shift+O'),
        {
          label: 'Open Recent',
          enabled: paths.length > 0,
          submenu: paths.map((path) => item(path.replaceAll('&', '&&'), 'open', undefined, path)),
        },
        separator,
        { role: 'quit' },
      ],
    },
    { role: 'editMenu' },
    {
      label: '&View',
      submenu: [
        ...workspaces.map(({ name, title }, place) =>
          item(menuCase(title), name, `CmdOrCtrl+${place + 1}`),
        ),
        separator,
        item('Light or Dark', 'theme'),
        ...(['reload', 'zoomIn', 'zoomOut', 'resetZoom', 'togglefullscreen'] as const).map(
          (role) => ({ role }),
        ),
      ],
    },
    {
      label: '&Help',
      submenu: [
        { label: 'Manual', click: () => void shell.openPath(builtScript('../docs')) },
        ...(IS_PACKAGED ? packagedItems(window) : []),
        { label: 'About beambench', click: about },
      ],
    },
  ];
  Menu.setApplicationMenu(Menu.buildFromTemplate(template));
}

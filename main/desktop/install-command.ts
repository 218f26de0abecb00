// A disk image cannot change the PATH, so on macOS the application offers to.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { app, dialog, type BrowserWindow } from 'electron';
import { shellWord } from '../common/text.js';
import { packagedResource } from '../system/installation.js';

const LINK = '/usr/local/bin/beambench';
const AS_ADMINISTRATOR = [
  'on run argv',
  'do shell script (item 1 of argv) with administrator privileges',
  'end run',
];

async function link(): Promise<string> {
  if (!app.isInApplicationsFolder()) return 'Move beambench to the Applications folder first.';
  const target = shellWord(packagedResource('bin/beambench'));
  const command = `mkdir -p /usr/local/bin && ln -sf ${target} ${LINK}`;
  try {
    const script = AS_ADMINISTRATOR.flatMap((line) => ['-e', line]);
    await promisify(execFile)('/usr/bin/osascript', [...script, command]);
    return `The command is now ${LINK}.`;
  } catch {
    return `The command was not installed. An administrator can run: ${command}`;
  }
}

export async function installCommand(window: BrowserWindow): Promise<void> {
  await dialog.showMessageBox(window, { message: await link() });
}

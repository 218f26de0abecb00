// Opens the workbench: in Electron's window, or in a browser.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { access } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { Command } from 'commander';
import { InputError } from '../common/errors.js';
import { formatLocation, parseLocation } from '../common/location.js';
import { electronAtHand, electronPackage, hasDisplay } from '../system/electron.js';
import { naming } from '../system/file-errors.js';
import { builtScript, IS_PACKAGED } from '../system/installation.js';
import { absolutePath } from '../system/paths.js';
import { OUTLIVES_TERMINAL } from './hangup.js';
import type { Shell } from './shell.js';

const DOWNLOAD_LIMIT_MS = 300_000;
/** A window that fails sooner than this has never opened. */
const STARTING_MS = 10_000;

async function serveUntilInterrupted(
  shell: Shell,
  port: number,
  show: (url: string) => void,
): Promise<void> {
  const { Workbench } = await import('../workbench/workbench.js');
  const { serve } = await import('../serve/server.js');
  const workbench = new Workbench();
  try {
    const server = await serve(workbench, port);
    show(server.url);
    const { port: chosen } = new URL(server.url);
    shell.view.say(
      `Open that address in a browser. From another machine, first: ssh -L ${chosen}:127.0.0.1:${chosen} HOST`,
    );
    await shell.interrupted;
    server.close();
  } finally {
    await workbench.close();
  }
}

/** Electron's own script requires an ES module, which Node does unasked only from 20.19 and 22.12 on. */
function installerFlags(): string[] {
  const flag = '--experimental-require-module';
  return process.allowedNodeEnvironmentFlags.has(flag) ? [flag] : [];
}

/** Gives why it failed, if it did. */
async function downloadElectron(shell: Shell, folder: string): Promise<string | undefined> {
  shell.view.say('Starting Electron. Its runtime is downloaded the first time.');
  const words = [...installerFlags(), join(folder, 'install.js')];
  try {
    await promisify(execFile)(process.execPath, words, { timeout: DOWNLOAD_LIMIT_MS });
    return undefined;
  } catch (error) {
    const { stderr = '' } = error as { stderr?: string };
    return /^\w*Error\b.*/m.exec(stderr)?.[0] ?? 'no answer in time';
  }
}

/** Gives why there is no window, or undefined once it has been closed. */
async function runWindow(shell: Shell, files: readonly string[]): Promise<string | undefined> {
  if (!hasDisplay()) return 'There is no display';
  const folder = electronAtHand() ? undefined : electronPackage();
  const failure = folder && (await downloadElectron(shell, folder));
  if (failure)
    return `Electron's runtime is not installed and could not be downloaded (${failure})`;
  const electron = electronAtHand();
  if (!electron) return 'Electron is not installed';
  if (!existsSync(electron))
    return IS_PACKAGED
      ? 'This package has no window'
      : "Electron's runtime is not installed and could not be downloaded";

  const script = IS_PACKAGED ? [] : [builtScript('desktop/main.cjs')];
  // Chromium refuses to start as root with its sandbox.
  const flags = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  const env = { ...process.env, BEAMBENCH_NODE: process.execPath, ELECTRON_RUN_AS_NODE: undefined };
  const began = performance.now();
  // In the terminal's own session, Electron would quit at the hangup.
  const detached = OUTLIVES_TERMINAL && process.platform !== 'win32';
  const child = spawn(electron, [...script, ...flags, ...files], {
    env,
    stdio: 'inherit',
    detached,
  });
  void shell.interrupted.then(() => child.kill());
  const [status] = (await once(child, 'close').catch(() => [1])) as [number | null];
  if (status === 0 || shell.isInterrupted) return undefined;
  if (performance.now() - began < STARTING_MS) return 'Electron could not start';
  throw new Error('The window has crashed.');
}

export async function openWorkbench(shell: Shell): Promise<void> {
  const obstacle = await runWindow(shell, []);
  if (obstacle === undefined) return;
  shell.view.say(
    `${obstacle}, so the workbench is served to a browser instead. \`beambench --help\` lists the commands.`,
  );
  await serveUntilInterrupted(shell, 0, (url) => process.stdout.write(`${url}\n`));
}

/** A file manager may give a file as a URL. */
async function existingPath(given: string): Promise<string> {
  const { file, dataset } = parseLocation(
    given.startsWith('file:///') ? fileURLToPath(given) : given,
  );
  await naming('read', file, access(file));
  return formatLocation({ file: absolutePath(file), dataset });
}

/** What a desktop's icon starts. Nobody would see a server's address there, so there is none. */
function addOpenCommand(program: Command, shell: Shell): void {
  program
    .command('open')
    .description("open files in the workbench's window")
    .argument('[FILE...]', 'a scan, a volume, frames with their .poni file, profiles or a shader')
    .action(async (given: string[]) => {
      const obstacle = await runWindow(shell, await Promise.all(given.map(existingPath)));
      if (obstacle === undefined) return;
      throw new Error(
        `${obstacle}. \`beambench serve\` gives the workbench to a browser, and \`beambench doctor\` says what the window lacks.`,
      );
    });
}

/** Adds `open` as well. */
export function addServeCommand(program: Command, shell: Shell): void {
  addOpenCommand(program, shell);
  program
    .command('serve')
    .description('give the workbench to a browser, on this machine or through SSH')
    .option('--port <N>', 'on 127.0.0.1; by default any that is free')
    .action(async ({ port = '0' }: { port?: string }, command: Command) => {
      if (!/^\d+$/.test(port) || Number(port) > 65535)
        throw new InputError(`--port must be a whole number from 0 to 65535, not "${port}".`);
      await serveUntilInterrupted(shell, Number(port), (url) => shell.print(command, { url }, url));
    });
}

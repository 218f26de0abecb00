// The native and WebAssembly modules, and the history that rests on one of them.
import { accessSync, constants, existsSync } from 'node:fs';
import { release } from 'node:os';
import { counted } from '../../../common/text.js';
import { fileError } from '../../../system/file-errors.js';
import { historyFile } from '../../../system/home.js';
import { IS_PACKAGED } from '../../../system/installation.js';
import { causeOf, runProbe } from './run-probe.js';
import type { Check, Finding } from './schema.js';

const OLD_SYSTEM = /version `(GLIBC|GLIBCXX|CXXABI)_[\d.]+' not found/;
const REINSTALL = 'Install beambench again.';
/** Darwin's versions of macOS 15, which Dawn needs, and of macOS 26, which it is built for. */
const DARWIN = { least: 24, declared: 25 };
const NEWER_MACOS = 'Update to macOS 15 or later.';

/** Only macOS has a version that matters. */
export function checkSystem(platform: string = process.platform, kernel = release()): Check[] {
  if (platform !== 'darwin') return [];
  const [name, version] = ['macOS', parseInt(kernel, 10)];
  if (version >= DARWIN.declared) return [{ name, status: 'ok', finding: '26 or later' }];
  return version < DARWIN.least
    ? [
        {
          name,
          status: 'failed',
          finding: 'older than 15, so Dawn cannot load',
          remedy: NEWER_MACOS,
        },
      ]
    : [
        {
          name,
          status: 'warning',
          finding: '15, which is the least that Dawn needs; it is built for 26',
        },
      ];
}

export function dawnRemedy(error: string, platform: string = process.platform): string {
  if (OLD_SYSTEM.test(error))
    return 'This system is too old. Dawn needs glibc 2.34 and the libstdc++ of GCC 12, as in Debian 12 or Ubuntu 22.04.';
  if (platform === 'darwin' && /Symbol not found|built for macOS/.test(error)) return NEWER_MACOS;
  if (platform !== 'win32' || IS_PACKAGED) return REINSTALL;
  return "Install Microsoft's latest Visual C++ Redistributable (x64), which Dawn needs.";
}

function broken(answer: { error: string }, loss: string, remedy: string): Finding {
  return { status: 'failed', finding: `${loss}: ${causeOf(answer)}`, remedy };
}

export async function checkDawn(signal: AbortSignal): Promise<Finding> {
  const answer = await runProbe(signal, 'dawn');
  if ('value' in answer) return { status: 'ok', finding: 'it loads' };
  return broken(answer, 'it does not load, so no job can run', dawnRemedy(answer.error));
}

export async function checkSqlite(signal: AbortSignal): Promise<Finding> {
  const answer = await runProbe(signal, 'sqlite');
  if ('value' in answer) return { status: 'ok', finding: `version ${answer.value}` };
  const rebuild =
    'Where beambench is installed, run `npm_config_build_from_source=true npm rebuild sqlite3`. ' +
    'That needs python3, make and a C++ compiler, and an npm that allows its install script.';
  return broken(
    answer,
    'it does not load, so no run is recorded',
    IS_PACKAGED ? REINSTALL : rebuild,
  );
}

export async function checkHdf5(signal: AbortSignal, scratch: string): Promise<Finding> {
  const answer = await runProbe(signal, 'hdf5', scratch);
  if ('error' in answer) return broken(answer, 'HDF5 files cannot be read', REINSTALL);
  return { status: 'ok', finding: `bitshuffle works; ${counted(answer.value, 'filter')} in all` };
}

export async function checkHistory(signal: AbortSignal): Promise<Finding> {
  const remedy = 'Mend that, move the file aside, or name another folder in BEAMBENCH_HOME.';
  const file = historyFile();
  try {
    if (existsSync(file)) accessSync(file, constants.R_OK | constants.W_OK);
  } catch (error) {
    return { status: 'failed', finding: fileError('write', file, error).message, remedy };
  }
  const answer = await runProbe(signal, 'history');
  if ('error' in answer) return { status: 'failed', finding: causeOf(answer), remedy };
  const { runs, notices } = answer.value;
  return notices.length > 0
    ? { status: 'warning', finding: notices.join(' ') }
    : { status: 'ok', finding: counted(runs, 'run') };
}

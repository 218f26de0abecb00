import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import { InputError } from '../../gpu/core/errors.js';
import { sumOf } from '../../gpu/core/numbers.js';
import { byteSize, bytesOnDisk } from '../formats/free-space.js';
import { abandonedParts, releaseDeadOutputs, removeTemporaries } from '../formats/leftovers.js';
import { unusedEntries } from '../formats/sinogram-cache.js';
import { sinogramCacheFolder } from '../home.js';
import { counted, table } from '../text.js';
import type { Shell } from './shell.js';

const SEARCHED_RUNS = 1000;

/** Where runs that did not end well were writing. */
async function foldersInHistory({ history }: Shell): Promise<string[]> {
  const runs = await history.list(SEARCHED_RUNS).catch(() => []);
  const outputs = runs
    .filter(({ status }) => status !== 'done')
    .map(({ parameters }) => parameters.out);
  return outputs.filter((out) => typeof out === 'string').map((out) => dirname(out));
}

export function addCleanCommand(program: Command, shell: Shell): void {
  program
    .command('clean')
    .description('delete the parts of jobs that were cut off, and the cache of decoded scans')
    .argument(
      '[FOLDER...]',
      'only the parts in these; by default wherever the history knows of any',
    )
    .option('--dry-run', 'only list them')
    .action(async (given: string[], { dryRun }: { dryRun?: boolean }, command: Command) => {
      const absent = given.find(
        (path) => !statSync(path, { throwIfNoEntry: false })?.isDirectory(),
      );
      if (absent !== undefined) throw new InputError(`${absent} is not a folder.`);
      const everywhere = given.length === 0;
      const folders = new Set(
        (everywhere ? await foldersInHistory(shell) : given).map((path) => resolve(path)),
      );
      if (!dryRun) folders.forEach(releaseDeadOutputs);
      const paths = [
        ...[...folders].flatMap((folder) => abandonedParts(folder, 0)),
        ...(everywhere ? await unusedEntries(sinogramCacheFolder(), 0) : []),
      ];
      const found = await Promise.all(
        paths.map(async (path) => ({ path, bytes: await bytesOnDisk(path) })),
      );
      if (!dryRun) removeTemporaries(paths);
      const items = found.filter(({ path }) => dryRun || !existsSync(path));
      const bytes = sumOf(items.map((item) => item.bytes));
      const rows = items.map((item) => [byteSize(item.bytes), item.path]);
      const total = `${dryRun ? 'Would delete' : 'Deleted'} ${counted(items.length, 'item')}, ${byteSize(bytes)}.`;
      shell.print(
        command,
        { items, bytes, deleted: !dryRun },
        rows.length > 0 ? `${table(rows)}\n${total}` : total,
      );
      const stuck = found.find((item) => !items.includes(item));
      if (stuck) throw new Error(`Cannot delete ${stuck.path}. It may be another user's.`);
    });
}

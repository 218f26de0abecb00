import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { InputError } from '../../gpu/core/errors.js';
import { sumOf } from '../../gpu/core/numbers.js';
import { byteSize, bytesOnDisk } from '../formats/free-space.js';
import { ENDINGS, newHiddenName } from '../formats/hidden-names.js';
import {
  abandonedParts,
  leftByDeadJobs,
  releaseDeadOutputs,
  removeTemporaries,
} from '../formats/leftovers.js';
import { unusedEntries } from '../formats/sinogram-cache.js';
import { sinogramCacheFolder } from '../home.js';
import { outputsNamedBy, SIDE_OUTPUTS } from '../jobs/kinds.js';
import { storesLike } from '../parts/finished.js';
import { realPath } from '../paths.js';
import { counted, table } from '../text.js';
import type { Shell } from './shell.js';

interface Item {
  readonly path: string;
  readonly bytes: number;
}

/** Where runs that did not end well were writing: beside each output, and within that of `demo`. */
async function foldersInHistory({ history }: Shell): Promise<string[]> {
  const keys = ['out', 'perFrame', ...SIDE_OUTPUTS];
  const outputs = (await history.unfinishedOutputs(keys).catch(() => [])).flatMap(outputsNamedBy);
  return outputs.flatMap((path) => [dirname(path), dirname(realPath(path)), path]);
}

/** The parts of an output that is a symbolic link lie beside what it points to. */
function partsBehindLinks(folder: string): string[] {
  const links = readdirSync(folder, { withFileTypes: true }).filter((entry) =>
    entry.isSymbolicLink(),
  );
  return links.flatMap(({ name }) => {
    const target = realPath(join(folder, name));
    const own = storesLike(newHiddenName(target, ENDINGS.lock));
    return own.length > 0
      ? abandonedParts(dirname(target), 0).filter((path) => own.includes(path))
      : [];
  });
}

function report(items: readonly Item[], restored: readonly string[], dryRun: boolean): string {
  const bytes = byteSize(sumOf(items.map((item) => item.bytes)));
  const rows = items.map((item) => [byteSize(item.bytes), item.path]);
  return [
    ...(rows.length > 0 ? [table(rows)] : []),
    `${dryRun ? 'Would delete' : 'Deleted'} ${counted(items.length, 'item')}, ${bytes}.`,
    ...restored.map((path) => `${dryRun ? 'Would put' : 'Put'} back the earlier ${path}.`),
  ].join('\n');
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
    .action(async (given: string[], { dryRun = false }: { dryRun?: boolean }, command: Command) => {
      const absent = given.find(
        (path) => !statSync(path, { throwIfNoEntry: false })?.isDirectory(),
      );
      if (absent !== undefined) throw new InputError(`${absent} is not a folder.`);
      const everywhere = given.length === 0;
      const named = everywhere ? await foldersInHistory(shell) : given;
      const folders = [...new Set([...new Set(named)].map((path) => realPath(path)))];
      const left = folders.map(leftByDeadJobs);
      const paths = new Set([
        ...folders.flatMap((folder) => abandonedParts(folder, 0)),
        ...(everywhere
          ? await unusedEntries(sinogramCacheFolder(), 0)
          : folders.flatMap(partsBehindLinks)),
      ]);
      const found: Item[] = [];
      for (const path of [...paths, ...left.flatMap(({ litter }) => litter)]) {
        found.push({ path, bytes: await bytesOnDisk(path) });
      }
      if (!dryRun) {
        folders.forEach(releaseDeadOutputs);
        removeTemporaries([...paths]);
      }
      const items = found.filter(({ path }) => dryRun || !existsSync(path));
      const restored = left
        .flatMap(({ displaced }) => displaced)
        .filter((path) => dryRun || existsSync(path));
      const bytes = sumOf(items.map((item) => item.bytes));
      shell.print(
        command,
        { items, bytes, deleted: !dryRun, restored },
        report(items, restored, dryRun),
      );
      const stuck = found.find((item) => !items.includes(item));
      if (stuck) throw new Error(`Cannot delete ${stuck.path}. It may be another user's.`);
    });
}

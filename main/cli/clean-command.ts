import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { InputError } from '../common/errors.js';
import { sumOf } from '../common/numbers.js';
import { byteSize, counted, table } from '../common/text.js';
import type { JobKind } from '../jobs/kind.js';
import { JOB_KINDS } from '../jobs/kinds.js';
import { keysWith, outputsOf } from '../jobs/roles.js';
import { unusedEntries } from '../jobs/tomography/sinogram-cache.js';
import { bytesOnDisk } from '../outputs/free-space.js';
import { leftIn, removeTemporaries } from '../outputs/leftovers.js';
import { sinogramCacheFolder } from '../system/home.js';
import { realPath } from '../system/paths.js';
import type { Shell } from './shell.js';

interface Item {
  readonly path: string;
  readonly bytes: number;
}

/** Where runs that did not end well were writing: beside each output, and within that of `demo`. */
async function foldersInHistory({ history }: Shell): Promise<string[]> {
  const kinds: JobKind[] = Object.values(JOB_KINDS);
  const keys = new Set(kinds.flatMap((kind) => keysWith(kind, ['output', 'sideOutput'])));
  const runs = await history.unfinishedOutputs([...keys, 'perFrame']).catch(() => []);
  const outputs = [
    ...new Set(runs.flatMap((run) => kinds.flatMap((kind) => outputsOf(kind, run)))),
  ];
  return outputs.flatMap((path) => [dirname(path), dirname(realPath(path)), path]);
}

/** What an output that is a symbolic link leaves lies beside its target. */
function linkTargets(folder: string): string[] {
  const links = readdirSync(folder, { withFileTypes: true }).filter((entry) =>
    entry.isSymbolicLink(),
  );
  return links.map(({ name }) => realPath(join(folder, name)));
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
      const linked = everywhere ? [] : folders.flatMap(linkTargets);
      const left = [
        ...folders.map((folder) => leftIn(folder)),
        ...linked.map((target) => leftIn(dirname(target), target)),
      ];
      const paths = new Set([
        ...left.flatMap(({ parts }) => parts),
        ...(everywhere ? await unusedEntries(sinogramCacheFolder(), 0) : []),
      ]);
      const found: Item[] = [];
      for (const path of new Set([...paths, ...left.flatMap(({ litter }) => litter)])) {
        found.push({ path, bytes: await bytesOnDisk(path) });
      }
      if (!dryRun) {
        removeTemporaries([...left.flatMap(({ locks }) => locks), ...paths]);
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

// Tells a damaged history from one that merely cannot be used just now, and sets it aside.
import { existsSync } from 'node:fs';
import { realpath, rename } from 'node:fs/promises';
import { messageOf } from '../common/errors.js';
import { HeaderReader } from '../io/header-reader.js';
import { errorCode } from '../system/file-errors.js';
import { Database } from './database.js';
import { migrate, MIGRATIONS } from './migrations.js';

const DAMAGED = ['SQLITE_CORRUPT', 'SQLITE_NOTADB'];
/** Damage causes these too, but so do a wrong statement and a file's permissions. */
const SUSPECT = ['SQLITE_ERROR', 'SQLITE_CONSTRAINT', 'SQLITE_MISMATCH', 'SQLITE_READONLY'];

const HEADER = { magic: 'SQLite format 3\0', journalKindAt: 18, formatAt: 60, bytes: 100 };
const LAST_JOURNAL_KIND = 2;

/** Read by hand, since SQLite says nothing of a file that is cut short. Negative if unsound. */
function formatOf(file: string): Promise<number> {
  return HeaderReader.use(file, async (reader) => {
    if (reader.size < HEADER.bytes) return 0;
    const header = await reader.bytes(0, HEADER.bytes);
    if (!header.toString('latin1').startsWith(HEADER.magic)) return -1;
    const format = header.readInt32BE(HEADER.formatAt);
    const isWritable = header[HEADER.journalKindAt] <= LAST_JOURNAL_KIND;
    return isWritable || format > MIGRATIONS.length ? format : -1;
  });
}

async function columnsOf(database: Database): Promise<string[]> {
  const rows = await database.query<{ name: string }>(
    `SELECT tables.name || '.' || columns.name AS name
     FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
     WHERE tables.type = 'table'`,
  );
  return rows.map(({ name }) => name);
}

/** Whether SQLite finds a fault in the file, or its columns are not those of its format. */
async function failsInspection(file: string, format: number): Promise<boolean> {
  const columnsAt = (version: number): Promise<string[]> =>
    Database.use(':memory:', async (fresh) => {
      await migrate(fresh, MIGRATIONS.slice(0, version));
      return columnsOf(fresh);
    });
  const [expected, newest] = [await columnsAt(format), await columnsAt(MIGRATIONS.length)];
  return Database.use(file, async (database) => {
    const [{ integrity_check: verdict }] = await database.query<{ integrity_check: string }>(
      'PRAGMA integrity_check(1)',
    );
    const found = await columnsOf(database);
    const fitsFormat = newest.every((name) => found.includes(name) === expected.includes(name));
    return verdict !== 'ok' || !fitsFormat;
  }).catch((error: unknown) => [...DAMAGED, 'SQLITE_ERROR'].includes(errorCode(error) ?? ''));
}

/** Whether `error` came of damage. A file from a newer release is never judged here. */
export async function isDamaged(file: string, error: unknown): Promise<boolean> {
  const code = errorCode(error) ?? '';
  // SQLite has no checksums, so a changed byte in a record shows only when its JSON is read.
  const hasBadRecord = error instanceof SyntaxError || /malformed JSON/.test(messageOf(error));
  const isCertain = hasBadRecord || DAMAGED.includes(code);
  if (!isCertain && !SUSPECT.includes(code)) return false;
  const format = await formatOf(file);
  if (format > MIGRATIONS.length) return false;
  return isCertain || format < 0 || failsInspection(file, format);
}

/** Renames the file with its journal, and gives the new name. */
export async function setAside(file: string): Promise<string> {
  const real = await realpath(file);
  const stem = `${real}.damaged-${new Date().toISOString().replace(/[-:]|\..*/g, '')}`;
  let name = stem;
  for (let count = 2; existsSync(name); count++) name = `${stem}-${count}`;
  if (existsSync(`${real}-journal`)) await rename(`${real}-journal`, `${name}-journal`);
  await rename(real, name);
  return name;
}

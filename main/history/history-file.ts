import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf } from '../common/errors.js';
import { Pool } from '../common/pool.js';
import { errorCode } from '../system/file-errors.js';
import { isDamaged, setAside } from './damage.js';
import { Database } from './database.js';
import { migrate } from './migrations.js';

/**
 * A connection that waits for a lock holds one of Node's four threads. If several of one process
 * waited, none would be left for the one that has the lock.
 */
const ownTurns = new Pool(1, () => undefined);

/**
 * Waits until no other process uses the history, which may then be renamed: SQLite finds a journal
 * by its name, and a connection to the old file would take the new one's for its own. The lock is
 * SQLite's, on an empty file, so it ends with its process and works wherever the history does.
 * There is none in a folder that can only be read.
 */
async function takeTurn(file: string): Promise<Database | undefined> {
  let lock: Database | undefined;
  try {
    lock = await Database.open(`${file}.lock`);
    await lock.execute('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
    return lock;
  } catch (error) {
    await lock?.close();
    if (errorCode(error) === 'SQLITE_BUSY') throw error;
    return undefined;
  }
}

type Work<Result> = (database: Database) => Promise<Result>;

/** Gives short connections to a history that is up to date, and replaces one that is damaged. */
export class HistoryFile {
  /** What the user has yet to be told. Whoever tells them takes it out. */
  readonly notices: string[] = [];

  constructor(private readonly file: string) {}

  /** After damage, `work` is run again on a new history. */
  async use<Result>(work: Work<Result>): Promise<Result> {
    try {
      await mkdir(dirname(this.file), { recursive: true });
      return await ownTurns.use(() => this.inTurn(work));
    } catch (error) {
      throw new Error(`${this.file} cannot be used: ${messageOf(error).split('\n')[0]}.`, {
        cause: error,
      });
    }
  }

  private async inTurn<Result>(work: Work<Result>): Promise<Result> {
    const turn = await takeTurn(this.file);
    try {
      return await this.connect(work);
    } catch (error) {
      if (!turn || !(await isDamaged(this.file, error))) throw error;
      this.notices.push(
        `The history was damaged, and has been set aside as ${await setAside(this.file)}. ` +
          'A new one begins with run 1.',
      );
      return await this.connect(work);
    } finally {
      await turn?.close();
    }
  }

  private connect<Result>(work: Work<Result>): Promise<Result> {
    return Database.use(this.file, async (database) => {
      await migrate(database);
      return work(database);
    });
  }
}

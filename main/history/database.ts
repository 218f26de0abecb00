import type sqlite3 from 'sqlite3';

/** Writers hold the lock for milliseconds, but many may be waiting on a slow NFS mount. */
const BUSY_TIMEOUT_MS = 30_000;

export type Value = string | number | null;

/** One connection to SQLite, with promises. */
export class Database {
  private constructor(private readonly connection: sqlite3.Database) {}

  static async open(file: string): Promise<Database> {
    // Loaded here, so that a broken native module costs the history and not the command.
    const { default: driver } = await import('sqlite3');
    return new Promise((resolve, reject) => {
      const connection: sqlite3.Database = new driver.Database(file, (error) => {
        if (error) return reject(error);
        connection.configure('busyTimeout', BUSY_TIMEOUT_MS);
        resolve(new Database(connection));
      });
    });
  }

  /** Opens a file for the length of `work`. */
  static async use<Result>(
    file: string,
    work: (database: Database) => Promise<Result>,
  ): Promise<Result> {
    const database = await Database.open(file);
    try {
      return await work(database);
    } finally {
      await database.close();
    }
  }

  /** Runs one statement, and gives its rows. */
  query<Row>(sql: string, ...values: Value[]): Promise<Row[]> {
    return new Promise((resolve, reject) => {
      this.connection.all<Row>(sql, values, (error, rows) =>
        error ? reject(error) : resolve(rows),
      );
    });
  }

  /** Runs statements that take no values. */
  execute(sql: string): Promise<void> {
    return new Promise((resolve, reject) => {
      this.connection.exec(sql, (error) => (error ? reject(error) : resolve()));
    });
  }

  /** Takes the write lock at once: one taken later could deadlock with another process's. */
  async transaction<Result>(work: () => Promise<Result>): Promise<Result> {
    await this.execute('BEGIN IMMEDIATE');
    try {
      const result = await work();
      await this.execute('COMMIT');
      return result;
    } catch (error) {
      await this.execute('ROLLBACK').catch(() => undefined);
      throw error;
    }
  }

  close(): Promise<void> {
    return new Promise((resolve, reject) => {
      this.connection.close((error) => (error ? reject(error) : resolve()));
    });
  }
}

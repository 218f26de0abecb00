import type { Database } from './database.js';

/** Entry n takes the database from version n to n + 1. A released entry is never changed. */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE runs (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     kind TEXT NOT NULL,
     status TEXT NOT NULL,
     version TEXT NOT NULL,
     host TEXT NOT NULL,
     pid INTEGER NOT NULL,
     started_at TEXT NOT NULL,
     seconds REAL,
     error TEXT,
     -- JSON from here on.
     parameters TEXT NOT NULL,
     inputs TEXT NOT NULL DEFAULT '[]',
     outputs TEXT NOT NULL DEFAULT '[]',
     notices TEXT NOT NULL DEFAULT '[]',
     device TEXT,
     result TEXT
   );
   CREATE TABLE kernel_times (
     run_id INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
     kernel TEXT NOT NULL,
     variant TEXT NOT NULL,
     calls INTEGER NOT NULL,
     milliseconds REAL,
     PRIMARY KEY (run_id, kernel, variant)
   );`,
];

async function versionOf(database: Database, known: number): Promise<number> {
  const [{ user_version: version }] = await database.query<{ user_version: number }>(
    'PRAGMA user_version',
  );
  if (version > known) {
    throw new Error(
      `it has format ${version}, from a newer beambench; this one knows up to ${known}`,
    );
  }
  return version;
}

/** Brings a database up to date, wholly or not at all. One from a newer release is not touched. */
export async function migrate(database: Database, migrations = MIGRATIONS): Promise<void> {
  if ((await versionOf(database, migrations.length)) === migrations.length) return;
  await database.transaction(async () => {
    // Asked again under the lock: another process may have migrated it meanwhile.
    for (const sql of migrations.slice(await versionOf(database, migrations.length))) {
      await database.execute(sql);
    }
    await database.execute(`PRAGMA user_version = ${migrations.length}`);
  });
}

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

  `CREATE TABLE timing_sessions (
     id INTEGER PRIMARY KEY,
     run_id INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
     kernel TEXT NOT NULL,
     conditions TEXT NOT NULL,
     a_label TEXT NOT NULL,
     a_hash TEXT NOT NULL,
     b_label TEXT NOT NULL,
     b_hash TEXT NOT NULL
   );
   CREATE INDEX timing_sessions_by_run ON timing_sessions (run_id);
   CREATE TABLE timing_samples (
     session_id INTEGER NOT NULL REFERENCES timing_sessions (id) ON DELETE CASCADE,
     position INTEGER NOT NULL,
     block INTEGER NOT NULL,
     side TEXT NOT NULL,
     launches INTEGER NOT NULL,
     milliseconds REAL NOT NULL,
     PRIMARY KEY (session_id, position)
   );
   CREATE VIEW timings AS
     SELECT run_id, session_id, kernel, position, block, side, launches, milliseconds,
       CASE side WHEN 'A' THEN a_label ELSE b_label END AS label,
       CASE side WHEN 'A' THEN a_hash ELSE b_hash END AS source_hash,
       json_extract(device, '$.name') AS adapter,
       json_extract(device, '$.driver') AS driver,
       conditions, parameters
     FROM timing_samples
     JOIN timing_sessions ON timing_sessions.id = session_id
     JOIN runs ON runs.id = run_id;`,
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

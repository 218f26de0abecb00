// The raw samples of a run's timing sessions.
import type { Sample } from '../../gpu/lab/statistics.js';
import type { StoredTime, TimingRecord } from '../bridge/runs.js';
import { median } from '../common/numbers.js';
import { conditionsText } from '../common/text.js';
import type { Database } from './database.js';

const MOST_SESSIONS = 1000;

interface SessionRow {
  readonly id: number;
  readonly kernel: string;
  readonly conditions: string;
  readonly a_label: string;
  readonly a_hash: string;
  readonly b_label: string;
  readonly b_hash: string;
}

export async function storeTimings(
  database: Database,
  run: number,
  records: readonly TimingRecord[],
): Promise<void> {
  for (const { kernel, conditions, sides, samples } of records) {
    const [{ id }] = await database.query<{ id: number }>(
      `INSERT INTO timing_sessions (run_id, kernel, conditions, a_label, a_hash, b_label, b_hash)
       VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id`,
      ...[run, kernel, JSON.stringify(conditions)],
      ...[sides.A.label, sides.A.sourceHash, sides.B.label, sides.B.sourceHash],
    );
    await database.query(
      `INSERT INTO timing_samples
       SELECT ?, value ->> 'position', value ->> 'block', value ->> 'side', value ->> 'launches',
         value ->> 'milliseconds'
       FROM json_each(?)`,
      id,
      JSON.stringify(samples),
    );
  }
}

export async function loadTimings(database: Database, run: number): Promise<TimingRecord[]> {
  const records: TimingRecord[] = [];
  for (const row of await database.query<SessionRow>(
    'SELECT * FROM timing_sessions WHERE run_id = ? ORDER BY id',
    run,
  )) {
    records.push({
      kernel: row.kernel,
      conditions: JSON.parse(row.conditions) as TimingRecord['conditions'],
      sides: {
        A: { label: row.a_label, sourceHash: row.a_hash },
        B: { label: row.b_label, sourceHash: row.b_hash },
      },
      samples: await database.query<Sample>(
        `SELECT position, block, side, launches, milliseconds FROM timing_samples
         WHERE session_id = ? ORDER BY position`,
        row.id,
      ),
    });
  }
  return records;
}

export async function loadTimes(database: Database, kernel: string): Promise<StoredTime[]> {
  const rows = await database.query<
    Omit<StoredTime, 'input' | 'milliseconds'> & Record<'conditions' | 'times', string>
  >(
    `SELECT run_id AS run, started_at AS startedAt, host, side, label, source_hash AS sourceHash,
       adapter AS device, driver, conditions, json_group_array(milliseconds) AS times
     FROM timings JOIN runs ON runs.id = run_id
     WHERE session_id IN
       (SELECT id FROM timing_sessions WHERE kernel = ? ORDER BY id DESC LIMIT ${MOST_SESSIONS})
     GROUP BY session_id, side ORDER BY started_at, session_id, side`,
    kernel,
  );
  return rows.map(({ conditions, times, ...row }) => ({
    ...row,
    input: conditionsText(JSON.parse(conditions) as TimingRecord['conditions']),
    milliseconds: median(JSON.parse(times) as number[]),
  }));
}

import { mkdir } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import type { DeviceInfo } from '../../gpu/core/device.js';
import { messageOf } from '../../gpu/core/errors.js';
import type { KernelTime } from '../../gpu/core/timer.js';
import type { Ending } from '../engine/messages.js';
import { VERSION } from '../installation.js';
import type { TimingRecord } from '../jobs/lab/fields.js';
import { isRunning } from '../processes.js';
import type { JobFacts } from '../queue/job.js';
import { Database, type Value } from './database.js';
import { migrate } from './migrations.js';
import { loadTimings, storeTimings } from './timings.js';

/** `interrupted` is a run whose process went away before it could say how it ended. */
export type RunStatus = 'running' | 'interrupted' | Ending['status'];

export interface Run {
  readonly id: number;
  readonly kind: string;
  readonly status: RunStatus;
  readonly version: string;
  readonly host: string;
  /** In ISO 8601, UTC. */
  readonly startedAt: string;
  readonly seconds: number | null;
  readonly error: string | null;
  readonly parameters: Readonly<Record<string, unknown>>;
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly notices: readonly string[];
  readonly device: DeviceInfo | null;
  readonly result: object | null;
  readonly kernelTimes: readonly KernelTime[];
}

const JSON_COLUMNS = ['parameters', 'inputs', 'outputs', 'notices', 'device', 'result'] as const;
type JsonColumn = (typeof JSON_COLUMNS)[number];

type RunRow = Omit<Run, JsonColumn | 'startedAt' | 'kernelTimes'> &
  Record<JsonColumn, string | null> & { readonly started_at: string; readonly pid: number };

function toRun({ started_at, pid, ...row }: RunRow, kernelTimes: KernelTime[]): Run {
  const parsed = JSON_COLUMNS.map((column) => [
    column,
    JSON.parse(row[column] ?? 'null') as unknown,
  ]);
  const wasCutOff = row.status === 'running' && row.host === hostname() && !isRunning(pid);
  return {
    ...row,
    ...(Object.fromEntries(parsed) as Pick<Run, JsonColumn>),
    status: wasCutOff ? 'interrupted' : row.status,
    startedAt: started_at,
    kernelTimes,
  };
}

/**
 * The record of every run. Each call has its own short connection, and the journal is SQLite's
 * default rollback file, never WAL, whose shared memory does not work between the hosts of a
 * network share.
 */
export class History {
  constructor(readonly file: string) {}

  /** Records that a run has started, and gives its number. */
  begin(kind: string, parameters: object): Promise<number> {
    return this.use(async (database) => {
      const [{ id }] = await database.transaction(() =>
        database.query<{ id: number }>(
          `INSERT INTO runs (kind, status, version, host, pid, started_at, parameters)
           VALUES (?, 'running', ?, ?, ?, ?, ?) RETURNING id`,
          ...[
            kind,
            VERSION,
            hostname(),
            process.pid,
            new Date().toISOString(),
            JSON.stringify(parameters),
          ],
        ),
      );
      return id;
    });
  }

  finish(id: number, ending: Ending, facts: JobFacts): Promise<void> {
    const done = ending.status === 'done' ? ending : undefined;
    const columns: Record<string, Value> = {
      status: ending.status,
      seconds: facts.seconds,
      error: ending.status === 'failed' ? ending.error : null,
      inputs: JSON.stringify(facts.inputs),
      outputs: JSON.stringify(done?.outputs ?? []),
      notices: JSON.stringify(facts.notices),
      device: facts.device ? JSON.stringify(facts.device) : null,
      result: done ? JSON.stringify(done.result) : null,
    };
    const assignments = Object.keys(columns).map((column) => `${column} = ?`);
    return this.use((database) =>
      database.transaction(async () => {
        await database.query(
          `UPDATE runs SET ${assignments.join(', ')} WHERE id = ?`,
          ...Object.values(columns),
          id,
        );
        for (const { kernel, variant, calls, milliseconds } of facts.kernelTimes) {
          await database.query(
            'INSERT INTO kernel_times VALUES (?, ?, ?, ?, ?)',
            id,
            kernel,
            variant,
            calls,
            milliseconds,
          );
        }
        await storeTimings(database, id, facts.timings ?? []);
      }),
    );
  }

  /** The newest first. */
  list(limit: number): Promise<Run[]> {
    return this.select('ORDER BY id DESC LIMIT ?', limit);
  }

  /** The newest runs, of one kind if that is given, that have `text` in their record. */
  search(text: string, kind: string | undefined, limit: number): Promise<Run[]> {
    const record =
      "lower(id || ' ' || kind || ' ' || status || ' ' || parameters || ifnull(error, ''))";
    const clauses = `WHERE kind = ifnull(?, kind) AND instr(${record}, lower(?)) ORDER BY id DESC LIMIT ?`;
    return this.select(clauses, kind ?? null, text, limit);
  }

  async find(id: number): Promise<Run | undefined> {
    return (await this.select('WHERE id = ?', id)).at(0);
  }

  timingsOf(id: number): Promise<TimingRecord[]> {
    return this.use((database) => loadTimings(database, id));
  }

  /** The run that last wrote a file or folder. */
  async latestWith(output: string): Promise<Run | undefined> {
    const wrote = 'EXISTS (SELECT 1 FROM json_each(outputs) WHERE value = ?)';
    return (await this.select(`WHERE ${wrote} ORDER BY id DESC LIMIT 1`, output)).at(0);
  }

  private select(clauses: string, ...values: Value[]): Promise<Run[]> {
    return this.use(async (database) => {
      const runs: Run[] = [];
      for (const row of await database.query<RunRow>(`SELECT * FROM runs ${clauses}`, ...values)) {
        const times = await database.query<KernelTime>(
          'SELECT kernel, variant, calls, milliseconds FROM kernel_times WHERE run_id = ? ORDER BY rowid',
          row.id,
        );
        runs.push(toRun(row, times));
      }
      return runs;
    });
  }

  private async use<Result>(work: (database: Database) => Promise<Result>): Promise<Result> {
    let database: Database | undefined;
    try {
      await mkdir(dirname(this.file), { recursive: true });
      database = await Database.open(this.file);
      await migrate(database);
      return await work(database);
    } catch (error) {
      throw new Error(`${this.file} cannot be used: ${messageOf(error).split('\n')[0]}.`, {
        cause: error,
      });
    } finally {
      await database?.close();
    }
  }
}

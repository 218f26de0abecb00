import { hostname } from 'node:os';
import type { KernelTime } from '../../gpu/core/timer.js';
import type { Ending, JobFacts, Run, StoredTime, TimingRecord } from '../bridge/runs.js';
import { withBytesEscaped } from '../system/byte-names.js';
import { VERSION } from '../system/installation.js';
import { hasRunSince } from '../system/processes.js';
import type { Database, Value } from './database.js';
import { HistoryFile } from './history-file.js';
import { loadTimes, loadTimings, storeTimings } from './timings.js';

const JSON_COLUMNS = ['parameters', 'inputs', 'outputs', 'notices', 'device', 'result'] as const;
type JsonColumn = (typeof JSON_COLUMNS)[number];

type RunRow = Omit<Run, JsonColumn | 'startedAt' | 'kernelTimes'> &
  Record<JsonColumn, string | null> & { readonly started_at: string; readonly pid: number };

function toRun({ started_at, pid, ...row }: RunRow, kernelTimes: KernelTime[]): Run {
  const parsed = JSON_COLUMNS.map((column) => [
    column,
    JSON.parse(row[column] ?? 'null') as unknown,
  ]);
  const wasCutOff =
    row.status === 'running' &&
    row.host === hostname() &&
    !hasRunSince(pid, Date.parse(started_at));
  return {
    ...row,
    ...(Object.fromEntries(parsed) as Pick<Run, JsonColumn>),
    status: wasCutOff ? 'interrupted' : row.status,
    startedAt: started_at,
    kernelTimes,
  };
}

const PAGE_RUNS = 500;
const START_COLUMNS = 'kind, version, host, pid, started_at, parameters';

async function insertRun(database: Database, start: readonly Value[]): Promise<number> {
  const [{ id }] = await database.query<{ id: number }>(
    `INSERT INTO runs (status, ${START_COLUMNS}) VALUES ('running', ?, ?, ?, ?, ?, ?) RETURNING id`,
    ...start,
  );
  return id;
}

/** In a history that has replaced a damaged one, `id` is nobody's or another run's. */
async function keepRun(database: Database, id: number, start: readonly Value[]): Promise<number> {
  const sql = `SELECT id FROM runs WHERE (id, ${START_COLUMNS}) = (?, ?, ?, ?, ?, ?, ?)`;
  return (await database.query(sql, id, ...start)).length > 0 ? id : insertRun(database, start);
}

/**
 * The record of every run. Each call has its own short connection, and the journal is SQLite's
 * default rollback file, never WAL, whose shared memory does not work between the hosts of a
 * network file system.
 */
export class History {
  private readonly store: HistoryFile;
  /** The runs that began here and have not ended, in case the file is replaced under them. */
  private readonly begun = new Map<number, Value[]>();

  constructor(readonly file: string) {
    this.store = new HistoryFile(file);
  }

  /** What has happened to the file since this was last asked. */
  takeNotices(): string[] {
    return this.store.notices.splice(0);
  }

  /** Records that a run has started, and gives its number. `origin` is for one that is imported. */
  async begin(
    kind: string,
    parameters: object,
    origin: Partial<Pick<Run, 'host' | 'startedAt'>> = {},
  ): Promise<number> {
    const { host = hostname(), startedAt = new Date().toISOString() } = origin;
    const start = [kind, VERSION, host, process.pid, startedAt, JSON.stringify(parameters)];
    const id = await this.store.use((database) =>
      database.transaction(() => insertRun(database, start)),
    );
    this.begun.set(id, start);
    return id;
  }

  /** Gives the run's number, which is a new one if the history was set aside while it ran. */
  finish(firstId: number, ending: Ending, facts: JobFacts): Promise<number> {
    const start = this.begun.get(firstId);
    this.begun.delete(firstId);
    const done = ending.status === 'done' ? ending : undefined;
    const columns: Record<string, Value> = {
      status: ending.status,
      seconds: facts.seconds,
      error: ending.status === 'failed' ? withBytesEscaped(ending.error) : null,
      inputs: JSON.stringify(facts.inputs),
      outputs: JSON.stringify(done?.outputs ?? []),
      device: facts.device ? JSON.stringify(facts.device) : null,
      result: done ? JSON.stringify(done.result) : null,
    };
    const assignments = [...Object.keys(columns), 'notices'].map((column) => `${column} = ?`);
    return this.store.use((database) =>
      database.transaction(async () => {
        const id = start ? await keepRun(database, firstId, start) : firstId;
        await database.query(
          `UPDATE runs SET ${assignments.join(', ')} WHERE id = ?`,
          ...Object.values(columns),
          JSON.stringify([...facts.notices, ...this.store.notices]),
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
        return id;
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

  /**
   * The newest runs, of one kind if that is given, that pass a test. The test sees no kernel times,
   * and no result but a timing session's, since those of sweeps can be long.
   */
  async matching(
    passes: (run: Run) => boolean,
    kind: string | undefined,
    limit: number,
  ): Promise<Run[]> {
    const sql = `SELECT id, ${START_COLUMNS}, status, seconds, error, inputs, outputs, notices, device,
      iif(kind = 'ab', result, NULL) AS result
      FROM runs WHERE kind = ifnull(?, kind) AND id < ? ORDER BY id DESC LIMIT ${PAGE_RUNS}`;
    const ids: number[] = [];
    for (let before: number | undefined = Number.MAX_SAFE_INTEGER; before && ids.length < limit;) {
      const values: Value[] = [kind ?? null, before];
      const page = await this.store.use((database) => database.query<RunRow>(sql, ...values));
      ids.push(...page.filter((row) => passes(toRun(row, []))).map(({ id }) => id));
      before = page.at(PAGE_RUNS - 1)?.id;
    }
    const chosen = JSON.stringify(ids.slice(0, limit));
    return this.select('WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id DESC', chosen);
  }

  async find(id: number): Promise<Run | undefined> {
    return (await this.select('WHERE id = ?', id)).at(0);
  }

  timingsOf(id: number): Promise<TimingRecord[]> {
    return this.store.use((database) => loadTimings(database, id));
  }

  /** Both sides of the latest sessions of a kernel, the oldest first. */
  timesOf(kernel: string): Promise<StoredTime[]> {
    return this.store.use((database) => loadTimes(database, kernel));
  }

  /** The run that last wrote a file or folder. */
  async latestWith(output: string): Promise<Run | undefined> {
    const wrote = 'EXISTS (SELECT 1 FROM json_each(outputs) WHERE value = ?)';
    return (await this.select(`WHERE ${wrote} ORDER BY id DESC LIMIT 1`, output)).at(0);
  }

  /** The outputs of all runs that did not end well, without their other parameters, which may be long. */
  unfinishedOutputs(keys: readonly string[]): Promise<Record<string, unknown>[]> {
    const members = keys.map(() => "?, json_extract(parameters, '$.' || ?)").join(', ');
    const sql = `SELECT DISTINCT json_object(${members}) AS named FROM runs WHERE status != 'done'`;
    return this.store.use(async (database) => {
      const rows = await database.query<{ named: string }>(
        sql,
        ...keys.flatMap((key) => [key, key]),
      );
      return rows.map(({ named }) => JSON.parse(named) as Record<string, unknown>);
    });
  }

  private select(clauses: string, ...values: Value[]): Promise<Run[]> {
    return this.store.use(async (database) => {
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
}

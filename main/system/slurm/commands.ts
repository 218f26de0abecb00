// Slurm's own commands. They get their words one by one, and never through a shell.
import { execFile } from 'node:child_process';
import { basename } from 'node:path';
import { promisify } from 'node:util';
import { InputError, messageOf } from '../../common/errors.js';
import { errorCode } from '../file-errors.js';

/** Each is passed to sbatch under its own name. */
const NAMED_OPTIONS = ['partition', 'gres', 'gpus', 'time', 'account'] as const;

/** `sbatch` holds any further options, as they were typed. */
export type SbatchOptions = Partial<Record<(typeof NAMED_OPTIONS)[number] | 'sbatch', string>>;

const ANSWER_LIMIT_MS = 120_000;
/** A busy or restarting controller, as opposed to options that it refuses. */
const UNREACHABLE = /unable to contact|timed out|temporarily|try again/i;

async function call(program: string, words: readonly string[]): Promise<string> {
  // A user's defaults for these two could hide the job from them.
  const variables = Object.entries(process.env).filter(([name]) => !/^S(QUEUE|CANCEL)_/.test(name));
  const options = { env: Object.fromEntries(variables), timeout: ANSWER_LIMIT_MS };
  try {
    return (await promisify(execFile)(program, words, options)).stdout;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') {
      throw new InputError(
        `--slurm needs ${program}, which is not on the PATH. Run it on a cluster's login node.`,
      );
    }
    const { stderr, killed } = error as { stderr?: string; killed?: boolean };
    const said = (stderr || messageOf(error)).replaceAll(`${program}: error: `, '').trim();
    const message = `${program} failed: ${said.split('\n').join('; ').replace(/\.$/, '')}.`;
    throw killed || UNREACHABLE.test(said) ? new Error(message) : new InputError(message);
  }
}

/** All arrays of a job go by the id of its lock, so they can be found even if sbatch never answers. */
export function jobNameOf(lock: string): string {
  return `beambench-${basename(lock).split('.').at(-2)}`;
}

export interface JobArray {
  readonly name: string;
  readonly tasks: number;
  /** Each task's log is this, followed by its number and `.log`. */
  readonly logStem: string;
  /** A script and its arguments. */
  readonly command: readonly string[];
}

export function sbatchWords(
  params: SbatchOptions,
  { name, tasks, logStem, command }: JobArray,
): string[] {
  const passed = NAMED_OPTIONS.flatMap((key) =>
    params[key] === undefined ? [] : `--${key}=${params[key]}`,
  );
  // Slurm reads % as the start of a pattern, and has no way to spell a backslash beside one.
  const log = logStem.includes('\\') ? '/dev/null' : `${logStem.replaceAll('%', '%%')}%a.log`;
  return [
    ...passed,
    ...(params.sbatch?.match(/\S+/g) ?? []),
    '--parsable',
    `--job-name=${name}`,
    `--array=0-${tasks - 1}`,
    `--output=${log}`,
    ...command,
  ];
}

/** The clusters that the user has asked for, as a list with commas. sbatch takes the last option. */
export function clustersAskedFor(params: SbatchOptions): string | undefined {
  const options = (params.sbatch ?? '').matchAll(/(?:^|\s)(?:-M\s*|--clusters?(?:=|\s+))(\S+)/g);
  return [...options].at(-1)?.[1] ?? (process.env.SBATCH_CLUSTERS || undefined);
}

export interface Submitted {
  readonly id: string;
  /** Set if the job has gone to a cluster that was named, where alone it can then be found. */
  readonly cluster?: string;
}

export async function submitArray(params: SbatchOptions, array: JobArray): Promise<Submitted> {
  const answer = await call('sbatch', sbatchWords(params, array));
  const [id, cluster] = answer.trim().split('\n').at(-1)?.trim().split(';') ?? [''];
  return { id, cluster: cluster || undefined };
}

/** Gives the job's id. */
export async function submit(params: SbatchOptions, array: JobArray): Promise<string> {
  return (await submitArray(params, array)).id;
}

function selecting(name: string, clusters: string | undefined): string[] {
  return [`--name=${name}`, ...(clusters === undefined ? [] : [`--clusters=${clusters}`])];
}

/** The tasks that are pending or running, by number, and for each pending one why it waits. */
export async function activeTasks(
  name: string,
  cluster?: string,
): Promise<Map<number, string | undefined>> {
  const words = [
    '--all',
    '--array',
    '--noheader',
    ...selecting(name, cluster),
    '--format=%K %T %r',
  ];
  const rows = (await call('squeue', words)).matchAll(/^(\d+) (\S+) (.*)$/gm);
  return new Map(
    [...rows].map(([, task, state, reason]) => [
      Number(task),
      state === 'PENDING' ? reason : undefined,
    ]),
  );
}

/** A failure is ignored: tasks also stop by themselves once their job's lock is gone. */
export async function cancelTasks(name: string, clusters?: string): Promise<void> {
  await call('scancel', selecting(name, clusters)).catch(() => undefined);
}

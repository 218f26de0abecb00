import { fork, type ChildProcess } from 'node:child_process';
import { availableParallelism } from 'node:os';
import type { Duplex } from 'node:stream';
import type { Arrays } from '../common/arrays.js';
import { clamp } from '../common/numbers.js';
import { ArrayReceiver, sendArrays } from '../io/array-pipe.js';
import {
  ARRAY_PIPES,
  failureOf,
  type Announcing,
  type Command,
  type Report,
} from '../runner/messages.js';
import { builtScript } from '../system/installation.js';

/**
 * Node's four file threads cannot keep a fast disk busy. But more than there are cores only take
 * time from the thread that feeds them.
 */
const FILE_THREADS = String(clamp(availableParallelism() - 3, 8, 24));
const KEPT_OUTPUT = 4000;

/** The child that holds the GPU. `gone` reports its end, whatever the cause. */
export class DeviceProcess {
  private static ahead: DeviceProcess | undefined;
  /** Resolves when the process has gone, with words for why. */
  readonly gone: Promise<string>;
  onReport: (report: Report) => void = () => undefined;
  private readonly child: ChildProcess;
  private readonly inputPipe: Duplex | undefined;
  private output = '';

  /** Starts one for the first job, which may be said to have HDF5 files. */
  static startAhead(readsHdf5: boolean): void {
    this.ahead = new DeviceProcess(undefined, readsHdf5 ? ['hdf5'] : []);
  }

  /** The one that was started ahead, unless it has been taken. */
  static takeAhead(): DeviceProcess | undefined {
    const { ahead } = this;
    this.ahead = undefined;
    return ahead;
  }

  /**
   * `node` is a stock Node executable; by default the one that runs this process. `expected` are the
   * workers' modules that it should begin to load.
   */
  constructor(node = process.execPath, expected: readonly string[] = []) {
    this.child = fork(builtScript('lib/main/runner/process.js'), expected, {
      execPath: node,
      execArgv: [],
      env: { UV_THREADPOOL_SIZE: FILE_THREADS, ...process.env },
      // Drivers print warnings about every back end they try, which only a crash makes useful.
      stdio: [
        'ignore',
        'ignore',
        process.env.BEAMBENCH_DEBUG ? 'inherit' : 'pipe',
        'ipc',
        'pipe',
        'pipe',
      ],
    });
    this.child.stderr?.on('data', (chunk: Buffer) => {
      this.output = (this.output + chunk.toString()).slice(-KEPT_OUTPUT);
    });
    const pipes = (this.child.stdio ?? []) as readonly unknown[] as readonly (Duplex | undefined)[];
    // A failure means that the process has gone, which `gone` reports.
    this.inputPipe = pipes[ARRAY_PIPES.input]?.on('error', () => undefined);
    const resultPipe = pipes[ARRAY_PIPES.result];
    const receiver = resultPipe && new ArrayReceiver(resultPipe);
    this.child.on('message', ({ headers, ...report }: Announcing<Report>) => {
      if (!headers || !receiver || report.type !== 'ended') return this.onReport(report);
      void receiver
        .receive(headers)
        .then((arrays) => ({ ...report.ending, arrays }), failureOf)
        .then((ending) => this.onReport({ type: 'ended', ending }));
    });
    this.gone = new Promise((resolve) => {
      this.child.on('close', (code, signal) => resolve(this.describeExit(code, signal)));
      this.child.on('error', (error) => {
        if (this.pid === undefined) resolve(`could not be started (${error.message})`);
      });
    });
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  get isAlive(): boolean {
    return this.child.connected && !this.child.killed;
  }

  send(command: Command, arrays: Arrays = {}): void {
    if (!this.isAlive) return;
    const pipe = Object.keys(arrays).length > 0 ? this.inputPipe : undefined;
    const message: Announcing<Command> = { ...command, headers: pipe && sendArrays(pipe, arrays) };
    // A failure means that the process has gone, which `gone` reports.
    this.child.send(message, () => undefined);
  }

  async kill(): Promise<void> {
    this.child.kill('SIGKILL');
    await this.gone;
  }

  /** Kills it, and lets this process end while the driver is still clearing up after it. */
  abandon(): void {
    this.child.kill('SIGKILL');
    for (const pipe of this.child.stdio ?? []) pipe?.destroy();
    this.child.channel?.unref();
    this.child.unref();
  }

  private describeExit(code: number | null, signal: string | null): string {
    if (signal === 'SIGKILL') return 'was killed, perhaps by the system for lack of memory';
    const lastError = this.output.split('\n').findLast((line) => /^\w*Error\b/.test(line));
    const how = signal ? `crashed with ${signal}` : `ended with status ${code}`;
    return lastError ? `${how} (${lastError.trim()})` : how;
  }
}

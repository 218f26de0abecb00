/** Desktop drivers reset a GPU that spends about two seconds in one submission. */
const TARGET_SECONDS = 0.1;
/** Below this, a measurement is mostly latency and says too little about the speed. */
const RELIABLE_SECONDS = 0.02;
const MAX_GROWTH = 16;

/** About a tenth of a second on the slowest device of each kind. */
const FIRST_ALLOWANCE = { hardware: 2 ** 32, software: 2 ** 24 };

interface Pace {
  operations: number;
  settled: boolean;
}

/** Learns, shader by shader, how many operations one submission may hold on this device. */
export class Pacer {
  private readonly paces = new Map<string, Pace>();

  constructor(private readonly software: boolean) {}

  allowance(shader: string): number {
    return this.paceOf(shader).operations;
  }

  /** Whether the allowance rests on a measurement long enough to trust. */
  isSettled(shader: string): boolean {
    return this.paceOf(shader).settled;
  }

  observe(shader: string, operations: number, seconds: number): void {
    this.paces.set(shader, {
      operations: operations * Math.min(TARGET_SECONDS / seconds, MAX_GROWTH),
      settled: seconds >= RELIABLE_SECONDS,
    });
  }

  private paceOf(shader: string): Pace {
    const operations = FIRST_ALLOWANCE[this.software ? 'software' : 'hardware'];
    return this.paces.get(shader) ?? { operations, settled: false };
  }
}

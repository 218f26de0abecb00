/** The user's file or option is at fault. The message names it, the cause and the remedy. */
export class InputError extends Error {
  override readonly name: string = 'InputError';
}

/** The device is missing, lost, or rejected a command. */
export class GpuError extends Error {
  override readonly name: string = 'GpuError';
}

/** The device refused an allocation. A smaller piece of work may still fit. */
export class OutOfMemoryError extends GpuError {
  override readonly name: string = 'OutOfMemoryError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A flag within a message, but not within a command that the message quotes. */
export const FLAG_IN_TEXT = /`[^`]*`|(?<![^\s(])--(no-)?([a-z][a-z0-9]*(?:-[a-z0-9]+)*)/g;

/** `half-acquisition` is the field `halfAcquisition`. */
export function keyOfFlag(words: string): string {
  return words.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
}

function firstFieldIn(message: string): string | undefined {
  const words = [...message.matchAll(FLAG_IN_TEXT)].find((match) => match[2])?.[2];
  return words && keyOfFlag(words);
}

/**
 * The user's file or option is at fault. The message names it, the cause and the remedy. It calls
 * options by their flags, which the window turns into its own labels.
 */
export class InputError extends Error {
  override readonly name: string = 'InputError';
  /** The key of the parameter to change, such as `center`. By default it is the message's first. */
  readonly field: string | undefined;

  constructor(message = '', options?: ErrorOptions & { readonly field?: string }) {
    super(message, options);
    this.field = options?.field ?? firstFieldIn(message);
  }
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

/** A copy of an error, of the same class and with the same properties. */
export function withMessage(error: Error, message: string): Error {
  const copy = Object.assign(new Error(message, { cause: error.cause }), error, { message });
  return Object.setPrototypeOf(copy, Object.getPrototypeOf(error) as object) as Error;
}

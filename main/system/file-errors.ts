import { constants } from 'node:os';
import { InputError, messageOf } from '../common/errors.js';

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'no such file or folder',
  ENOTDIR: 'a part of the path is not a folder',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EROFS: 'the file system is read-only',
  ELOOP: 'its symbolic links form a loop',
  ENAMETOOLONG: 'the name is too long',
};

const SYSTEM_CAUSES: Readonly<Record<string, string>> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the file is too large for this file system',
  EIO: 'the disk reported an input/output error',
  ESTALE: 'the share reported a stale file handle',
};

/** Transient errors, which NFS or a failing disk reports and a retry may get past. */
const TRANSIENT_CODES = [
  'EIO',
  'ESTALE',
  'ETIMEDOUT',
  'EAGAIN',
  'EBUSY',
  'EINTR',
  'ENOTCONN',
  'EHOSTDOWN',
  'EHOSTUNREACH',
  'ENETUNREACH',
  'ECONNRESET',
];

/** An error's fields that must survive its way out of a worker thread. */
export interface ErrorFields {
  readonly code?: string;
  /** Set if the message is already in plain words, and names the file. */
  readonly isExplained?: boolean;
}

/** Node 20 has no code for some errors, ESTALE and EDQUOT among them, and gives only the number. */
export function errorCode(error: unknown): string | undefined {
  const { code, errno = 0 } = (error ?? {}) as { code?: unknown; errno?: number };
  if (typeof code !== 'string') return undefined;
  if (!/^unknown/i.test(code)) return code;
  return Object.entries(constants.errno).find(([, number]) => number === -errno)?.[0] ?? code;
}

export function fieldsOf(error: unknown): ErrorFields {
  return { code: errorCode(error), isExplained: (error as ErrorFields | null)?.isExplained };
}

/** Whether trying again later may help. */
export function isTransient(error: unknown): boolean {
  return TRANSIENT_CODES.includes(errorCode(error) ?? '');
}

export { isTransient as isPassing };

export function isDiskFull(error: unknown): boolean {
  return ['ENOSPC', 'EDQUOT'].includes(errorCode(error) ?? '');
}

/**
 * A system error in plain words, with its code. It is the user's input that is at fault if the
 * path is.
 */
export function fileError(action: 'read' | 'write', path: string, error: unknown): Error {
  const { code, isExplained } = fieldsOf(error);
  if (code === undefined || isExplained) {
    return error instanceof Error ? error : new Error(messageOf(error));
  }
  const explained =
    code in CAUSES
      ? new InputError(`Cannot ${action} ${path}: ${CAUSES[code]}.`)
      : new Error(`Cannot ${action} ${path}: ${SYSTEM_CAUSES[code] ?? messageOf(error)}.`);
  return Object.assign(explained, { code, isExplained: true });
}

/** Awaits a file operation, and names the file if it fails. */
export async function naming<Result>(
  action: 'read' | 'write',
  path: string,
  operation: Promise<Result>,
): Promise<Result> {
  try {
    return await operation;
  } catch (error) {
    throw fileError(action, path, error);
  }
}

export function truncated(path: string): InputError {
  return new InputError(`${path} is truncated: it ends before its data do. Copy it again.`);
}

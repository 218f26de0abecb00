import { InputError, messageOf } from '../../gpu/core/errors.js';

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
};

/** What a share or a tired disk reports now and then, in the words of this file, Node or HDF5. */
const PASSING =
  /input\/output error|I\/O error|stale file handle|\b(EIO|ESTALE|ETIMEDOUT|EAGAIN|EBUSY|EINTR|ENOTCONN|EHOSTDOWN|EHOSTUNREACH|ENETUNREACH|ECONNRESET):|Unknown system error -116\b/;

/** Whether trying again later may help. It goes by the message, which is all that a thread passes on. */
export function isPassing(error: unknown): boolean {
  return PASSING.test(messageOf(error));
}

export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === 'string' ? code : undefined;
}

/** A system error in plain words. It is the user's input that is at fault if the path is. */
export function fileError(action: 'read' | 'write', path: string, error: unknown): Error {
  const code = errorCode(error);
  if (code === undefined) return error instanceof Error ? error : new Error(messageOf(error));
  if (code in CAUSES) return new InputError(`Cannot ${action} ${path}: ${CAUSES[code]}.`);
  return new Error(`Cannot ${action} ${path}: ${SYSTEM_CAUSES[code] ?? messageOf(error)}.`);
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

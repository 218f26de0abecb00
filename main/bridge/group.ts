// Many small jobs of one kind, which the device process runs together. All of it is plain data.

export interface GroupMember {
  /** Parsed, with absolute paths. */
  readonly params: Readonly<Record<string, unknown>>;
  /** Of one of its frames. */
  readonly pixels: number;
}

export interface Group {
  readonly members: readonly GroupMember[];
  /**
   * An empty folder for the members' outputs, which the caller then renames. Without one, their
   * results come back as arrays, named by `memberArrayName`.
   */
  readonly staging?: string;
  /** Whether HDF5 files that a SWMR writer has open may be read. */
  readonly readsSwmr: boolean;
}

/** A finished file or folder that waits for its name. */
export interface StagedOutput {
  readonly name: string;
  readonly temporary: string;
}

export type MemberEnding<Result = object> =
  | {
      readonly status: 'done';
      readonly result: Result;
      /** The main one first. */
      readonly staged: readonly StagedOutput[];
      readonly notices: readonly string[];
    }
  | { readonly status: 'failed'; readonly error: string; readonly badInput: boolean };

export interface GroupResult<Result = object> {
  readonly endings: readonly MemberEnding<Result>[];
}

export function memberArrayName(member: number, name: string): string {
  return `${member}/${name}`;
}

import { computed, signal } from '@preact/signals';
import type { JSX } from 'preact';
import type { FileKind } from '../../main/bridge/replies.js';
import type { Run } from '../../main/bridge/runs.js';
import { isJobName, type JobName } from '../../main/jobs/kinds.js';
import type { Documents, Use } from '../documents/documents.js';
import { workspace } from '../state.js';

/** Files that the user has dropped or chosen, by what the first one is. */
export interface Opened {
  readonly kind: FileKind | Use;
  readonly paths: readonly string[];
  /** A calibration that came with them, or lies beside them. */
  readonly poni?: string;
  readonly hasBroughtPoni: boolean;
}

/** All that the rest of the window knows of a workspace. */
export interface Workspace {
  /** The window's state keeps this, so it never changes. */
  readonly name: string;
  readonly title: string;
  readonly View: () => JSX.Element;
  /** Loads what it needs before it is first drawn. */
  readonly connect?: () => Promise<unknown>;
  readonly documents?: Documents;
  /** The kinds of file that it opens. */
  readonly takes?: readonly Opened['kind'][];
  /** Those that are opened as images while it is shown. */
  readonly adopts?: readonly FileKind[];
  readonly open?: (files: Opened) => void | Promise<void>;
  /** Set if, while it is shown, it takes any file before that is identified. */
  readonly openAny?: (path: string) => void;
  /** For each of its kinds of job, how to put an earlier run back. */
  readonly reopen?: Readonly<Partial<Record<JobName, (run: Run) => void>>>;
}

/** app.tsx sets these, so that a workspace can send the user to another without importing all. */
export const workspaces = signal<readonly Workspace[]>([]);

export const shown = computed(
  () => workspaces.value.find(({ name }) => name === workspace.value) ?? workspaces.value[0],
);

/** Undefined if no workspace shows such a run. */
export function reopenerOf(run: Run): (() => void) | undefined {
  for (const { name, reopen } of workspaces.value) {
    const putBack = isJobName(run.kind) ? reopen?.[run.kind] : undefined;
    if (!putBack) continue;
    return (): void => {
      putBack(run);
      workspace.value = name;
    };
  }
  return undefined;
}

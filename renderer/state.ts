// What the whole window shares: its remembered settings, the jobs, and messages.
import { computed, effect, signal, type Signal } from '@preact/signals';
import type { JobState, Replies } from '../main/bridge/replies.js';
import { InputError, messageOf } from '../main/common/errors.js';
import type { JobKind } from '../main/jobs/kind.js';
import { jobKind, type JobName } from '../main/jobs/kinds.js';
import { forAnotherRun, outputsOf } from '../main/jobs/roles.js';
import { call } from './bridge.js';

const SAVE_DELAY_MS = 300;
const POLL_PAUSE_MS = 100;
const RETRY_MS = 1000;
const UNAUTHORIZED = 401;

/** A job's options as they were typed. */
export type Params = Readonly<Record<string, unknown>>;

let hasPolled = false;
const kept = new Map<string, Signal<unknown>>();
const forms = new Map<string, JobKind>();
const groups = new Map<string, string>();
const replaceable = new Set<string>();

/**
 * A signal that is saved with the window's state, and restored at the next start. Those of a `group`
 * are saved together, so that two pages cannot leave a mixture.
 */
export function remembered<Value>(name: string, initial: Value, group = name): Signal<Value> {
  const value = signal(initial);
  groups.set(name, group);
  kept.set(name, value);
  return value;
}

/** The same for a form's values, but for those that hold for one run. */
export function rememberedForm(
  name: string,
  kind: JobName,
  initial: Params = {},
  group = name,
): Signal<Params> {
  forms.set(name, jobKind(kind));
  return remembered(name, initial, group);
}

/** Whether something that was saved can stand for a value. */
export function isAlike(saved: unknown, value: unknown): boolean {
  return (
    saved !== null && typeof saved === typeof value && Array.isArray(saved) === Array.isArray(value)
  );
}

function lasting(name: string, value: unknown): unknown {
  const kind = forms.get(name);
  return kind ? forAnotherRun(kind, value as Params) : value;
}

export interface Action {
  readonly label: string;
  readonly run: () => Promise<unknown> | void;
}

export interface Message {
  readonly text: string;
  readonly isError: boolean;
  /** The option that an error is about. */
  readonly field?: string;
  readonly actions?: readonly Action[];
  /** Set for a report that the user would not get again. Any other goes when its cause may have. */
  readonly stays?: boolean;
}

export const workspace = remembered('workspace', 'home');
export const theme = remembered<'system' | 'light' | 'dark'>('theme', 'system');
export const recent = remembered<readonly string[]>('recent', []);

export const places = signal<Omit<Replies['state'], 'state'>>({
  samples: '',
  scratch: '',
  separator: '/',
});
export const isRestored = signal(false);
export const jobs = signal<readonly JobState[]>([]);
/** `refused` is by a server that has been started since, under another token. */
export const connection = signal<'open' | 'lost' | 'refused'>('open');
export const message = signal<Message | undefined>(undefined);
/** The latest job whose failure the user has closed, or answered with an edit. */
export const closedFailure = signal(0);

const darkQuery = matchMedia('(prefers-color-scheme: dark)');
const prefersDark = signal(darkQuery.matches);
darkQuery.addEventListener('change', () => (prefersDark.value = darkQuery.matches));
export const isDark = computed(() =>
  theme.value === 'system' ? prefersDark.value : theme.value === 'dark',
);

export function say(text: string, isError = false): void {
  message.value = { text, isError };
}

/** For when the user turns to another file or workspace. */
export function dropMessage(): void {
  if (!message.value?.stays) message.value = undefined;
}

/** For when the user changes an option, which may mend what was refused. */
export function dropRefusals(): void {
  if (message.value?.isError) dropMessage();
  const latest = jobs.value.at(-1);
  if (latest?.field !== undefined || latest?.existing) closedFailure.value = latest.id;
}

/** Starts something that the user asked for, and shows why if it fails. */
export function attempt(work: () => Promise<unknown>): void {
  message.value = undefined;
  work().catch((error: unknown) => {
    const field = error instanceof InputError ? error.field : undefined;
    message.value = { text: messageOf(error), isError: true, field };
  });
}

/** A button's handler for starting a job, which a double click starts once. */
export function starting(work: () => Promise<unknown>): (event: MouseEvent) => void {
  return ({ detail: clicks }) => void (clicks <= 1 && attempt(work));
}

/** Holds until a form's next run that writes the file. */
export function allowReplacing(path: string): void {
  replaceable.add(path);
}

export function isActive({ status }: JobState): boolean {
  return status === 'waiting' || status === 'running';
}

/** Queues a form's job, which uses up the form's consent to replace files. */
export async function submitForm(
  kind: JobName,
  params: Params,
  form: Signal<Params>,
): Promise<void> {
  form.value = forAnotherRun(jobKind(kind), form.value);
  const replaces = outputsOf(jobKind(kind), params).filter((path) => replaceable.delete(path));
  await call('submit', { kind, params, replaces });
}

/** Queues a job and gives it once it is done; undefined if it fails, which the queue's panel shows. */
export async function runJob(
  kind: JobName,
  params: Params,
  replaces?: string[],
): Promise<JobState | undefined> {
  const { id } = await call('submit', { kind, params, replaces });
  return new Promise((resolve) => {
    const stop = effect(() => {
      const job = jobs.value.find((candidate) => candidate.id === id);
      if (!job || isActive(job)) return;
      queueMicrotask(() => stop());
      resolve(job.status === 'done' ? job : undefined);
    });
  });
}

/** Tells a workspace of each job that ends well, even one that was started before a reload. */
export function onJobDone(listener: (job: JobState) => void): void {
  let active = new Set<number>();
  let newest: number | undefined;
  jobs.subscribe((all) => {
    for (const job of all) {
      const isNews = active.has(job.id) || (newest !== undefined && job.id > newest);
      if (isNews && job.status === 'done') listener(job);
    }
    active = new Set(all.filter(isActive).map(({ id }) => id));
    if (hasPolled) newest = all.at(-1)?.id ?? 0;
  });
}

async function followJobs(): Promise<void> {
  for (let since = -1; connection.value !== 'refused';) {
    const reply = await call('jobs', { since }).catch((error: Error) => {
      connection.value = error.cause === UNAUTHORIZED ? 'refused' : 'lost';
    });
    if (reply) connection.value = 'open';
    hasPolled ||= reply !== undefined;
    if (reply && reply.version !== since) jobs.value = reply.jobs;
    since = reply?.version ?? -1;
    await new Promise((resolve) => setTimeout(resolve, reply ? POLL_PAUSE_MS : RETRY_MS));
  }
}

/** Calls `save` once what `watch` reads has come to rest, or when the page goes before that. */
export function saveAtRest(watch: () => unknown, save: () => void): void {
  effect(() => {
    watch();
    const timer = setTimeout(save, SAVE_DELAY_MS);
    return () => clearTimeout(timer);
  });
  addEventListener('beforeunload', save);
}

/** Only what this page has changed is saved, since other pages have changes of their own. */
function keepSaving(): void {
  const present = (): [string, unknown][] => [...kept].map(([name, { value }]) => [name, value]);
  const saved = new Map(present());
  saveAtRest(present, () => {
    const changed = present().filter(([name, value]) => saved.get(name) !== value);
    const changedGroups = new Set(changed.map(([name]) => groups.get(name)));
    const changes = present().filter(([name]) => changedGroups.has(groups.get(name)));
    if (changes.length === 0) return;
    for (const [name, value] of changes) saved.set(name, value);
    const state = Object.fromEntries(changes.map(([name, value]) => [name, lasting(name, value)]));
    // What could not be saved goes with the next change.
    call('saveState', { state }).catch(() => changes.forEach(([name]) => saved.delete(name)));
  });
}

export async function connect(): Promise<void> {
  const { state, ...folders } = await call('state', {});
  places.value = folders;
  for (const [name, value] of kept) {
    if (isAlike(state[name], value.peek())) value.value = lasting(name, state[name]);
  }
  isRestored.value = true;
  keepSaving();
  effect(() => void (document.documentElement.dataset.theme = isDark.value ? 'dark' : 'light'));
  void followJobs();
}

/** A colour of the current theme, for canvases. */
export function themeColour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

import { signal } from '@preact/signals';
import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { InputError, messageOf } from '../../main/common/errors.js';
import { useProblem } from '../forms/problems.js';

/** Counts up when a file that is shown has changed on the disk. */
export const filesChanged = signal(0);

export interface Loading<Value> {
  /** The latest that has arrived. It stays while the next is on its way. */
  readonly value?: Value;
  readonly error?: string;
  readonly isBusy: boolean;
}

export interface LoadOptions {
  /** How long the key must stay the same first. */
  readonly delay?: number;
  /** Whether to start without waiting for the last, because the other side ends that itself. */
  readonly overtakes?: boolean;
  /** Set if its options are not the form's, so that a field of the same name is not blamed. */
  readonly hasOwnOptions?: boolean;
}

/**
 * Loads whenever `key` or a shown file changes, one at a time, skipping keys that came and went
 * meanwhile. An error about an option is also shown at its field.
 */
export function useLoad<Value>(
  key: unknown,
  load: (() => Promise<Value>) | undefined,
  options: LoadOptions = {},
): Loading<Value> {
  const [state, setState] = useState<Loading<Value> & { field?: string }>({ isBusy: false });
  useProblem(options.hasOwnOptions ? undefined : state.field, state.error);
  const latest = useRef<Promise<unknown>>(Promise.resolve());
  useLayoutEffect(() => {
    if (!load) return setState({ isBusy: false });
    let isCurrent = true;
    const run = async (): Promise<void> => {
      if (!isCurrent) return;
      try {
        const value = await load();
        if (isCurrent || !options.overtakes) setState({ value, isBusy: !isCurrent });
      } catch (error) {
        const field = error instanceof InputError ? error.field : undefined;
        if (isCurrent) setState({ error: messageOf(error), field, isBusy: false });
      }
    };
    setState(({ value }) => ({ value, isBusy: true }));
    const timer = setTimeout(() => {
      latest.current = options.overtakes ? run() : latest.current.then(run);
    }, options.delay);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [JSON.stringify(key), load === undefined, filesChanged.value]);
  return load ? state : { isBusy: false };
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

export function useSize(element: RefObject<HTMLElement>): Size {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) =>
      setSize({ width: Math.floor(contentRect.width), height: Math.floor(contentRect.height) }),
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return size;
}

/** Follows the pointer from a press until its release. */
export function drag(
  press: PointerEvent,
  onMove: (event: PointerEvent) => void,
  onEnd?: () => void,
): void {
  const stop = new AbortController();
  const end = (): void => {
    stop.abort();
    onEnd?.();
  };
  press.preventDefault();
  addEventListener('pointermove', onMove, { signal: stop.signal });
  for (const name of ['pointerup', 'pointercancel'])
    addEventListener(name, end, { signal: stop.signal });
}

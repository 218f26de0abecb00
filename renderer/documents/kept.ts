// What views keep in their document, so that it outlasts a change of tab and a reload.
import { computed, signal, type Signal } from '@preact/signals';
import { createContext } from 'preact';
import { useContext, useMemo } from 'preact/hooks';
import type { Snapshot } from './undo.js';

/** Outside a document, it lasts as long as the page. */
export const KeptViews = createContext<Signal<Snapshot>>(signal({}));

/** The path of the data that are shown, after which exports are named. */
export const DataPath = createContext<string | undefined>(undefined);

/** Like `useState`, for what JSON can hold. */
export function useKept<Value>(name: string, initial: Value): [Value, (value: Value) => void] {
  const views = useContext(KeptViews);
  const own = useMemo(() => computed(() => views.value[name] as Value | undefined), [views, name]);
  return [
    own.value ?? initial,
    (value): void => void (views.value = { ...views.value, [name]: value }),
  ];
}

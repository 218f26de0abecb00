import type { JSX } from 'preact';

export function Features(): JSX.Element {
  return <main />;
}

import type { JSX } from 'preact';

export function Slime(): JSX.Element {
  return <main />;
}

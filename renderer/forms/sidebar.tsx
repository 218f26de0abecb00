// The column with a workspace's form, which can be dragged wider or given the whole window.
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { clamp } from '../../main/common/numbers.js';
import { fileName } from '../format.js';
import { remembered } from '../state.js';
import { Maximise } from '../widgets/controls.js';
import { drag } from '../widgets/hooks.js';

const USUAL_WIDTH = 290;
const LEAST_WIDTH = 240;
const KEY_STEPS: Readonly<Record<string, number | undefined>> = { ArrowLeft: -20, ArrowRight: 20 };

const width = remembered('layout.form', USUAL_WIDTH);

function resize(wanted: number): void {
  width.value = Math.round(clamp(wanted, LEAST_WIDTH, 0.7 * innerWidth));
}

interface SidebarProps {
  /** The files that the form is about. */
  readonly paths?: readonly string[];
  /** Its heading without any. */
  readonly title: string;
  readonly onOpen?: () => void;
  readonly children: ComponentChildren;
}

export function Sidebar({ paths = [], title, onOpen, children }: SidebarProps): JSX.Element {
  const [isMaximised, setMaximised] = useState(false);
  return (
    <aside class={isMaximised ? 'maximised' : ''} style={{ width: width.value }}>
      <div class="subject">
        <h1 title={paths.at(0)}>
          {paths.length > 0 ? fileName(paths[0]) : title}
          {paths.length > 1 && ` and ${paths.length - 1} more`}
        </h1>
        {onOpen && <button onClick={onOpen}>Open…</button>}
        <Maximise name="the form" isOn={isMaximised} onChange={setMaximised} />
      </div>
      {children}
      <div
        class="edge"
        role="separator"
        aria-label="Width of the form"
        aria-orientation="vertical"
        aria-valuenow={width.value}
        tabIndex={0}
        onPointerDown={(press) => drag(press, ({ clientX }) => resize(clientX))}
        onKeyDown={({ key }) => resize(width.value + (KEY_STEPS[key] ?? 0))}
        onDblClick={() => resize(USUAL_WIDTH)}
      />
    </aside>
  );
}

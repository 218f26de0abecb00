import type { JSX } from 'preact';
import { fileName } from '../../format.js';
import { chooseAndOpen, openPaths } from '../../shell/open.js';
import { attempt, isActive, jobs, recent, starting, workspace } from '../../state.js';
import { compare } from '../lab/state.js';
import { openSample } from './samples.js';

interface Card {
  readonly title: string;
  readonly text: string;
  readonly picture: JSX.Element;
  readonly start: () => Promise<void>;
}

const SPOTS = Array.from({ length: 46 }, (_, spot) => [Math.sqrt(spot + 1) * 5.4, 2.4 * spot]);

const CARDS: readonly Card[] = [
  {
    title: 'Tomography',
    text: 'Reconstruct a phantom and turn it in 3-D',
    picture: (
      <>
        <ellipse rx="30" ry="37" />
        <ellipse cx="-10" cy="-2" rx="6" ry="16" transform="rotate(-14)" />
        <ellipse cx="11" cy="-3" rx="5" ry="12" transform="rotate(16)" />
        <circle cy="22" r="4" />
      </>
    ),
    start: () => openSample('tomo'),
  },
  {
    title: 'Powder',
    text: 'Integrate a sweep of ceria as it warms',
    picture: (
      <>
        {[13, 16, 24, 29, 31, 38].map((radius) => (
          <circle r={radius} />
        ))}
      </>
    ),
    start: () => openSample('powder'),
  },
  {
    title: 'Crystal',
    text: 'Find the spots and hits in still shots',
    picture: (
      <>
        {SPOTS.map(([radius, angle]) => (
          <circle cx={radius * Math.cos(angle)} cy={radius * Math.sin(angle)} r="1" />
        ))}
      </>
    ),
    start: () => openSample('crystal'),
  },
  {
    title: 'Drift',
    text: 'Match the frames of a stack and align them',
    picture: (
      <>
        {[-10, 0, 10].map((offset) => (
          <rect x={offset - 26} y={-offset - 22} width="52" height="44" rx="2" />
        ))}
      </>
    ),
    start: () => openSample('drift'),
  },
  {
    title: 'Kernel lab',
    text: 'Check and time two kernels side by side',
    picture: (
      <path d="M-42 28H42M-40 28C-26 28-26-30-18-30S-10 28 4 28M-4 28C10 28 10-12 19-12S28 28 42 28" />
    ),
    start: () => {
      workspace.value = 'lab';
      return compare();
    },
  },
];

export function Home(): JSX.Element {
  const isSimulating = jobs.value.some((job) => job.kind === 'sample' && isActive(job));
  return (
    <main class="home">
      <div class="welcome">
        <section class="dropzone">
          <h1>Drop a scan, a volume, a detector's frames or images here</h1>
          <p class="caption">
            Data Exchange, NXtomo, Eiger and NXmx HDF5 · TIFF · OME-Zarr · FITS · miniCBF · EDF ·
            SMV · mar345 · NumPy · PONI · PNG · JPEG
          </p>
          <div class="row">
            <button class="primary" onClick={() => attempt(() => chooseAndOpen())}>
              Open files…
            </button>
            <button onClick={() => attempt(() => chooseAndOpen('folder'))}>Open folder…</button>
          </div>
        </section>
        <h2>Or try a simulated sample</h2>
        <div class="cards">
          {CARDS.map(({ title, text, picture, start }) => (
            <button key={title} class="card" disabled={isSimulating} onClick={starting(start)}>
              <svg viewBox="-48 -42 96 84" aria-hidden="true">
                {picture}
              </svg>
              <b>{title}</b>
              <span class="caption">{text}</span>
            </button>
          ))}
        </div>
        {recent.value.length > 0 && <h2>Recent</h2>}
        <div>
          {recent.value.map((path) => (
            <button key={path} class="item" onClick={() => attempt(() => openPaths([path]))}>
              <span>{fileName(path)}</span>
              <span class="caption">{path}</span>
            </button>
          ))}
        </div>
      </div>
    </main>
  );
}

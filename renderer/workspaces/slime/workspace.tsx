import type { JSX } from 'preact';
import { Views } from '../../widgets/views.js';
import { ChunkMap } from './chunk-map.js';
import { SearchForm } from './form.js';
import { HitList } from './hit-list.js';
import './slime.css';

export function Slime(): JSX.Element {
  return (
    <>
      <SearchForm />
      <main>
        <Views name="slime">
          <ChunkMap />
          <HitList />
        </Views>
      </main>
    </>
  );
}

import type { JSX } from 'preact';
import { ChunkMap } from './chunk-map.js';
import { SearchForm } from './form.js';
import { HitList } from './hit-list.js';
import './slime.css';

export function Slime(): JSX.Element {
  return (
    <>
      <SearchForm />
      <main>
        <div class="views slime">
          <ChunkMap />
          <HitList />
        </div>
      </main>
    </>
  );
}

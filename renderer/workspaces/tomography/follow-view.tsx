// The middle slice of the newest complete scan in the folder of the open one.
import type { JSX } from 'preact';
import { withoutRoles } from '../../../main/jobs/roles.js';
import { reconstruct } from '../../../main/jobs/tomography/reconstruct/schema.js';
import { FollowStatus, FollowSwitch, useFollowing } from '../../documents/follow.js';
import { fileName } from '../../format.js';
import { attempt } from '../../state.js';
import { Notes } from '../../widgets/controls.js';
import { useLoad } from '../../widgets/hooks.js';
import { pixelOf } from '../../widgets/planes.js';
import { ImageView } from '../../widgets/image-view.js';
import { openPaths } from '../../shell/open.js';
import { previewSlice, sliceParams } from './slice-preview.js';
import { documents, params } from './state.js';

export const follow = new FollowSwitch(documents);

export function FollowView({ path }: { path: string }): JSX.Element {
  // Each scan gets its own centre.
  const options = withoutRoles(reconstruct, sliceParams(params.value), ['input', 'measurement']);
  const following = useFollowing({ path, jobs: { reconstruct: options } });
  const newest = following.value?.newest;
  const slice = useLoad(
    [newest, options],
    newest &&
      (async () => {
        const row = newest.rows >> 1;
        const rows = `${row}:${row + 1}`;
        const made = await previewSlice({ ...options, input: newest.path, rows });
        return { ...made, input: newest.path, row };
      }),
  );
  const { value } = slice;
  return (
    <>
      <FollowStatus kind="reconstruct" following={following.value} />
      <div class="views">
        <ImageView
          title="Newest slice"
          empty="Waiting for a complete scan."
          loading={newest ? slice : { ...following, value: undefined }}
          detail={value?.row}
          pixel={pixelOf({ pixelMicrons: value?.voxelMicrons })}
          tools={
            value && (
              <>
                <span class="caption">
                  {fileName(value.input)}, row {value.row}, centre {value.center}
                </span>
                <button
                  class="quiet"
                  onClick={() => attempt(() => openPaths([value.input], 'scan'))}
                >
                  Open this scan
                </button>
              </>
            )
          }
          controls={<Notes notes={value?.notices} />}
        />
      </div>
    </>
  );
}

import { contentKey } from '../formats/content-key.js';
import { Recent, type Entry } from '../formats/recent.js';

/** The keys of `reuse` for what is costly, and depends on the detector but on no frame or open file. */
const LASTING = ['map', 'range', 'model gaps'];
const LASTING_MARK = 'lasting ';

/**
 * What the jobs of a group work out once for all of them. Pixel maps go to `lasting`, for later
 * groups too. They are found by their masks' contents, since each job makes a mask of its own.
 */
export class GroupCache extends Recent {
  constructor(
    budgetBytes: number,
    private readonly lasting: Recent,
  ) {
    super(budgetBytes);
  }

  override keyOf(parts: readonly unknown[]): string {
    const lasts = LASTING.some((name) => name === parts[0]);
    return lasts ? LASTING_MARK + contentKey(parts) : super.keyOf(parts);
  }

  override find(key: string): Entry | undefined {
    return key.startsWith(LASTING_MARK) ? this.lasting.find(key) : super.find(key);
  }

  override add(key: string, entry: Entry): void {
    if (key.startsWith(LASTING_MARK)) this.lasting.add(key, entry);
    else super.add(key, entry);
  }
}

import { InputError } from '../common/errors.js';

/** What holds for one run besides its options, and is not kept in the history. */
export interface Consent {
  /** Outputs that the user has agreed to replace, where `force` would allow all. */
  readonly replaces?: readonly string[];
  /** Files that were read to set the job up. They are spared like its inputs. */
  readonly spares?: readonly string[];
  /** Set if incomplete input is to fail the job, and not to give a result marked as partial. */
  readonly refusesPartial?: boolean;
}

/** A refusal that consent to replace `paths` would lift. */
export class OutputsExist extends InputError {
  constructor(readonly paths: readonly string[]) {
    const [first, ...others] = paths;
    super(
      others.length === 0
        ? `${first} exists already. Add --force to replace it.`
        : `${first} exists already, and so ${others.length === 1 ? 'does' : 'do'} ` +
            `${others.join(' and ')}. Add --force to replace them.`,
    );
  }
}

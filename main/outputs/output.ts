/** An output that is being written under a hidden name. */
export interface Output {
  /** The name that the user gave, for messages. */
  readonly name: string;
  /** Where to write: an empty file or folder. */
  readonly temporary: string;
  /** Hidden folders that will make room for it. */
  readonly displaces?: readonly string[];
}

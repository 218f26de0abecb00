/** One thing that is known of an input. */
export interface Fact {
  readonly name: string;
  /** In words, with its unit. */
  readonly value: string;
  /**
   * Whether an option says so, or the input, or it follows from what the input holds, or it is a
   * mere default.
   */
  readonly origin: 'typed' | 'read' | 'inferred' | 'assumed';
  /** Where it was read, or what it follows from. */
  readonly source: string;
}

/** The answers that VS Code is waiting for, which something else must not overtake. */
export class PendingAnswers {
  private readonly answers = new Set<Promise<unknown>>();

  get isEmpty(): boolean {
    return this.answers.size === 0;
  }

  /** Returns an answer, which is pending until it has come. */
  async track<Answer>(asked: Answer | Thenable<Answer>): Promise<Answer> {
    const answer = Promise.resolve(asked);
    this.answers.add(answer);
    try {
      return await answer;
    } finally {
      this.answers.delete(answer);
    }
  }

  /** Waits until those that are pending now have come, and have left for VS Code's window. */
  async sent(): Promise<void> {
    await Promise.allSettled(this.answers);
    await new Promise((resume) => setTimeout(resume));
  }
}

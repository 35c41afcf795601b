// The line to `foto serve`. Each change names the revision that it was made on, so that no tab overwrites another.

import { type Answer, unpack } from "./data";

const CONFLICT = 409;

export type Notice = { text: string; failed: boolean } | null;

/** What a request reads and changes of the page's state. */
interface Client {
  readonly answer: Answer;
  readonly looks: { busy: boolean; notice: Notice };
  replace(answer: Answer): void;
  show(change: { busy?: boolean; notice?: Notice }): void;
}

export class Server {
  private notes: Promise<unknown> = Promise.resolve();

  constructor(private token: string) {}

  async load<Content>(part: string): Promise<Content> {
    return unpack<Content>(await (await this.request(part)).arrayBuffer());
  }

  /** Sends a change and shows the new answer, or the reason why there is none. */
  async change(state: Client, action: string, details: object = {}): Promise<boolean> {
    const done = await this.attempt(state, action, details, async (response) => {
      state.replace(await unpack<Answer>(await response.arrayBuffer()));
      state.show({ notice: { text: state.answer.session?.message ?? "", failed: false } });
      return true;
    });
    return done ?? false;
  }

  /** Sends a judgement in the background, after those before it, so that the judge never waits. */
  note(state: Client, judgement: object): void {
    if (state.answer.session) state.answer.session.unsaved = true;
    if (state.looks.notice?.failed === false) state.show({ notice: null });
    const failed = (error: Error) => state.show({ notice: { text: error.message, failed: true } });
    this.notes = this.notes.then(() => this.request("note", judgement)).catch(failed);
  }

  ask<Reply>(state: Client, question: string, details: object): Promise<Reply | undefined> {
    return this.attempt<Reply>(state, question, details, (response) => response.json());
  }

  private async attempt<Reply>(
    state: Client,
    action: string,
    details: object,
    read: (response: Response) => Promise<Reply>,
  ): Promise<Reply | undefined> {
    if (state.looks.busy) return;
    state.show({ busy: true, notice: null });
    try {
      await this.notes;
      return await read(await this.request(action, { ...details, revision: state.answer.session?.revision }));
    } catch (error) {
      const { message, cause } = error as Error;
      if (cause === CONFLICT) state.replace(await this.load<Answer>("answer"));
      state.show({ notice: { text: message, failed: true } });
    } finally {
      state.show({ busy: false });
    }
  }

  private async request(path: string, body?: object): Promise<Response> {
    const response = await fetch(`/api/${path}`, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${this.token}`, "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
    }).catch(() => {
      throw new Error("The server does not answer. Is foto serve still running?");
    });
    if (!response.ok) throw new Error(await response.text(), { cause: response.status });
    return response;
  }
}

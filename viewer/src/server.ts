// Sends changes in the order in which they were made, and takes the server's new answers, part by part.

import { type Answer, type Corpus, unpack } from "./data";
import { CONFLICT, type Line, RESTARTED, type Status, UNREACHABLE } from "./line";

/** Milliseconds between two questions for news: while some are expected, and otherwise. */
const [SOON, LATER] = [120, 1500];

export type Notice = { text: string; failed: boolean } | null;

export interface Link {
  /** How many changes are not yet on disk. */
  waiting: number;
  /** Why nothing can be saved at present. */
  down: string | null;
  progress: Status["progress"];
}

/** What a request reads and changes of the page's state. */
interface Client {
  readonly answer: Answer;
  readonly looks: { link: Link; notice: Notice };
  replace(answer: Answer): void;
  show(change: { link?: Link; notice?: Notice }): void;
}

type Parts = Record<string, object>;

export class Server {
  private queue: Promise<unknown> = Promise.resolve();
  private parts: Parts = {};
  /** Rises at each failure. What was queued behind it is given up too, since it was made on a false belief. */
  private failures = 0;
  private asking = 0;
  private timer = 0;
  private trouble = "";
  /** Whether the texts or the score are others now, so that the page starts afresh without asking. */
  reloading = false;

  constructor(private line: Line) {}

  async corpus(): Promise<Corpus> {
    return unpack<Corpus>(await this.line.request("corpus"));
  }

  /** The server leaves out the parts that the page holds. */
  async answer(action = "answer", details: object = {}): Promise<Answer> {
    const packed = await this.line.request(action, { ...details, held: Object.keys(this.parts) });
    const { parts, ...outline } = await unpack<Answer & { parts: Parts }>(packed);
    const known = { ...this.parts, ...parts };
    this.parts = {};
    const filled = <Whole extends { uses?: string[] }>(whole: Whole): Whole => {
      for (const tag of whole.uses ?? []) {
        this.parts[tag] = known[tag];
        Object.assign(whole, known[tag]);
      }
      return whole;
    };
    return filled({ ...outline, aspects: outline.aspects.map(filled) });
  }

  /** Resolves to whether the change is on disk. If it is not, a notice says why. A function is asked in its turn. */
  change(state: Client, action: string, details: object | (() => object) = {}): Promise<boolean> {
    const failures = this.failures;
    this.tell(state, { waiting: state.looks.link.waiting + 1 });
    return this.inTurn(async () => {
      const { revision, texts } = state.answer.session ?? {};
      try {
        if (failures !== this.failures) return false;
        const fields = typeof details === "function" ? details() : details;
        this.take(state, await this.answer(action, { ...fields, revision, texts }));
        const text = state.answer.session?.message;
        state.looks.notice = text ? { text, failed: false } : null;
        return true;
      } catch (error) {
        const { message, cause } = error as Error;
        if (cause === CONFLICT) await this.refresh(state).catch(() => {});
        const lost = state.looks.link.waiting;
        this.failures++;
        const text =
          cause && lost < 2 ? message : `${message} Your last ${lost > 1 ? "changes were" : "change was"} not saved.`;
        state.looks.notice = { text, failed: true };
        return false;
      } finally {
        this.tell(state, { waiting: state.looks.link.waiting - 1 });
        this.watch(state, SOON);
      }
    });
  }

  /** A question comes after the changes before it, and holds up none. */
  async ask<Reply>(state: Client, question: string): Promise<Reply | undefined> {
    await this.queue;
    this.asking++;
    this.watch(state, SOON);
    try {
      return await this.line.ask<Reply>(question, {});
    } catch (error) {
      state.show({ notice: { text: (error as Error).message, failed: true } });
    } finally {
      this.asking--;
    }
  }

  /** Follows the map, other tabs and other commands. */
  watch(state: Client, delay = SOON): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(async () => {
      const { link } = state.looks;
      try {
        const { version, busy, progress, trouble } = await this.line.ask<Status>("status");
        if (version !== state.answer.session?.version) await this.inTurn(() => this.refresh(state, version));
        const { notice } = state.looks;
        if (notice?.text.startsWith(UNREACHABLE))
          state.show({ notice: { ...notice, text: notice.text.replace(UNREACHABLE, "The server answers again.") } });
        if (link.down || String(progress) !== String(link.progress)) this.tell(state, { down: null, progress });
        if (trouble && trouble !== this.trouble) state.show({ notice: { text: trouble, failed: true } });
        this.trouble = trouble;
        this.watch(state, busy || this.asking ? SOON : LATER);
      } catch (error) {
        const [{ message }, { notice }] = [error as Error, state.looks];
        if (message === RESTARTED && link.down !== message) {
          const lost = notice?.failed ? notice.text.replace(UNREACHABLE, "").replace(RESTARTED, "") : "";
          state.looks.notice = { text: message + lost, failed: true };
        }
        if (link.down !== message) this.tell(state, { down: message, progress: null });
        this.watch(state, LATER);
      }
    }, delay);
  }

  private async refresh(state: Client, version = Infinity): Promise<void> {
    const before = state.answer.session;
    if (version <= (before?.version ?? 0)) return;
    const answer = await this.answer();
    // Another's change may have outdated what the last message says.
    if (answer.session?.revision !== before?.revision && !state.looks.notice?.failed) state.looks.notice = null;
    this.take(state, answer);
  }

  private take(state: Client, answer: Answer): void {
    if (answer.session?.texts === state.answer.session?.texts) state.replace(answer);
    else {
      this.reloading = true;
      location.reload();
    }
  }

  private inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    const done = this.queue.then(work);
    this.queue = done.catch(() => {});
    return done;
  }

  private tell(state: Client, news: Partial<Link>): void {
    state.show({ link: { ...state.looks.link, ...news } });
  }
}

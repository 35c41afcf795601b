// The line to `foto serve`.

export const UNREACHABLE = "The server does not answer. Is foto serve still running?";
export const RESTARTED =
  "foto serve was started again, under a new address. Use the tab that it opened, or the address that it printed.";
export const CONFLICT = 409;
const NO_TOKEN = 401;

export interface Status {
  /** Rises whenever there is a new answer to fetch. */
  version?: number;
  /** Whether figures or a map are still to come. */
  busy?: boolean;
  progress: [stage: string, done: number, total: number] | null;
  trouble: string;
  /** Only while the server has no analysis. */
  intake?: { largest: number; tooLarge: string; formats: string[] };
}

export class Line {
  constructor(private token: string) {}

  /** An error's cause is the answer's status, if there was an answer. */
  async request(path: string, body?: object): Promise<Blob> {
    const unreachable = (): never => {
      throw new Error(UNREACHABLE);
    };
    const response = await fetch(`/api/${path}`, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${this.token}` },
      body: body instanceof Blob ? body : body && JSON.stringify(body),
    }).catch(unreachable);
    const content = new Blob([await response.arrayBuffer().catch(unreachable)]);
    if (response.status === NO_TOKEN) throw new Error(RESTARTED);
    if (!response.ok) throw new Error(await content.text(), { cause: response.status });
    return content;
  }

  async ask<Reply>(path: string, body?: object): Promise<Reply> {
    return JSON.parse(await (await this.request(path, body)).text());
  }
}

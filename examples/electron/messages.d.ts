// What the page and `terminals.js` say to each other.

/** From the page. `id` names a tab: for `new`, the one whose folder and size to take. */
export type Request = { id?: string } & (
  | { type: 'new' }
  | { type: 'input'; data: string | Uint8Array }
  | { type: 'resize'; cols: number; rows: number }
  | { type: 'ack'; length: number }
  // Answered by `closed`, or by `busy`. Once the user agrees, `end` closes a busy tab.
  | { type: 'close' }
  | { type: 'end' }
);

/** To the page. */
export type Report =
  | { type: 'opened'; id: string; cols: number; rows: number; label: Label }
  | { type: 'output'; id: string; text: string }
  | { type: 'resized'; id: string; cols: number; rows: number }
  | { type: 'label'; id: string; label: Label }
  | { type: 'busy'; id: string; programs: string[] }
  | { type: 'closed'; id: string }
  // Follows the `opened` of each tab that was there before the page.
  | { type: 'restored' }
  | { type: 'error'; message: string };

export interface Label {
  title: string;
  folder: string;
  /** The last command's or, once it has exited, the shell's. */
  status: number | 'running' | undefined;
  hasExited: boolean;
}

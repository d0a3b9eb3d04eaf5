/// <reference types="node" />

import type { Duplex } from 'node:stream';
import type { ReadStream } from 'node:tty';

declare global {
  interface SymbolConstructor {
    readonly asyncDispose: unique symbol;
  }
}

// Terminals

/**
 * Starts a program on a new terminal.
 *
 * On Unix a missing program or `cwd` does not throw: the terminal shows a message and the exit has
 * code 1 and an `error`. Bad arguments, a redirect that cannot be opened and a lack of resources
 * throw a {@link PtyError}, and start nothing.
 *
 * @param file Looked up in the child's PATH. Default: `sh`, or `cmd.exe` on Windows.
 * @param args On Windows it may be one string, which is added to the command line untouched.
 */
export function spawn<Option extends true>(
  file: string | undefined,
  args: readonly string[] | string | undefined,
  options: SpawnOptions & { shellIntegration: Option },
): ShellPtyFor<Option>;
export function spawn<Option extends true | ScreenOptions>(
  file: string | undefined,
  args: readonly string[] | string | undefined,
  options: SpawnOptions & { screen: Option },
): PtyFor<Option>;
export function spawn(file?: string, args?: readonly string[] | string, options?: SpawnOptions): Pty;

/** @deprecated Use {@link spawn}. */
export const fork: typeof spawn;
/** @deprecated Use {@link spawn}. */
export const createTerminal: typeof spawn;

/** Like {@link spawn}, but launches off the JavaScript thread and rejects if the program cannot start. */
export function spawnAsync<Option extends true>(
  file: string,
  args: readonly string[] | string | undefined,
  options: SpawnOptions & { shellIntegration: Option },
): Promise<ShellPtyFor<Option>>;
export function spawnAsync<Option extends true | ScreenOptions>(
  file: string,
  args: readonly string[] | string | undefined,
  options: SpawnOptions & { screen: Option },
): Promise<PtyFor<Option>>;
export function spawnAsync(
  file: string,
  args?: readonly string[] | string,
  options?: SpawnOptions,
): Promise<Pty>;

/** Being conditional lets a function that returns a plain {@link Pty} stand in for {@link spawn}. */
type PtyFor<Option> = Option extends true | ScreenOptions ? PtyWithScreen : Pty;
type ShellPtyFor<Option> = Option extends true ? PtyWithShell : Pty;

/** node-pty's options for every platform. A falsy value means the default. */
export interface IBasePtyForkOptions {
  /** The terminal's type, which becomes `TERM` on Unix. Default: `env.TERM`, else `xterm`. */
  name?: string;
  /** From 1 to 65535. Default: 80. */
  cols?: number;
  /** From 1 to 65535. Default: 24. */
  rows?: number;
  /** Default: `process.cwd()`. */
  cwd?: string;
  /** Replaces the environment, unless `envMode` says otherwise. `undefined` values are left out. */
  env?: { [key: string]: string | undefined };
  /**
   * Decodes output and encodes written strings. With `null`, data events carry Buffers although
   * their type says string, as in node-pty. Windows always uses UTF-8. Default: `'utf8'`.
   */
  encoding?: string | null;
  /** Whether writing `flowControlPause` or `flowControlResume` pauses or resumes instead. */
  handleFlowControl?: boolean;
  /** Default: `'\x13'`. */
  flowControlPause?: string;
  /** Default: `'\x11'`. */
  flowControlResume?: string;
}

/** node-pty's options for Unix. */
export interface IPtyForkOptions extends IBasePtyForkOptions {
  /** Linux: the user to run as, with none of the host's groups. */
  uid?: number;
  /** Linux: the group to run as, together with `uid`. Default: that user's own group. */
  gid?: number;
}

/** node-pty's options for Windows. */
export interface IWindowsPtyForkOptions extends IBasePtyForkOptions {
  /** Ignored: ConPTY is always used. */
  useConpty?: boolean;
  /** Use the conpty.dll that comes with the Windows packages. If it is missing there is a warning, and the system's is used. */
  useConptyDll?: boolean;
  /** The console starts by asking for the cursor's position, which you must answer. */
  conptyInheritCursor?: boolean;
}

/** What {@link spawn} and {@link run} share. */
export interface LaunchOptions extends Pick<IPtyForkOptions, 'name' | 'cwd' | 'env' | 'uid' | 'gid'> {
  /**
   * - `'replace'` (the default): `env`, else `process.env`.
   * - `'merge'`: `env` over `process.env`.
   * - `'essential'`: `env` over the host's PATH, HOME, USER, TERM, SHELL, LANG, XDG_RUNTIME_DIR and
   *   DBUS_SESSION_BUS_ADDRESS.
   * - `'exact'`: `env` alone, with no TERM or PWD added.
   */
  envMode?: 'replace' | 'merge' | 'essential' | 'exact';
  /** Unix: the child's `argv[0]`. Default: `file`. */
  argv0?: string;
  /** Unix: puts `-` before `argv[0]`, which makes a shell a login shell. */
  login?: boolean;
  /** Unix: applied in order, as a shell does. If one fails, nothing starts and no file is changed. */
  redirects?: readonly Redirect[];
  /**
   * What counts as the child's processes. `'session'` (the default) is what has stayed on its terminal.
   * `'tree'` adds what has left it or lost its parent, also after the child's exit.
   */
  scope?: 'session' | 'tree';
  /** Linux, with `uid`: that user's own supplementary groups, or a list. Default: none. */
  groups?: 'user' | readonly number[];
  /** Unix: as {@link Pty.setModes}, before the child starts. A run needs `pty` for it. Default: node-pty's. */
  modes?: ModeChanges;
  /** Terminates the terminal or aborts the run. If it is aborted already, nothing starts. */
  signal?: AbortSignal;
}

/** `fd<path` and its kin, `fd>&dup`, or `fd>&-`. A relative path starts from the child's `cwd`. */
export type Redirect =
  | { fd: number; path: string; mode: 'read' | 'write' | 'append' | 'readwrite' }
  | { fd: number; dup: number }
  | { fd: number; close: true };

export interface SpawnOptions
  extends IPtyForkOptions, Omit<IWindowsPtyForkOptions, 'useConptyDll'>, LaunchOptions {
  /** Windows: `true` for the conpty.dll that comes with the package, or the path of one. */
  useConptyDll?: boolean | string;
  /** Output that is kept until the first data listener. */
  backlog?: {
    /** Default: 4 MiB. */
    bytes?: number;
    /** `'drop-oldest'` (the default) cuts at a character boundary. `'block'` stalls the child. */
    overflow?: 'drop-oldest' | 'block';
  };
  /** Turns on flow control by {@link Pty.ack}. */
  ackWindow?: AckWindow;
  /** A write that would leave more bytes than this waiting throws `ERR_PTY_INPUT_FULL`. Default: 256 MiB. */
  maxPendingInput?: number;
  /** Gives the terminal a {@link Screen}. The size is then at most 1024 by 1024. */
  screen?: boolean | ScreenOptions;
  /** Gives bash, zsh, fish or PowerShell a {@link Shell}. It implies `screen`. */
  shellIntegration?: boolean;
}

/** Both are in units of `chunk.length`. */
export interface AckWindow {
  /** Output stops when this much is unacknowledged. */
  high: number;
  /** It goes on when no more than this is. */
  low: number;
}

export interface IDisposable {
  /** Removes the listener. */
  dispose(): void;
}

/** Adds a listener, which is never called before this returns. */
export interface IEvent<T> {
  (listener: (e: T) => any): IDisposable;
}

/** node-pty's terminal. After the exit, its methods do nothing. */
export interface IPty {
  /** The child's pid. On Unix it is also the id of the child's process group and session. */
  readonly pid: number;
  /** The width that was last asked for. */
  readonly cols: number;
  /** The height that was last asked for. */
  readonly rows: number;
  /** The foreground program's title, read afresh each time. On Windows, the `name` option. */
  readonly process: string;
  /** See {@link IBasePtyForkOptions.handleFlowControl}. */
  handleFlowControl: boolean;
  /** Output, in order. The first listener also gets what came before it. */
  readonly onData: IEvent<string>;
  /** Calls each listener once, after all output, however late it is added. */
  readonly onExit: IEvent<{ exitCode: number; signal?: number; cause?: ExitCause; error?: PtyError }>;
  /** Sets the size. The pixel size is 0 by 0 when left out. */
  resize(columns: number, rows: number, pixelSize?: { width: number; height: number }): void;
  /** Clears ConPTY's own copy of the screen, except the cursor's row, with `useConptyDll`. Does nothing otherwise. */
  clear(): void;
  /** Sends input. It never blocks. */
  write(data: string | Buffer): void;
  /** Signals the child alone, by default with SIGHUP. Never throws on Unix; takes no signal on Windows. */
  kill(signal?: string): void;
  /** Stops data events. The child blocks once the buffers are full. */
  pause(): void;
  /** Undoes any number of pauses. */
  resume(): void;
}

/**
 * A terminal with a child on it. After the exit, its methods give `false`, `undefined` or `[]`. With
 * `scope: 'tree'`, `processes`, `ports`, `terminate` and a signal to `'all'` still reach what is left.
 */
export interface Pty extends IPty {
  /** Calls each listener once, after all output, however late it is added. */
  readonly onExit: IEvent<ExitEvent>;
  /** Resolves after all output. Never rejects. */
  readonly exited: Promise<ExitEvent>;
  /** The exit, once it has been delivered. */
  readonly exitEvent: ExitEvent | undefined;
  /** Bytes lost to the `backlog` cap. Output that comes after the last data listener has gone is not counted. */
  readonly droppedBytes: number;
  /** Unix: the master's descriptor. -1 once it is closed, and on Windows. */
  readonly fd: number;
  /** Unix: the path of the child's side of the terminal. */
  readonly ptsName: string | undefined;
  /** With the `screen` option: what a person would see. */
  readonly screen: Screen | undefined;
  /** With the `shellIntegration` option: the shell's state and commands. */
  readonly shell: Shell | undefined;

  /**
   * Copies `data` and sends it, without blocking.
   * @returns `false` when input is piling up (wait for {@link onDrain}), and after the exit.
   */
  write(data: string | Uint8Array): boolean;
  /**
   * Types keys such as `'Enter'`, `'q'`, `'F5'`, `'Ctrl+C'` and `'Shift+Tab'`, encoded as the program
   * has asked. Without a screen, as by default. An unknown name throws, and nothing is typed.
   * @returns As {@link write} does.
   */
  press(...keys: string[]): boolean;
  /**
   * Pastes `text` as UTF-8, with each newline as Enter. With a screen, it is bracketed if the program
   * has asked, and then loses whatever could close the bracket.
   * @returns As {@link write} does.
   */
  paste(text: string): boolean;
  /** Bytes of input that wait in our queue, because the child has not read what came before. */
  readonly pendingInput: number;
  /**
   * Drops that input and, on Unix, what the kernel holds. An {@link onDrain} that is owed still fires.
   * @returns How many bytes of ours there were.
   */
  discardInput(): number;
  /** Fires when the input that made {@link write} return `false` has all gone to the child. */
  readonly onDrain: IEvent<void>;
  /** Acknowledges `length` units of output. It has an effect only with the `ackWindow` option. */
  ack(length: number): void;

  /** Signals the child alone, by default with SIGHUP. Never throws on Unix; takes no signal on Windows. */
  kill(signal?: string | number): void;
  /**
   * Signals the child (the default), the foreground job, or everything on the terminal.
   * @returns `false` if nobody was there.
   */
  sendSignal(signal: string | number, target?: SignalTarget): boolean;
  /**
   * Signals everything on the terminal, kills what is left after a while, and resolves when all are gone.
   * On Windows that includes editors and browsers opened from the shell, which {@link kill} leaves.
   */
  terminate(options?: TerminateOptions): Promise<ExitEvent>;
  /** Discards unread output, closes the terminal and calls {@link kill}. The exit is still reported. */
  destroy(): void;

  /** The foreground job's leader or, once that has ended, another of its members. Cheap enough to poll. */
  foreground(): ProcessInfo | undefined;
  /** The child, then its descendants and all else on the terminal. */
  processes(): Promise<ProcessInfo[]>;
  /** The TCP ports on which those processes listen. */
  ports(): Promise<Port[]>;
  /** Unix: the terminal's modes. Echo off with canonical on hints at a password prompt; raw-mode prompts do not show. */
  modes(): TerminalModes | undefined;
  /** Unix: changes the modes that are given. The child may change them again. */
  setModes(modes: ModeChanges): void;

  /**
   * Resolves with the output up to the end of the first match, which it consumes. From the first
   * call on, the newest 1 Mi characters that no match has consumed are kept for the next call.
   * A RegExp is tried on new text and the 4096 characters before it. A match that starts further
   * back is found late, within about 2 s.
   * Rejects with `ERR_PTY_EXITED`, `ERR_PTY_TIMEOUT` or `ABORT_ERR`, and `output` on the error.
   */
  waitFor(pattern: string | RegExp, options?: WaitForOptions): Promise<string>;
  /**
   * Like {@link waitFor}, whose text it shares, for the first of several patterns. The match that starts
   * earliest wins, and then the earliest pattern.
   */
  expect(patterns: readonly (string | RegExp)[], options?: WaitForOptions): Promise<ExpectResult>;
  /** Output and input with backpressure. It ends at the exit. Ending or destroying it leaves the child alone. */
  stream(): Duplex;
  /** Lets the terminal keep the event loop alive, as it does at first. */
  ref(): void;
  /** Lets the host exit although the child lives. The terminal is then hung up. */
  unref(): void;
  /** Output until the exit, with backpressure. Leaving the loop leaves the child alone. */
  [Symbol.asyncIterator](): AsyncIterableIterator<string>;
  /** Calls {@link terminate}. */
  [Symbol.asyncDispose](): Promise<void>;
}

export type SignalTarget = 'process' | 'foreground' | 'all';

export interface TerminateOptions {
  /** Default: `'SIGHUP'`, which unlike SIGTERM ends an interactive shell. */
  killSignal?: string | number;
  /** How long to wait before SIGKILL. Default: 2000. */
  graceMs?: number;
}

export interface WaitForOptions {
  /** In milliseconds. Default: none. */
  timeout?: number;
  /** Ends the wait, not the terminal. */
  signal?: AbortSignal;
}

export interface ExpectResult {
  /** Which pattern matched. */
  index: number;
  /** The output from the end of the last match to the start of this one. */
  before: string;
  /** The matched text, and then a RegExp's groups. One that took no part is `undefined`. */
  match: string[];
  /** How many characters of `before` fell out of the window of 1 Mi. */
  omitted: number;
}

export type ExitCause =
  | { kind: 'exited'; exitCode: number }
  | { kind: 'signaled'; signal: number }
  | { kind: 'unknown'; reason: 'host_status_unavailable' | 'stop_unverified' | 'spawn_failed' };

export interface ExitEvent {
  /** 0 after a signal, as in node-pty. -1 if the status is unknown. */
  exitCode: number;
  /** 0 after a normal exit. A terminal on Windows gives `undefined`, as in node-pty. */
  signal: number;
  /** What really happened. */
  cause: ExitCause;
  /** As a shell's `$?`: the code, 128 + the signal, 127 for not found, 126 for not executable. */
  shellStatus: number;
  /** Why the launch failed, if it did. */
  error?: PtyError;
}

/** The optional members are absent where the OS will not tell. */
export interface ProcessInfo {
  /** The process's id. */
  pid: number;
  /** Its parent's. */
  ppid: number;
  /** The program's name, with no folder. Invalid UTF-8 becomes U+FFFD. */
  name: string;
  /** Its arguments, from `argv[0]` on. */
  argv?: string[];
  /** Its working directory. */
  cwd?: string;
  /** User and system time so far. */
  cpuMs?: number;
  /** Resident memory. */
  rssBytes?: number;
  /** Unix, in `processes()` only: what it is doing. */
  state?: 'running' | 'sleeping' | 'stopped' | 'zombie';
  /** Unix, in `processes()` only: its process group. */
  pgid?: number;
  /** In `processes()` only: when it started, in milliseconds since 1970. */
  startedAt?: number;
}

export interface Port {
  /** The listening process. */
  pid: number;
  /** Such as `127.0.0.1` or `::`. */
  address: string;
  /** The TCP port. */
  port: number;
}

export interface TerminalModes {
  /** Whether input is echoed. */
  echo: boolean;
  /** Whether input is read by lines. */
  canonical: boolean;
}

export interface ModeChanges extends Partial<TerminalModes> {
  /** Whether Backspace erases a whole UTF-8 character. At first it does only with `encoding: 'utf8'`. */
  utf8?: boolean;
}

/** Every error that ferropty throws. */
export class PtyError extends Error {
  constructor(code: string, message: string, details?: Partial<PtyError>);
  /** An errno name such as `ENOENT`, `ABORT_ERR`, or an `ERR_PTY_` code. It is stable; messages are not. */
  code: string;
  /** The system call that failed. */
  syscall?: string;
  /** The program, folder or file concerned. */
  path?: string;
  /** From {@link run}: the exit, and the output so far. */
  result?: RunResult<string | Buffer>;
  /** From {@link Pty.waitFor}: the output that no match has consumed. From a screen: its text. From {@link Shell.exec}: the output so far. */
  output?: string;
  /** From {@link Shell.exec}: the bytes that `keep` left out of `output`. */
  omitted?: number;
}

// The screen

export interface PtyWithScreen extends Pty {
  /** What a person would see. */
  readonly screen: Screen;
}

export interface ScreenOptions {
  /** Rows of history, up to 100,000. Default: 1000. */
  scrollback?: number;
  /** `false` if an emulator that you feed from `onData` answers the program's queries. Default: `true`. */
  answer?: boolean;
  /** What a program is told when it asks, as `'#rrggbb'` or `'#rgb'`. Default: white on black. */
  colors?: { foreground?: string; background?: string };
}

/** An emulator that sees all output before any listener does. It stays readable after the exit. */
export interface Screen {
  /**
   * The visible rows, without trailing blanks or trailing empty rows. With `scrollback`, history
   * comes first and wrapped rows are joined.
   */
  text(options?: { scrollback?: boolean }): string;
  /** Both count from 0. `undefined` outside the screen. */
  cell(x: number, y: number): Cell | undefined;
  /** Counts from 0. */
  readonly cursor: { x: number; y: number; visible: boolean };
  /** Whether a full-screen program has switched to the alternate screen. */
  readonly isAlternate: boolean;
  /** As the program set it, or empty. */
  readonly title: string;
  /** The directory that the program last reported by OSC 7, which may be on another machine. */
  readonly cwd: string | undefined;
  /** In order, and before the exit. Those that come with no listener are dropped. */
  readonly onEvent: IEvent<ScreenEvent>;
  /**
   * Resolves with {@link text} once it matches, which may be at once.
   * Rejects with `ERR_PTY_EXITED`, `ERR_PTY_TIMEOUT` or `ABORT_ERR`, and the text as `output`.
   */
  waitFor(pattern: string | RegExp, options?: WaitForOptions): Promise<string>;
  /** Resolves after a time with no output, counted from this call at the earliest, or at the exit. */
  settled(options?: SettledOptions): Promise<void>;
  /** Output that brings any terminal of this size, fresh or used, to this state. */
  snapshot(): string;
  /**
   * Gives `listener` a snapshot and then the output from exactly that point, in the terminal's
   * `encoding`. It has had all of it before any exit listener is called.
   */
  view(listener: (data: string) => unknown, options?: ViewOptions): View;
}

/** A colour is a palette index from 0 to 255, `'#rrggbb'`, or `undefined` for the default. */
export interface Cell {
  /** A character with its marks. Empty where nothing was printed, and after a wide character. */
  text: string;
  /** 2 for a wide character, and 0 for its second column. */
  width: number;
  /** Before any `inverse`. */
  foreground: number | string | undefined;
  /** Before any `inverse`. */
  background: number | string | undefined;
  /** SGR 1. */
  bold: boolean;
  /** SGR 2. */
  dim: boolean;
  /** SGR 3. */
  italic: boolean;
  /** SGR 4, in any style. */
  underline: boolean;
  /** SGR 7. */
  inverse: boolean;
  /** SGR 9. */
  strike: boolean;
  /** The address of an OSC 8 link. */
  link?: string;
}

export type ScreenEvent =
  | { type: 'title'; title: string }
  | { type: 'cwd'; cwd: string }
  | { type: 'bell' }
  | { type: 'notification'; title?: string; body: string }
  | { type: 'progress'; state: 'hidden' | 'normal' | 'error' | 'indeterminate' | 'paused'; percent?: number };

export interface SettledOptions extends WaitForOptions {
  /** Default: 100. */
  quietMs?: number;
}

export interface ViewOptions {
  /**
   * The newest view that is not read-only is taken for an emulator: it alone gets the program's
   * queries, and must write the answers to the terminal. Default: `false`.
   */
  readOnly?: boolean;
  /** Turns on flow control by {@link View.ack}. */
  ackWindow?: AckWindow;
  /** When the view falls behind, `'block'` (the default) stalls the child, and `'redraw'` skips to a fresh snapshot. */
  lag?: 'block' | 'redraw';
  /** Called between the output for the old size and that for the new one. Resize your emulator here. */
  onResize?: (size: { cols: number; rows: number }) => unknown;
}

export interface View {
  /** Acknowledges `length` units of output. It has an effect only with `ackWindow`. */
  ack(length: number): void;
  /** Ends the view, and frees whatever it held back. */
  dispose(): void;
}

// Shell commands

export interface PtyWithShell extends PtyWithScreen {
  /** The shell's state and commands. */
  readonly shell: Shell;
}

export interface Shell {
  /** `'unavailable'` where integration cannot work, and after the exit. */
  readonly state: 'starting' | 'prompt' | 'running' | 'unavailable';
  /** The shell's directory at its last prompt. */
  readonly cwd: string | undefined;
  /** The newest {@link onCommand} event, also one from before an attach. Its `command` is cut at 1,000 characters. */
  readonly lastCommand: CommandEvent | undefined;
  /** For typed commands too. */
  readonly onCommand: IEvent<CommandEvent>;
  /**
   * Waits for the prompt and runs `command`. Calls run in turn. At the timeout or on an abort the command
   * is interrupted, its jobs are killed, and the call rejects with `output`. The shell is never killed.
   */
  exec(command: string, options?: ExecOptions): Promise<ExecResult>;
}

export type CommandEvent =
  | { phase: 'start'; command: string; cwd: string | undefined }
  | { phase: 'end'; command: string; cwd: string | undefined; status: number; durationMs: number };

export interface ExecOptions {
  /** In milliseconds, from this call. Default: none. */
  timeout?: number;
  /** Ends the command, not the shell. */
  signal?: AbortSignal;
  /** Default: 1 MiB at each end. */
  keep?: Keep;
}

/** How many bytes to keep from each end of the output. It is cut between characters. */
export interface Keep {
  /** From the start. */
  head: number;
  /** From the end. */
  tail: number;
}

export interface ExecResult {
  /** What a person would have seen of this command alone, as plain text with no trailing newline. */
  output: string;
  /** As `$?`. */
  status: number;
  /** The shell's directory after the command. */
  cwd: string | undefined;
  /** From the command's start to its end. */
  durationMs: number;
  /** Bytes that `keep` left out. */
  omitted: number;
}

// Persistent terminals

/**
 * The terminals of `name`, which outlive this process. It starts nothing and touches no file.
 * @param name Such as the app's. Like an id, it is any string of 1 to 200 characters.
 */
export function persistent(name: string, options?: PersistentOptions): PersistentTerminals;

export interface PersistentOptions {
  /** Where the sockets and records are kept. It must be this user's alone. Default: in the user's state folder. */
  dir?: string;
  /** A copy of `ferropty-holder` to run where it is, in place of the package's. */
  holderPath?: string;
}

/** If a holder does not answer, `spawn`, `attach` and `remove` reject with `ERR_PTY_TIMEOUT`. */
export interface PersistentTerminals {
  /** With a shell, which later clients get too. */
  spawn(
    id: string,
    file: string | undefined,
    args: readonly string[] | string | undefined,
    options: PersistentSpawnOptions & { shellIntegration: true },
  ): Promise<PersistentPty & PtyWithShell>;
  /** With a screen of the client's own. */
  spawn(
    id: string,
    file: string | undefined,
    args: readonly string[] | string | undefined,
    options: PersistentSpawnOptions & { screen: true | ScreenOptions },
  ): Promise<PersistentPty & PtyWithScreen>;
  /**
   * Like {@link spawnAsync}, in a holder process. Its data is the output from the first byte.
   * Rejects with `ERR_PTY_EXISTS` if `id` is running. An exited or lost terminal is replaced.
   */
  spawn(
    id: string,
    file?: string,
    args?: readonly string[] | string,
    options?: PersistentSpawnOptions,
  ): Promise<PersistentPty>;
  /** With a screen of the client's own, which already shows the snapshot. */
  attach(
    id: string,
    options: AttachOptions & { screen: true | ScreenOptions },
  ): Promise<PersistentPty & PtyWithScreen>;
  /**
   * Its data is a snapshot for its `cols` and `rows`, and then live output or the exit.
   * Rejects with `ERR_PTY_NOT_FOUND` if `id` is unknown or lost.
   */
  attach(id: string, options?: AttachOptions): Promise<PersistentPty>;
  /** Oldest first. */
  list(): Promise<PersistentEntry[]>;
  /**
   * Terminates it if it runs, and forgets it.
   * @returns `false` if there was no such terminal.
   */
  remove(id: string, options?: TerminateOptions): Promise<boolean>;
}

/** Each client is a view of the holder's screen. `screen` gives it a copy of its own to read. */
export interface AttachOptions
  extends
    ViewOptions,
    Pick<
      SpawnOptions,
      | 'encoding'
      | 'screen'
      | 'backlog'
      | 'maxPendingInput'
      | 'handleFlowControl'
      | 'flowControlPause'
      | 'flowControlResume'
    > {}

export interface PersistentSpawnOptions extends SpawnOptions, ViewOptions {
  /** Rows of history in the holder, up to 100,000. Default: `screen.scrollback`, else 1000. */
  scrollback?: number;
  /** Anything that JSON can hold in 64 KiB. It is stored on disk, and `list` gives it back. */
  meta?: unknown;
  /** Terminates it once it has had no client for so long. Default: never. */
  expireAfterMs?: number;
  /** Keeps its exit and last screen until `remove`, or for 7 days, although a writable client has had them. */
  keepAfterExit?: boolean;
}

/** A `readOnly` client that writes, resizes or signals gets `ERR_PTY_NOT_ALLOWED`. */
export interface PersistentPty extends Pty {
  /** As it was given. */
  readonly id: string;
  /** The process that keeps the terminal. */
  readonly holderPid: number;
  /** Any client's resize, between the output for the old size and that for the new one. */
  readonly onResize: IEvent<{ cols: number; rows: number }>;
  /**
   * Lets go of the terminal, whose child lives on. No event comes any more, and waits reject with
   * `ERR_PTY_DETACHED`. Resolves once the holder has all that was written.
   */
  detach(): Promise<void>;
}

/** Of a damaged record only `id` and `state` are known, and the rest is 0 or empty. */
export interface PersistentEntry {
  /** As it was given. */
  id: string;
  /** `'lost'` if its holder was killed, the machine restarted, or its record is damaged. */
  state: 'running' | 'exited' | 'lost';
  /** The child's. Unless it is running, the number may be another process's by now. */
  pid: number;
  /** The program, as it was given. */
  file: string;
  /** The width. */
  cols: number;
  /** The height. */
  rows: number;
  /** As the program set it, or empty. */
  title: string;
  /** Its shell's directory, else what the program last reported by OSC 7, else the foreground job's directory, else the one at launch. */
  cwd: string | undefined;
  /** How many are attached. */
  clients: number;
  /** In milliseconds since 1970. */
  startedAt: number;
  /** As it was given, by way of JSON. */
  meta: any;
  /** If it has exited. */
  exit?: ExitEvent;
}

// The guarded handle

/** Guards any terminal shaped like an {@link IPty}. It keeps neither `options` nor `env`. */
export function createHandle(options: HandleOptions): Handle;

/** What a handle needs of a terminal. */
export type HandleProcess = Pick<IPty, 'pid' | 'onData' | 'onExit' | 'write' | 'resize' | 'kill'> &
  Partial<Pick<Pty, 'process' | 'pause' | 'resume' | 'clear' | 'destroy'>>;

export interface HandleOptions {
  /** The terminal: ours, node-pty's, a remote one or a fake. */
  process: HandleProcess;
  /** Only its PATH is copied. */
  env?: { readonly [key: string]: string | undefined };
  /** Copied to the handle. */
  shellPath?: string;
  /** Copied to the handle. */
  spawnCwd?: string;
  /** Copied to the handle. */
  requestedCwd?: string;
  /** Copied to the handle. */
  sessionId?: string;
  /** Copied to the handle. */
  startupCommandDeliveredInShellArgs?: boolean;
  /** `false` if a wrapper such as `login` hides the real status. The cause is then unknown. */
  reportsChildExitStatus?: boolean;
  /** Other fields are ignored. */
  [other: string]: unknown;
}

/** After the exit or `dispose`, nothing reaches the terminal. A pid of 0 or less is never signalled. */
export interface Handle extends Readonly<
  Pick<HandleOptions, 'shellPath' | 'spawnCwd' | 'requestedCwd' | 'sessionId'>
> {
  /** The terminal's pid. */
  readonly pid: number;
  /** `env.PATH`. */
  readonly shellPathEnv: string | undefined;
  /** As it was given. */
  readonly startupCommandDeliveredInShellArgs: boolean;
  /** The first listener gets the newest 4 Mi units of earlier output before this returns. */
  onData(listener: (data: string) => void): IDisposable;
  /** After the exit, the listener is called before this returns. */
  onExit(listener: (code: number, cause: ExitCause) => void): IDisposable;
  /** Sends input. */
  write(data: string | Buffer): void;
  /** Sets the size. */
  resize(cols: number, rows: number): void;
  /** Stops output. */
  pause(): void;
  /** Restarts output. */
  resume(): void;
  /** See {@link IPty.clear}. */
  clear(): void;
  /** Hangs up on the child. */
  kill(): void;
  /** Kills everything on a {@link Pty}, and the child of any other terminal. */
  forceKill(): void;
  /** Signals the child. On a {@link Pty}, SIGWINCH goes to the foreground job. */
  signal(signal: string): void;
  /**
   * The foreground program's name. Where only the terminal's `process` is known, its folder and
   * leading `-` are removed, unless `rawFallback` is set.
   */
  getForegroundProcess(options?: { rawFallback?: boolean }): string | undefined;
  /** Removes all listeners and destroys the terminal, once. */
  dispose(): void;
}

// Running one command

/**
 * Runs one command to its end, with no shell. Whatever ends it, all that it started is killed first.
 *
 * A non-zero status is a result, unless `check` is set. A failed launch, the deadline, the output
 * cap and an abort reject with a {@link PtyError} that carries `result`.
 */
export function run(
  file: string,
  args: readonly string[] | undefined,
  options: RunOptions & { encoding: null },
): Promise<RunResult<Buffer>>;
export function run(
  file: string,
  args?: readonly string[],
  options?: RunOptions & { encoding?: BufferEncoding },
): Promise<RunResult>;
export function run(
  file: string,
  args?: readonly string[],
  options?: RunOptions,
): Promise<RunResult<string | Buffer>>;

/** Like {@link run}, but blocks, and throws where that rejects. */
export function runSync(
  file: string,
  args: readonly string[] | undefined,
  options: RunOptions & { encoding: null },
): RunResult<Buffer>;
export function runSync(
  file: string,
  args?: readonly string[],
  options?: RunOptions & { encoding?: BufferEncoding },
): RunResult;
export function runSync(
  file: string,
  args?: readonly string[],
  options?: RunOptions,
): RunResult<string | Buffer>;

export interface RunOptions extends LaunchOptions {
  /**
   * Run on a terminal, with all output in `stdout`, rather than on pipes. With `plain`, the program's
   * queries are answered, and `stdout` is the text that a person would have seen.
   */
  pty?: boolean | { cols?: number; rows?: number; plain?: boolean };
  /** Gets output as it comes, in `encoding`. The child waits for it, and for a promise that it returns. Not in {@link runSync}. */
  onOutput?: (chunk: any, stream: 'stdout' | 'stderr') => unknown;
  /** Keeps only the ends of each stream. The command runs on, and `maxOutput` does not apply. */
  keep?: Keep;
  /** Sent to all at the deadline, the cap or an abort. SIGKILL follows after `graceMs`. Default: SIGKILL at once. */
  killSignal?: string | number;
  /** How long `killSignal` gets. Default: 2000. */
  graceMs?: number;
  /** How long, after the child's exit, to wait for others that hold its pipes. Default: until the deadline. */
  lingerMs?: number;
  /** Written to stdin through a pipe, also with `pty`, and followed by end of file. Text is sent as UTF-8. */
  input?: string | Uint8Array;
  /** The deadline in milliseconds, or `Infinity`. Default: 10 minutes. */
  timeout?: number;
  /** The cap on both streams together, in bytes. Default: 64 MiB. */
  maxOutput?: number;
  /**
   * The programs that may be started: absolute paths, or bare names, which mean what the host's
   * PATH resolves them to. A guard against mistakes, not a sandbox.
   */
  allow?: readonly string[];
  /** `null` gives Buffers. Default: `'utf8'`. */
  encoding?: BufferEncoding | null;
  /** Reject with `ERR_PTY_STATUS` unless `shellStatus` is 0. */
  check?: boolean;
}

export interface RunResult<Output extends string | Buffer = string> extends Omit<ExitEvent, 'exitCode'> {
  /** `null` after a signal, so that it cannot read as success. */
  exitCode: number | null;
  /** Standard output, or all output with `pty`. */
  stdout: Output;
  /** Standard error. Empty with `pty`. */
  stderr: Output;
  /** From the call until everything had ended. */
  durationMs: number;
  /** With `keep`: the bytes left out, of both streams together. */
  omitted?: number;
}

// The rest of node-pty

/** Unix: opens a terminal with no child. */
export function open(options?: OpenOptions): OpenPty;

export type OpenOptions = Pick<IBasePtyForkOptions, 'cols' | 'rows' | 'encoding'>;

export interface OpenPty extends Pick<IPty, 'pid' | 'cols' | 'rows' | 'resize'> {
  /** The emulator's side: flowing, and writable. */
  readonly master: ReadStream;
  /** The program's side: flowing, and writable. */
  readonly slave: ReadStream;
  /** The master's descriptor, or -1 once it is closed. */
  readonly fd: number;
  /** The slave's path. */
  readonly ptsName: string;
  /** Closes both sides. */
  destroy(): void;
}

/** node-pty's raw addon, which it declares unstable. `null` on Windows. */
export const native: NativeAddon | null;

/** The caller owns the descriptors, and must close them. */
export interface NativeAddon {
  /** Starts a child. `env` holds `NAME=value` strings, and -1 leaves `uid` and `gid` alone. */
  fork(
    file: string,
    args: string[],
    env: string[],
    cwd: string,
    cols: number,
    rows: number,
    uid: number,
    gid: number,
    isUtf8: boolean,
    helperPath: string,
    onExit: (exitCode: number, signal: number) => void,
  ): { fd: number; pid: number; pty: string };
  /** Opens a terminal with no child. */
  open(cols: number, rows: number): { master: number; slave: number; pty: string };
  /** Sets the size. */
  resize(fd: number, cols: number, rows: number, pixelWidth?: number, pixelHeight?: number): void;
  /** The foreground program's title. */
  process(fd: number, ptsName?: string): string | undefined;
}

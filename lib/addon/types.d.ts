// Generated from src/ by `npm run format`. Nothing here is public.

export interface JobOf<T> extends Job {
  take(): T;
}

export declare class Doorbell {
  constructor();
  /**
   * Has rings call `onRing`, in the async context of this call, in place of any earlier function.
   * Data comes as a bare `chunk`. With neither, there turned out to be no news.
   */
  connect(onRing: (id: number, news?: News, chunk?: string | Buffer) => void): void;
  /** Lets go of the function, and of all that it keeps alive. */
  disconnect(): void;
  /** After `sliceOver`, once the event loop has gone round. */
  rearm(): void;
  /** Whether the connected function keeps the event loop alive. At first it does. */
  keepAlive(isWanted: boolean): void;
}

export declare class Exec {
  take(): ExecValue;
  abort(): void;
}
export type ExecObject = Exec;

export declare class Job {
  /** Returns the result, or throws the error. */
  take(): unknown;
}

export declare class LargeOutput {
  byteLength(): number;
  /** How the bytes read as text, unless they are the child's own. */
  encoding(): 'latin1' | 'utf16le' | null;
  /** `buffer` must have `byteLength` bytes. */
  copyInto(buffer: Buffer): void;
  /** The garbage collector does not know this object's weight, and would be slow to free it. */
  free(): void;
}

export declare class Run {
  take(): OutcomeValue;
  /** The job gives `null` once the output has ended. */
  nextOutput(doorbell: Doorbell, id: number): JobOf<OutputPiece | null>;
  /** Blocks for a moment. Returns whether the run is over. */
  wait(): boolean;
  /** Blocks until the run is over, and aborts it on Ctrl-C. For the main thread only. */
  waitUnlessInterrupted(): void;
  abort(): void;
}
export type RunObject = Run;

export declare class Screen {
  text(withScrollback: boolean): string;
  snapshot(): string;
  cell(x: number, y: number): CellValue | null;
  cursor(): CursorValue;
  isAlternate(): boolean;
  title(): string;
  cwd(): string | null;
  /** The time since the last output. */
  quietMs(): number;
  view(argument: ViewArgument): SubscriberObject;
  /** For after the exit, from when only a collection frees the screen. */
  reportWeight(): void;
}
export type ScreenObject = Screen;

export declare class Shell {
  state(): 'starting' | 'prompt' | 'running' | 'unavailable';
  cwd(): string | null;
  lastCommand(): CommandEventValue | null;
  exec(doorbell: Doorbell, id: number, argument: ExecArgument): ExecObject;
}
export type ShellObject = Shell;

export declare class Subscriber {
  announceTo(doorbell: Doorbell, id: number): void;
  /**
   * For after the exit. Only a collection frees a backlog that nobody asks for, so the collector
   * is told its weight.
   */
  stopAnnouncing(): void;
  take(): News | null;
  listen(): void;
  setPaused(by: number, isPaused: boolean): void;
  acknowledge(length: number): void;
  expectAcks(expectsAcks: boolean): void;
  recount(change: number): void;
  stopDecoding(): void;
  setScreenInterest(wantsEvents: boolean, wantsChanges: boolean): void;
  unreadShellEvents(): number;
  leave(): void;
  droppedBytes(): number;
}
export type SubscriberObject = Subscriber;

export declare class Terminal {
  pid(): number;
  name(): string | null;
  lendFd(): number;
  cols(): number;
  rows(): number;
  /** Throws if a write of so many bytes would be refused. */
  checkInputRoom(length: number): void;
  pendingInput(): number;
  discardInput(): number;
  writeText(text: string): boolean;
  /** Writes the slices as one piece of UTF-8. */
  writeSlices(slices: Array<string>): boolean;
  paste(slices: Array<string>): boolean;
  press(keys: Array<string>): boolean;
  screen(): Screen | null;
  shell(): Shell | null;
  writeBytes(bytes: Uint8Array): boolean;
  resize(cols: number, rows: number, pixelWidth: number, pixelHeight: number): void;
  clear(): void;
  close(): void;
  signal(signal: number, target: TargetArgument): boolean;
  terminate(doorbell: Doorbell, id: number, signal: number, graceMs: number): JobOf<void>;
  title(): string | null;
  foreground(): ProcessValue | null;
  modes(): ModesValue | null;
  setModes(modes: ModesArgument): void;
  processes(doorbell: Doorbell, id: number): JobOf<ProcessValue[]>;
  ports(doorbell: Doorbell, id: number): JobOf<PortValue[]>;
  /** For a persistent terminal, as are the next three. Its output flows from now on. */
  follow(): void;
  detach(doorbell: Doorbell, id: number): JobOf<void>;
  flush(): void;
  noteExitSeen(): void;
}
export type TerminalObject = Terminal;

export declare class Terminals {
  spawn(
    doorbell: Doorbell,
    jobId: number,
    id: string,
    command: CommandArgument,
    options: HoldArgument,
  ): JobOf<OpenedValue>;
  attach(doorbell: Doorbell, jobId: number, id: string, options: AttachArgument): JobOf<OpenedValue>;
  list(doorbell: Doorbell, jobId: number): JobOf<ListedValue[]>;
  remove(doorbell: Doorbell, jobId: number, id: string, signal: number, graceMs: number): JobOf<boolean>;
}
export type TerminalsObject = Terminals;

export interface AckWindowArgument {
  high: number;
  low: number;
}

export interface AttachArgument {
  client: ClientArgument;
  isReadOnly: boolean;
  lag: LagArgument;
  hasHoldersScrollback: boolean;
}

export interface CellValue {
  text: string;
  width: number;
  foreground?: number | string;
  background?: number | string;
  bold: boolean;
  dim: boolean;
  italic: boolean;
  underline: boolean;
  inverse: boolean;
  strike: boolean;
  link?: string;
}

/** Throws `ENOMEM` unless so many bytes could be allocated now. */
export declare function checkMemory(bytes: number): void;

/** What the app's end of a terminal is like, whether it starts the child or attaches to it. */
export interface ClientArgument {
  isText: boolean;
  backlogBytes: number;
  overflow: OverflowArgument;
  ackWindow?: AckWindowArgument;
  maxPendingInput: number;
  screen?: ScreenArgument;
}

export interface CommandArgument {
  file: string;
  args: Array<string>;
  commandLine?: string;
  argv0?: string;
  /** Objects, each with the names to read from it. Later ones win, and `undefined` removes a name. */
  env: Array<readonly [values: object, names: readonly string[]]>;
  cwd: string;
  redirects?: Array<RedirectArgument>;
  uid?: number;
  gid?: number;
  groups?: OwnGroupsArgument | Array<number>;
  scope?: ScopeArgument;
}

export type CommandEventValue =
  | { phase: 'start'; command: string; cwd?: string }
  | { phase: 'end'; command: string; cwd?: string; status: number; durationMs: number };

export interface CursorValue {
  x: number;
  y: number;
  visible: boolean;
}

export interface ErrorValue {
  code: string;
  message: string;
  syscall?: string;
  path?: string;
}

export interface ExecArgument {
  command: string;
  timeoutMs: number;
  head: number;
  tail: number;
}

export type ExecEndingValue =
  | { type: 'finished'; status: number; cwd?: string; durationMs: number }
  | { type: 'timedOut' }
  | { type: 'aborted' }
  | { type: 'failed'; error: ErrorValue };

export interface ExecValue {
  ending: ExecEndingValue;
  output: string;
  omitted: number;
}

export interface ExitValue {
  exitCode: number;
  signal: number;
  shellStatus: number;
  /** Why the status is unknown, if it is. */
  reason?: UnknownReason;
  error?: ErrorValue;
}

export interface ForkValue {
  fd: number;
  pid: number;
  pty: string;
  exit: JobOf<ExitValue>;
}

export interface HoldArgument {
  holder: HolderArgument;
  spec: TerminalArgument;
  shellIntegration: boolean;
  screen: ScreenArgument;
  /** JSON text. */
  meta?: string;
  expireAfterMs?: number;
  keepsAfterExit: boolean;
  attach: AttachArgument;
}

export interface HolderArgument {
  path: string;
  /** Whether it is the package's own, which may be copied. */
  isShipped: boolean;
  content?: Uint8Array;
}

/** For a host that is exiting. It takes all runs at once, so that they share their scans. */
export declare function killRuns(runs: Array<Run>): void;

export type LagArgument = 'block' | 'redraw';

export interface ListedValue {
  id: string;
  state: StateValue;
  pid: number;
  file: string;
  cols: number;
  rows: number;
  title: string;
  cwd?: string;
  clients: number;
  startedAt: number;
  /** JSON text. */
  meta?: string;
  exit?: ExitValue;
}

export declare const MAX_SCROLLBACK: number;

export interface ModesArgument {
  echo?: boolean;
  canonical?: boolean;
  utf8?: boolean;
}

export interface ModesValue {
  echo: boolean;
  canonical: boolean;
}

/** What a ring of the doorbell brings. */
export type News =
  | { type: 'data'; chunk: string | Buffer }
  | { type: 'drain' }
  | { type: 'exit'; exit: ExitValue }
  | { type: 'screen'; event: ScreenEventValue }
  | { type: 'screenChanged' }
  | { type: 'shell'; command?: CommandEventValue }
  | { type: 'resize'; cols: number; rows: number }
  | { type: 'jobDone' }
  | { type: 'sliceOver' };

export interface OpenedValue {
  spawned: Spawned;
  holderPid: number;
  file: string;
}

export type OpenModeArgument = 'read' | 'write' | 'append' | 'readwrite';

export interface OutcomeValue {
  exit: ExitValue;
  stop?: StopValue;
  /** A failure of ours, which makes the run reject whatever the exit was. */
  error?: ErrorValue;
  stdout: string | Buffer | LargeOutput;
  stderr: string | Buffer | LargeOutput;
  omitted: number;
  durationMs: number;
}

/** Output for a listener, as it comes. */
export interface OutputPiece {
  stream: 'stdout' | 'stderr';
  bytes: Buffer;
}

export type OverflowArgument = 'drop-oldest' | 'block';

export type OwnGroupsArgument = 'user';

export interface PairValue {
  master: number;
  slave: number;
  pty: string;
}

export interface PortValue {
  pid: number;
  address: string;
  port: number;
}

export type ProcessStateValue = 'running' | 'sleeping' | 'stopped' | 'zombie';

export interface ProcessValue {
  pid: number;
  ppid: number;
  name: string;
  argv?: Array<string>;
  cwd?: string;
  cpuMs?: number;
  rssBytes?: number;
  state?: ProcessStateValue;
  pgid?: number;
  startedAt?: number;
}

export type ProgressValue = 'hidden' | 'normal' | 'error' | 'indeterminate' | 'paused';

export declare function rawFork(
  doorbell: Doorbell,
  id: number,
  command: CommandArgument,
  spec: TerminalArgument,
): ForkValue;

export declare function rawOpen(cols: number, rows: number): PairValue;

export declare function rawResize(
  fd: number,
  cols: number,
  rows: number,
  pixelWidth: number,
  pixelHeight: number,
): void;

export declare function rawTitle(fd: number): string | null;

export type RedirectArgument =
  | { type: 'open'; fd: number; path: string; mode: OpenModeArgument }
  | { type: 'duplicate'; fd: number; source: number }
  | { type: 'close'; fd: number };

export declare function run(
  doorbell: Doorbell | undefined | null,
  id: number,
  argument: RunArgument,
  input?: Uint8Array | undefined | null,
): Run;

export interface RunArgument {
  command: CommandArgument;
  terminal?: TerminalArgument;
  isPlain: boolean;
  /** The allowed programs as `args`, with the host's own directory and search variables. */
  allow?: CommandArgument;
  timeoutMs: number;
  killSignal?: number;
  graceMs: number;
  lingerMs?: number;
  maxOutput: number;
  /** It takes the place of `maxOutput`. */
  keep?: RunKeepArgument;
  isText: boolean;
  /** Whether `nextOutput` will be called until the output ends. */
  hasListener: boolean;
}

export interface RunKeepArgument {
  head: number;
  tail: number;
}

export type ScopeArgument = 'session' | 'tree';

/** Colours are `0xrrggbb`. */
export interface ScreenArgument {
  scrollback: number;
  answers: boolean;
  foreground: number;
  background: number;
}

export type ScreenEventValue =
  | { type: 'title'; title: string }
  | { type: 'cwd'; cwd: string }
  | { type: 'bell' }
  | { type: 'notification'; title?: string; body: string }
  | { type: 'progress'; state: ProgressValue; percent?: number };

/** Where `spawn-helper` is to be found. */
export declare function setAddonFolder(folder: string): void;

export declare function spawn(command: CommandArgument, options: SpawnArgument): Spawned;

export interface SpawnArgument {
  spec: TerminalArgument;
  client: ClientArgument;
  shellIntegration: boolean;
}

export declare function spawnAsync(
  doorbell: Doorbell,
  id: number,
  command: CommandArgument,
  options: SpawnArgument,
): JobOf<Spawned>;

export interface Spawned {
  terminal: Terminal;
  subscriber: Subscriber;
}

export type StateValue = 'running' | 'exited' | 'lost';

export type StopValue = 'timeout' | 'outputLimit' | 'aborted';

export type TargetArgument = 'process' | 'foreground' | 'all';

export interface TerminalArgument {
  cols: number;
  rows: number;
  isUtf8: boolean;
  modes?: ModesArgument;
  inheritsCursor: boolean;
  conptyDll?: string;
}

export declare function terminals(name: string, dir?: string | undefined | null): Terminals;

export type UnknownReason = 'host_status_unavailable' | 'stop_unverified' | 'spawn_failed';

export interface ViewArgument {
  isText: boolean;
  isReadOnly: boolean;
  lag: LagArgument;
  ackWindow?: AckWindowArgument;
}

// What `src/binding` exports. Nothing here is public.

import type { ExitCause, ProcessInfo, Port, Redirect, TerminalModes } from '../../index';

/** The named values, as strings. One that is `undefined` removes its variable. */
export type EnvLayer = readonly [values: object, names: readonly string[]];

export interface Command {
  file: string;
  args: string[];
  commandLine?: string;
  argv0?: string;
  /** Later layers win. */
  env: EnvLayer[];
  cwd: string;
  redirects?: Redirect[];
  uid?: number;
  gid?: number;
}

export interface TerminalSpec {
  cols: number;
  rows: number;
  isUtf8: boolean;
  inheritsCursor: boolean;
  conptyDll?: string;
}

export interface Flow {
  isText: boolean;
  backlogBytes: number;
  backlogBlocks: boolean;
  maxPendingInput: number;
}

export interface RunRequest {
  command: Command;
  terminal?: TerminalSpec;
  allow?: Command;
  timeoutMs: number;
  maxOutput: number;
  isText: boolean;
}

/** What the addon throws. */
export interface Failure {
  code: string;
  message: string;
  syscall?: string;
  path?: string;
}

export interface Exit {
  exitCode: number;
  signal: number;
  shellStatus: number;
  reason?: Extract<ExitCause, { kind: 'unknown' }>['reason'];
  error?: Failure;
}

export interface Outcome {
  exit: Exit;
  stop?: 'timeout' | 'outputLimit' | 'aborted';
  stdout: string | Buffer;
  stderr: string | Buffer;
  durationMs: number;
}

/** Output, `true` for a drain, or the exit. */
export type TerminalEvent = string | Buffer | true | Exit;

export interface Doorbell {
  rearm(): void;
  keepAlive(isWanted: boolean): void;
}

export interface Job<T> {
  take(): T;
}

export interface Run extends Job<Outcome> {
  wait(): boolean;
  waitUnlessInterrupted(): void;
  abort(): void;
  killNow(): void;
}

export interface Terminal {
  pid(): number;
  name(): string | null;
  fd(): number;
  droppedBytes(): number;
  weighBacklog(): void;
  limitChunks(maxLength: number): void;
  listen(): void;
  repeatExit(): void;
  setPaused(isPaused: boolean): void;
  stopDecoding(): void;
  inputRoom(): number;
  writeText(text: string): boolean;
  writeBytes(bytes: Uint8Array): boolean;
  resize(cols: number, rows: number, pixelWidth: number, pixelHeight: number): void;
  clear(): void;
  close(): void;
  signal(signal: number, target: string): boolean;
  terminate(doorbell: Doorbell, id: number, signal: number, graceMs: number): Job<void>;
  title(): string | null;
  foreground(): ProcessInfo | null;
  modes(): TerminalModes | null;
  processes(doorbell: Doorbell, id: number): Job<ProcessInfo[]>;
  ports(doorbell: Doorbell, id: number): Job<Port[]>;
}

export interface Addon {
  Doorbell: new (onRing: (id: number, event: TerminalEvent | null) => void) => Doorbell;
  setAddonFolder(folder: string): void;
  spawn(doorbell: Doorbell, id: number, command: Command, spec: TerminalSpec, flow: Flow): Terminal;
  spawnAsync(
    doorbell: Doorbell,
    jobId: number,
    terminalId: number,
    command: Command,
    spec: TerminalSpec,
    flow: Flow,
  ): Job<Terminal>;
  run(doorbell: Doorbell, id: number, request: RunRequest, input: Uint8Array | undefined): Run;
  rawOpen(cols: number, rows: number): { master: number; slave: number; pty: string };
  rawFork(
    doorbell: Doorbell,
    id: number,
    command: Command,
    spec: TerminalSpec,
  ): { fd: number; pid: number; pty: string; exit: Job<Exit> };
  rawResize(fd: number, cols: number, rows: number, pixelWidth: number, pixelHeight: number): void;
  rawTitle(fd: number): string | null;
}

// The page imports the addon by its file, which has no types of its own.

declare module '*/lib/addon-unicode11.mjs' {
  export { Unicode11Addon } from '@xterm/addon-unicode11';
}

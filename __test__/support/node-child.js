'use strict';
// Node as the child, since it is the one program that every platform has.

const { NODE, spawn } = require('.');

/** Wine gives a child no console handles, so there a wrapper opens them. */
const WRAPPER = process.env.FERROPTY_TEST_CONSOLE_WRAPPER;
const isWine = WRAPPER !== undefined;

const onConsole = (file, args) => (isWine ? [WRAPPER, [file, ...args]] : [file, args]);
const nodeArgs = (body) => ['-e', `(${body})()`];
const spawnNode = (body, options) => spawn(...onConsole(NODE, nodeArgs(body)), options);

/** A Windows console paints its screen with escape sequences, and may draw a space as a move. */
const plain = (text) => text.replace(/\x1b\[\d*C/g, ' ').replace(/\x1b(\[[\d;?]*[a-zA-Z]|\].*?\x07)/g, '');

module.exports = { isWine, onConsole, nodeArgs, spawnNode, plain };

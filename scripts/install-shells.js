'use strict';
// Installs the shells that the tests of shell integration use when they are there.

const { fromApt, fromConda } = require('./lib/tools');

fromApt(['zsh', 'fish']);
fromConda('shells', ['fish=4', 'powershell=7', 'starship']);
// The oldest there, and one of those that run their prompt hooks between the lines of a command.
fromConda('bash-4.4', ['bash=4.4']);

'use strict';
// Starts the child of a `Pty`.

const { runJob } = require('../addon/dispatcher');
const { addon } = require('../addon/load');
const { callAddon } = require('../errors/pty-error');
const { describeSpawn } = require('../options/spawn');

/** @import { Settings, SpawnArguments } from '../options/spawn' */

/** A child that is running, and the settings of its `Pty`. */
class Launched {
  /**
   * @param {import('../addon/types').Spawned} spawned
   * @param {Settings} settings
   */
  constructor(spawned, settings) {
    this.spawned = spawned;
    this.settings = settings;
  }
}

/** @param {SpawnArguments} given */
function launch(...given) {
  const { command, terminal, settings } = describeSpawn(...given);
  return new Launched(
    callAddon(() => addon.spawn(command, terminal)),
    settings,
  );
}

/** @param {SpawnArguments} given */
async function launchAsync(...given) {
  const { command, terminal, settings } = describeSpawn(...given);
  return new Launched(
    await runJob((doorbell, id) => addon.spawnAsync(doorbell, id, command, terminal)),
    settings,
  );
}

module.exports = { Launched, launch, launchAsync };

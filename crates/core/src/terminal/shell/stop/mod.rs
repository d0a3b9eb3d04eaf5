//! Stops a command: looks at the shell and its jobs, and does what `steps` decides.

mod steps;
mod subshells;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use tokio::time::sleep;

use self::steps::{Action, Foreground, Shell, Sight, Stop};
use super::state::{State, Step};
use super::tracker::Interrupted;
use super::{IntegratedShell, exited, unavailable};
use crate::error::Result;
use crate::reactor::blocking;
use crate::sys::shell::{self, EarlierJobs};
use crate::sys::{Firmness, ProcessState};

const TIME_TO_FREEZE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(10);
/// The OS rounds the time at which a process has started.
const START_TIME_SLACK: Duration = Duration::from_millis(20);

impl IntegratedShell {
    /// Nobody listed them before that command, so they are told by when they started.
    pub(super) async fn jobs_before_typed(&self) -> Result<EarlierJobs> {
        let since = {
            let tracker = &self.state.lock().tracker;
            let began =
                tracker.running().and_then(|(began, _)| began.checked_sub(2 * START_TIME_SLACK));
            began
                .max(tracker.prompted_at.map(|time| time + START_TIME_SLACK))
                .unwrap_or_else(Instant::now)
        };
        let since =
            SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(since.elapsed());
        let (child, master) =
            (self.port.child().ok_or_else(exited)?, self.port.master().ok_or_else(exited)?);
        let own_pid = self.state.lock().tracker.own_pid;
        blocking(move || {
            let foreground =
                shell::foreground_job(&master, &child).filter(|&job| job != child.pid());
            EarlierJobs::of(&child, own_pid, |pid| {
                shell::describe(pid).is_none_or(|process| {
                    (foreground.is_none() || process.pgid != foreground)
                        && process
                            .started_at
                            .is_none_or(|time| u128::from(time) < since.as_millis())
                })
            })
        })
        .await
    }

    pub(super) fn give_up_on_prompt(&self) {
        self.change(|state| {
            state.end_input(&self.port);
            state.tracker.give_up(unavailable(
                "the shell did not come back to its prompt after a command was stopped. \
                 The command may have replaced the shell, or its hooks",
            ));
        });
    }

    /// Leaves nothing of the command running, and the shell waiting or at its prompt.
    pub(super) async fn stop_command(
        &self,
        earlier: &Arc<EarlierJobs>,
        grace: Duration,
    ) -> Result<()> {
        // Once the shell's own hooks have begun, a new process may be theirs.
        if self.state.lock().step() >= Step::Released {
            return Ok(());
        }
        let dialect = self.setup()?.dialect;
        // PowerShell would wait for ever for an answer that is dropped.
        if !dialect.is_released_by_key() {
            self.port.input(|input| input.drop_passed());
        }
        let (mut stop, began) = (Stop::new(grace), Instant::now());
        'steps: while self.state.lock().problem().is_none() {
            let Some(sight) = self.sight(earlier, began).await else { break };
            stop.shorten_grace(self.state.lock().grace().unwrap_or(grace));
            let actions = stop.step(&sight);
            let is_job_to_end = matches!(
                (sight.foreground, actions.last()),
                (Foreground::Job(_), Some(Action::End(_)))
            );
            if is_job_to_end && dialect.reads_modes_before_hooks() {
                self.restore_settings(&self.state.lock());
            }
            for action in actions {
                match action {
                    Action::Done => break 'steps,
                    Action::GiveUp => self.give_up_on_prompt(),
                    Action::Interrupt => self.interrupt_job(&sight, earlier).await?,
                    action => self.carry_out(action, earlier).await?,
                }
            }
            let has_moved = self.within(TICK, |state| progress(state) != sight.shell).await;
            if !has_moved && sight.shell != Shell::Done {
                self.notice_unmarked_wait().await;
            }
        }
        if self.port.child().is_none() {
            self.until(State::problem).await;
        }
        if !dialect.is_released_by_key()
            && !dialect.reads_modes_before_hooks()
            && self.is_frozen().await
        {
            self.restore_settings(&self.state.lock());
        }
        self.change(|state| state.turn.iter_mut().for_each(|turn| turn.is_stopped = true));
        Ok(())
    }

    /// One that was interrupted as it said that it waits may be in its line editor instead.
    async fn is_frozen(&self) -> bool {
        let began = Instant::now();
        while self.state.lock().waits.is_some() && began.elapsed() < TIME_TO_FREEZE {
            if self.port.process_state() == Some(ProcessState::Stopped) {
                return true;
            }
            sleep(Duration::from_millis(1)).await;
        }
        false
    }

    fn restore_settings(&self, state: &State) {
        if let (Some(settings), Some(master)) = (&state.usual_settings, self.port.master()) {
            settings.restore(&master);
        }
    }

    /// `None` once the shell has exited.
    async fn sight(&self, earlier: &Arc<EarlierJobs>, began: Instant) -> Option<Sight> {
        // The jobs are listed after this, so those of a shell that waits are all that there will be.
        let was = progress(&self.state.lock());
        let jobs = self.jobs(earlier, None).await;
        let (child, master) = (self.port.child()?, self.port.master()?);
        let foreground = match shell::foreground_job(&master, &child) {
            Some(job) if job != child.pid() => Foreground::Job(job),
            _ => Foreground::Shell(child.pid()),
        };
        let now = progress(&self.state.lock());
        Some(Sight {
            elapsed: began.elapsed(),
            shell: now.min(was.max(Shell::Ending)),
            foreground,
            // A listing fails when processes come and go too fast.
            jobs: jobs.unwrap_or_else(|_| [0].into()),
            is_held_back: self.port.is_held_back(),
        })
    }

    pub(super) async fn jobs(
        &self,
        earlier: &Arc<EarlierJobs>,
        firmness: Option<Firmness>,
    ) -> Result<BTreeSet<u32>> {
        let (child, earlier) = (self.port.child().ok_or_else(exited)?, Arc::clone(earlier));
        let (master, image) = (self.port.master(), Arc::clone(&self.image));
        blocking(move || {
            let foreground = master.and_then(|master| shell::foreground_job(&master, &child));
            let mut jobs = earlier.others(&child, foreground, firmness)?;
            if image.get().is_some_and(|image| image.end_replacement(&child, firmness)) {
                jobs.insert(child.pid());
            }
            Ok(jobs)
        })
        .await
    }

    async fn interrupt_job(&self, sight: &Sight, earlier: &Arc<EarlierJobs>) -> Result<()> {
        if self.setup()?.dialect.has_heedless_subshells() {
            return self.interrupt_with_subshells(sight, earlier).await;
        }
        let interrupted = match sight.foreground {
            Foreground::Job(_) => Interrupted::Job,
            Foreground::Shell(group) if sight.jobs.contains(&group) => Interrupted::ShellAndJob,
            Foreground::Shell(_) => Interrupted::Shell,
        };
        self.state.lock().tracker.note_interrupt(interrupted);
        let time = self.setup()?.dialect.time_to_abandon();
        if !time.is_zero() && self.within(time, |state| progress(state) != Shell::InCommand).await {
            return Ok(());
        }
        if let Some(master) = self.port.master() {
            self.port.input(|input| input.pass(&shell::interrupt_foreground(&master)));
        }
        Ok(())
    }

    async fn carry_out(&self, action: Action, earlier: &Arc<EarlierJobs>) -> Result<()> {
        let dialect = self.setup()?.dialect;
        let Some(child) = self.port.child() else { return Ok(()) };
        match action {
            Action::Abandon => dialect.abandon(&child),
            Action::End(firmness) => drop(self.jobs(earlier, Some(firmness)).await),
            Action::PressKey => {
                dialect.revive(&child);
                self.port.input(|input| input.pass(dialect.key()));
            }
            Action::Interrupt | Action::Done | Action::GiveUp => {}
        }
        Ok(())
    }
}

fn progress(state: &State) -> Shell {
    match state.step() {
        step if state.waits.is_some() || step >= Step::Released => Shell::Done,
        Step::Ending => Shell::Ending,
        _ => Shell::InCommand,
    }
}

//! Interrupts a shell whose subshells go on after a Ctrl-C if the program that they wait for ends well.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use super::TICK;
use super::steps::{Foreground, Sight};
use crate::error::Result;
use crate::reactor::blocking;
use crate::sys::shell::{self, EarlierJobs, Image};
use crate::terminal::shell::IntegratedShell;
use crate::terminal::shell::tracker::Interrupted;

const TIME_TO_INTERRUPT_ITSELF: Duration = Duration::from_millis(80);

impl IntegratedShell {
    /// A subshell may have started since the look, so no Ctrl-C goes to whatever has the terminal now.
    pub(super) async fn interrupt_with_subshells(
        &self,
        sight: &Sight,
        earlier: &Arc<EarlierJobs>,
    ) -> Result<()> {
        // A subshell that we have ended moves to the shell's group to run its EXIT trap.
        let may_be_cleaning_up = matches!(sight.foreground, Foreground::Shell(_))
            && self.state.lock().turn.as_ref().is_some_and(|turn| turn.has_orphans);
        // The jobs were listed before the foreground was read, so one may be missing from them.
        let has_job = !sight.jobs.is_empty() || matches!(sight.foreground, Foreground::Job(_));
        if has_job && (may_be_cleaning_up || self.interrupt_around_subshells(earlier).await?) {
            return Ok(());
        }
        let (Some(master), Some(child)) = (self.port.master(), self.port.child()) else {
            return Ok(());
        };
        let note = |whom| self.state.lock().tracker.note_interrupt(whom);
        let press = |keys: &[u8]| self.port.input(|input| input.pass(keys));
        match sight.foreground {
            Foreground::Job(job) => {
                note(Interrupted::Job);
                // The shell has been told to give up while this job ran, and so starts no other.
                if shell::foreground_job(&master, &child) == Some(job) {
                    press(&shell::interrupt_foreground(&master));
                }
            }
            Foreground::Shell(group) => {
                note(Interrupted::Shell);
                if !self.is_interrupting_itself().await {
                    press(&shell::interrupt_only_shell(&master, &child));
                }
                if !sight.jobs.contains(&group) {
                    return Ok(());
                }
                match shell::raw_ctrl_c(&master) {
                    Some(key) => press(&[key]),
                    // A subshell's status would only tell of the signal that we chose.
                    None if self.interrupt_substitutions(earlier).await? => return Ok(()),
                    None => {}
                }
                note(Interrupted::ShellAndJob);
            }
        }
        Ok(())
    }

    /// Returns whether it has ended a subshell.
    async fn interrupt_substitutions(&self, earlier: &Arc<EarlierJobs>) -> Result<bool> {
        let Some(child) = self.port.child() else { return Ok(false) };
        let earlier = Arc::clone(earlier);
        self.with_image(move |image| image.interrupt_substitutions(&child, &earlier)).await
    }

    /// `work` may block. Returns false if the image is unknown.
    async fn with_image(&self, work: impl FnOnce(&Image) -> bool + Send + 'static) -> Result<bool> {
        let image = Arc::clone(&self.image);
        blocking(move || Ok(image.get().is_some_and(work))).await
    }

    /// For that, bash resets the user's trap, and a SIGINT of ours at that instant would kill it. It
    /// says so at least a fork ahead. If it has been held up since, the OS shows the danger.
    async fn is_interrupting_itself(&self) -> bool {
        if shell::CAN_ASK_TO_ABANDON {
            self.port.catch_up(TICK).await;
        }
        let abandoned_at = self.state.lock().tracker.abandoned_at();
        let (Some(abandoned_at), Some(child)) = (abandoned_at, self.port.child()) else {
            return false;
        };
        self.port.is_shell_in_foreground()
            && (abandoned_at.elapsed() < TIME_TO_INTERRUPT_ITSELF
                || self.image.get().is_some_and(|image| image.is_exposed_to_interrupt(&child)))
    }

    /// The shell takes the job for ended while its programs still clean up, so their output counts
    /// until it is released.
    async fn interrupt_around_subshells(&self, earlier: &Arc<EarlierJobs>) -> Result<bool> {
        let (Some(master), Some(child)) = (self.port.master(), self.port.child()) else {
            return Ok(false);
        };
        let mark = |has_orphans| {
            self.state
                .lock()
                .turn
                .as_mut()
                .map(|turn| mem::replace(&mut turn.has_orphans, has_orphans))
        };
        let (had_orphans, earlier) = (mark(true), Arc::clone(earlier));
        let is_done = self
            .with_image(move |image| image.interrupt_around_subshells(&master, &child, &earlier))
            .await?;
        if is_done {
            self.state.lock().tracker.note_interrupt(Interrupted::Shell);
        } else {
            mark(had_orphans == Some(true));
        }
        Ok(is_done)
    }
}

//! Stops a command, and leaves the shell at an empty prompt with nothing left of it.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::Shell;
use super::arguments::Kind;
use super::editor::ENTER;
use super::tracker::Phase;
use crate::error::Result;
use crate::reactor::blocking;
use crate::sys::shell::{EarlierJobs, SIGINT, ask_to_abandon, is_ctrl_c_a_signal};

const CTRL_C: &[u8] = b"\x03";

/// How long an interrupted command has to end by itself.
const GRACE: Duration = Duration::from_secs(1);
/// How long a shell may take to come back to its prompt.
const PATIENCE: Duration = Duration::from_secs(5);
const ROUND: Duration = Duration::from_millis(100);
const POLL_INTERVAL: Duration = Duration::from_millis(1);

impl Shell {
    pub(super) async fn stop_command(&self, earlier: &Arc<EarlierJobs>) {
        if timeout(PATIENCE, self.stop(earlier)).await.is_err() {
            self.give_up(
                "the shell did not come back to its prompt after a command was stopped. \
                 The command may have replaced the shell, or its hooks",
            );
        }
        self.integration.tracker.lock().forget_call();
    }

    async fn stop(&self, earlier: &Arc<EarlierJobs>) -> Result<()> {
        let prompt = self.now().prompt;
        self.interrupt().await?;
        // An incomplete command never started, and not every shell prompts anew when it is dropped.
        let _ = timeout(ROUND, self.wait_for(|now| now.prompt != prompt)).await;
        loop {
            self.force_prompt(earlier).await?;
            // A loop that still runs makes new jobs for ever, so this wait has an end.
            if let Ok(result) = timeout(GRACE, self.kill_all_jobs(earlier)).await {
                result?;
            }
            // An empty line uses up any signal still on its way, and the shell's notices of killed jobs.
            let Ok(loaded) = timeout(GRACE, self.load(&"".into())).await else {
                // Ctrl-C has discarded the mark of the command's start.
                self.interrupt().await?;
                continue;
            };
            if let Some((prompt, _file)) = loaded? {
                self.integration.tracker.lock().forget_call();
                self.press(ENTER);
                return self.wait_for(|now| now.prompt != prompt).await.map(drop);
            }
        }
    }

    async fn force_prompt(&self, earlier: &Arc<EarlierJobs>) -> Result<()> {
        let is_fish = self.setup()?.kind == Kind::Fish;
        let prompt_within = |time| timeout(time, self.wait_for(|now| now.phase == Phase::Prompt));
        let mut waited = prompt_within(GRACE).await;
        // fish forgets an interrupt that comes while it handles this, so it is asked only once.
        if waited.is_err() && is_fish {
            ask_to_abandon(&*self.child().await?);
        }
        loop {
            if let Ok(result) = waited {
                return result.map(drop);
            }
            self.interrupt().await?;
            self.kill_jobs(earlier).await?;
            waited = prompt_within(ROUND).await;
            // An interrupt also cancels fish's handlers, so it may be at a prompt that has no mark.
            if waited.is_err() && is_fish && self.is_in_foreground().await? {
                self.press(ENTER);
                waited = prompt_within(ROUND).await;
            }
        }
    }

    /// Ctrl-C alone lets a shell go on with the next command of a list or a loop, unless the job
    /// dies of it. So the shell is told first.
    pub(super) async fn interrupt(&self) -> Result<()> {
        let child = self.child().await?;
        let prompt = self.now().prompt;
        match self.setup()?.kind {
            Kind::Bash | Kind::Zsh => ask_to_abandon(&child),
            Kind::Fish if !self.is_in_foreground().await? => drop(child.signal(SIGINT)),
            // The key would discard a cursor report, for which PowerShell would then wait for ever.
            Kind::PowerShell if self.master().is_some_and(|master| is_ctrl_c_a_signal(&master)) => {
                let _ = child.signal(SIGINT);
                let waited = timeout(ROUND, self.wait_for(|now| now.prompt != prompt)).await;
                if let (Err(_), Some(master)) = (waited, self.master()) {
                    let _ = blocking(move || master.signal_foreground(&child, SIGINT)).await;
                }
                return Ok(());
            }
            _ => {}
        }
        self.press(CTRL_C);
        Ok(())
    }

    async fn is_in_foreground(&self) -> Result<bool> {
        let child = self.child().await?;
        let foreground = self.master().and_then(|master| master.foreground(&child));
        Ok(foreground.is_some_and(|process| process.pid == child.pid()))
    }

    async fn kill_all_jobs(&self, earlier: &Arc<EarlierJobs>) -> Result<()> {
        while self.kill_jobs(earlier).await? {
            sleep(POLL_INTERVAL).await;
        }
        Ok(())
    }

    /// Returns whether any may be left.
    async fn kill_jobs(&self, earlier: &Arc<EarlierJobs>) -> Result<bool> {
        let (child, earlier) = (self.child().await?, Arc::clone(earlier));
        Ok(blocking(move || earlier.kill_others(&child)).await.unwrap_or(true))
    }
}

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
        let kind = self.setup()?.kind;
        let mut patience = GRACE;
        while !self.prompts_within(patience).await? {
            patience = ROUND;
            // These two go wrong if an interrupt comes while they handle this signal.
            if matches!(kind, Kind::Zsh | Kind::Fish) {
                ask_to_abandon(&*self.child().await?);
                self.kill_jobs(earlier).await?;
                if self.prompts_within(ROUND).await? || self.prompts_after_enter().await? {
                    break;
                }
            }
            self.interrupt().await?;
            self.kill_jobs(earlier).await?;
        }
        Ok(())
    }

    /// An interrupt may have kept the hooks from running, so that the shell's prompt has no mark.
    async fn prompts_after_enter(&self) -> Result<bool> {
        if !self.is_in_foreground().await? {
            return Ok(false);
        }
        self.press(ENTER);
        self.prompts_within(ROUND).await
    }

    async fn prompts_within(&self, time: Duration) -> Result<bool> {
        let waited = timeout(time, self.wait_for(|now| now.phase == Phase::Prompt)).await;
        Ok(waited.ok().transpose()?.is_some())
    }

    /// Ctrl-C alone lets a shell go on with the next command of a list or a loop, unless the job
    /// dies of it. So the shell is told first.
    pub(super) async fn interrupt(&self) -> Result<()> {
        let child = self.child().await?;
        let prompt = self.now().prompt;
        match self.setup()?.kind {
            Kind::Bash => ask_to_abandon(&child),
            Kind::Zsh | Kind::Fish if !self.is_in_foreground().await? => drop(child.signal(SIGINT)),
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

//! Stops a command, and leaves the shell at an empty prompt with nothing left of it.

use std::mem;
use std::pin::pin;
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
        let (mut stopping, mut waited) = (pin!(self.stop(earlier)), Duration::ZERO);
        while waited < PATIENCE && timeout(ROUND, &mut stopping).await.is_err() {
            // The prompt may be there, and unread.
            waited += if self.is_held_back() { Duration::ZERO } else { ROUND };
        }
        if waited >= PATIENCE {
            self.give_up(
                "the shell did not come back to its prompt after a command was stopped. \
                 The command may have replaced the shell, or its hooks",
            );
        }
        self.integration.tracker.lock().forget_call();
    }

    /// Longer than it takes to kill a command.
    pub(super) async fn until_held_back_for_long(&self) {
        sleep(2 * GRACE).await;
        while !self.is_held_back() {
            sleep(ROUND).await;
        }
    }

    fn is_held_back(&self) -> bool {
        self.shared.state.lock().reader_needs_room
    }

    /// What the command has not read would go to the shell, and Ctrl-C would wait behind it.
    fn discard_input(&self) -> Result<()> {
        let may_hold_answers = self.setup()?.kind.asks_at_prompts();
        self.shared.update(|state| {
            if !may_hold_answers || !state.input.is_empty() {
                state.discard_input();
            }
        });
        Ok(())
    }

    async fn stop(&self, earlier: &Arc<EarlierJobs>) -> Result<()> {
        let prompt = self.now().prompt;
        self.discard_input()?;
        self.interrupt().await?;
        // An incomplete command never started, and not every shell prompts anew when it is dropped.
        let _ = timeout(ROUND, self.wait_for(|now| now.prompt != prompt)).await;
        loop {
            self.force_prompt(earlier).await?;
            // The command may have started just after the interrupt, which discarded its mark.
            if self.setup()?.kind == Kind::Fish && !self.is_in_foreground().await? {
                self.interrupt().await?;
            }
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
            let is_first_try = mem::replace(&mut patience, ROUND) == GRACE;
            if self.is_held_back() && !is_first_try {
                continue;
            }
            self.discard_input()?;
            // fish misses an interrupt that comes just before the command starts, and would go on
            // with the list once the job is killed.
            if kind == Kind::Fish && is_first_try {
                self.interrupt().await?;
                continue;
            }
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

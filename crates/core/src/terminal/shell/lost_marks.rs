//! Makes up for what a Ctrl-C does to the end of a command: it may discard a mark, or cut our hooks short.
//!
//! Nothing here wakes for a command that has had no input.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::time::timeout;

use super::IntegratedShell;
use super::launch::Setup;
use super::state::{CTRL_C, State, Step};
use crate::sys::ProcessState;
use crate::sys::shell::EarlierJobs;

const CHECK_INTERVAL: Duration = Duration::from_millis(500);
/// Input waits until then.
const CHECK_AFTER_CTRL_C: Duration = Duration::from_millis(10);
const TIME_FOR_HOOKS: Duration = Duration::from_millis(250);
const TIME_TO_TAKE_KEY: Duration = Duration::from_secs(5);

impl IntegratedShell {
    pub(super) async fn watch_until(
        &self,
        earlier: &Arc<EarlierJobs>,
        is_due: impl Fn(&State) -> bool,
    ) {
        let has_had_ctrl_c =
            |state: &State| state.turn.as_ref().is_some_and(|turn| turn.ctrl_c_at.is_some());
        loop {
            let typed = self.typed.notified();
            let has_passed = self.port.input(|input| input.has_passed());
            let may_be_stuck = |state: &State| has_passed || state.step() >= Step::Ending;
            tokio::select! {
                () = self.until(|state| (is_due(state) || may_be_stuck(state)).then_some(())) => {}
                () = typed => continue,
            }
            if self.within(CHECK_INTERVAL, |state| is_due(state) || has_had_ctrl_c(state)).await
                && self.within(CHECK_AFTER_CTRL_C, &is_due).await
            {
                return;
            }
            self.interrupt_hook_that_hangs();
            self.answer_hook_that_asks().await;
            self.notice_unmarked_wait().await;
            self.notice_unmarked_prompt(earlier).await;
        }
    }

    fn interrupt_hook_that_hangs(&self) {
        self.change(|state| {
            let Some(turn) = state.turn.as_mut().filter(|turn| turn.step != Step::Over) else {
                return;
            };
            if turn.late_ctrl_c_at.take_if(|time| time.elapsed() >= TIME_FOR_HOOKS).is_some() {
                turn.ctrl_c_at = Some(Instant::now());
                self.port.input(|input| input.pass(CTRL_C));
            }
        });
    }

    pub(super) async fn notice_unmarked_wait(&self) {
        let is_stopped = || self.port.process_state() == Some(ProcessState::Stopped);
        if is_stopped() && self.port.catch_up(CHECK_INTERVAL).await && is_stopped() {
            self.change(|state| {
                state.end_input(&self.port);
                state.waits.get_or_insert(1);
            });
        }
    }

    /// At such a prompt, our key makes the shell run its hooks.
    async fn notice_unmarked_prompt(&self, earlier: &Arc<EarlierJobs>) {
        let suspicion = |state: &State| {
            let turn = state.turn.as_ref()?;
            let is_suspect = turn.ctrl_c_at.is_some() || turn.step >= Step::Ending;
            (is_suspect && turn.step != Step::Over).then_some((turn.step, turn.ctrl_c_at))
        };
        let Some((step, ctrl_c_at)) = suspicion(&self.state.lock()) else { return };
        let is_alone = self.port.is_shell_in_foreground()
            && (self.jobs(earlier, None).await.ok().zip(self.port.child()))
                .is_some_and(|(jobs, shell)| !jobs.contains(&shell.pid()));
        let is_editing = is_alone
            && self.port.is_canonical() == Some(false)
            && self.port.look().await.takes_input()
            && self.port.catch_up(CHECK_INTERVAL).await;
        let is_settled = |state: &State| suspicion(state) != Some((step, ctrl_c_at));
        let is_late = ctrl_c_at.is_none_or(|time| time.elapsed() >= CHECK_INTERVAL);
        let questions = self.state.lock().tracker.questions;
        let is_asking = |state: &State| state.tracker.questions != questions;
        let has_pressed = is_editing
            && is_late
            && self.change(|state| !is_settled(state) && self.press_key_at(step));
        // The input that waits is kept only if the shell answers that the command asks a question.
        let is_input_in_doubt = has_pressed && step == Step::Running;
        if is_input_in_doubt {
            let is_off =
                |state: &State| is_asking(state) || is_settled(state) || state.grace().is_some();
            let _ = timeout(TIME_TO_TAKE_KEY, self.wait_for_editor(is_off)).await;
        }
        self.change(|state| {
            if is_settled(state) {
                return;
            }
            if is_input_in_doubt && !is_asking(state) {
                self.port.input(|input| input.drop_behind_gate());
            }
            if !is_alone || is_late {
                state.turn.iter_mut().for_each(|turn| turn.ctrl_c_at = None);
            }
        });
    }

    /// Returns false if this shell cannot be at a prompt at that step.
    fn press_key_at(&self, step: Step) -> bool {
        let Some(Setup { dialect, .. }) = &self.setup else { return false };
        let may_be_at_prompt = step != Step::Running || dialect.may_skip_hooks();
        if may_be_at_prompt {
            self.port.child().inspect(|child| dialect.revive(child));
            self.port.input(|input| input.pass(dialect.key()));
        }
        may_be_at_prompt
    }
}

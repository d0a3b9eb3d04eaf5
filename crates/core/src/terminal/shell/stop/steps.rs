//! Decides, from one look after another, what to do next to stop a command. It does no I/O.
//!
//! The shell is told to drop the rest of the command before any job is touched, or it would go on with
//! the next one. The job gets one Ctrl-C, and half the grace to act on it. Then come SIGTERM and, after
//! the whole grace, SIGKILL. Once the command has ended, the shell gets no more signals.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::sys::Firmness;

/// A shell misses a signal that comes just as a command or a job starts.
const REPEAT_AFTER: Duration = Duration::from_millis(100);
/// A signal cuts short the hooks that our key starts, and a busy machine makes those slow.
const REPEAT_AFTER_KEY: Duration = Duration::from_secs(1);
/// A shell that is alone for so long may be at a prompt whose hooks were interrupted.
const SILENCE_BEFORE_KEY: Duration = Duration::from_millis(400);
/// How long after SIGKILL is due the command must be gone.
const LAST_WAIT: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shell {
    InCommand,
    /// It has begun its first hook.
    Ending,
    /// It waits to be released, or is at its prompt. It starts no more jobs.
    Done,
}

/// With the id of the process group.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Foreground {
    Shell(u32),
    Job(u32),
}

#[derive(Debug, Clone)]
pub struct Sight {
    pub elapsed: Duration,
    pub shell: Shell,
    pub foreground: Foreground,
    /// The process groups that have a process of the command.
    pub jobs: BTreeSet<u32>,
    /// The shell may be done, and its marks unread.
    pub is_held_back: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// Tell the shell to drop the rest of the command.
    Abandon,
    /// Ctrl-C.
    Interrupt,
    /// All the command's processes.
    End(Firmness),
    /// At a prompt, our key makes the shell run its hooks.
    PressKey,
    Done,
    GiveUp,
}

#[derive(Debug, Default)]
pub struct Stop {
    grace: Duration,
    /// Each is a time since the start.
    abandoned_at: Option<Duration>,
    terminated_at: Option<Duration>,
    last_busy_at: Duration,
    last_held_back_at: Duration,
    interrupted: BTreeSet<u32>,
    has_pressed_key: bool,
}

impl Stop {
    pub fn new(grace: Duration) -> Self {
        Self { grace, ..Self::default() }
    }

    pub fn shorten_grace(&mut self, grace: Duration) {
        self.grace = self.grace.min(grace);
    }

    pub fn step(&mut self, sight: &Sight) -> Vec<Action> {
        let now = sight.elapsed;
        if sight.is_held_back {
            self.last_held_back_at = now;
        }
        let kill_at = (self.grace / 2).saturating_add(self.grace);
        let is_late = now > kill_at.max(self.last_held_back_at).saturating_add(LAST_WAIT);
        match sight.shell {
            Shell::Done if sight.jobs.is_empty() || is_late => return vec![Action::Done],
            _ if is_late => return vec![Action::GiveUp],
            _ => {}
        }
        let firmness = self.firmness(sight);
        let mut actions = Vec::new();
        if sight.shell == Shell::InCommand {
            actions = self.interrupt(sight, firmness.is_some());
        }
        actions.extend(firmness.map(Action::End));
        if sight.shell == Shell::Done || !sight.jobs.is_empty() || sight.is_held_back {
            self.last_busy_at = now;
        } else if now >= self.last_busy_at + SILENCE_BEFORE_KEY {
            (self.last_busy_at, self.has_pressed_key) = (now, true);
            actions.push(Action::PressKey);
        }
        actions
    }

    fn interrupt(&mut self, sight: &Sight, is_job_to_end: bool) -> Vec<Action> {
        let (Foreground::Shell(group) | Foreground::Job(group)) = sight.foreground;
        let interval = match self.has_pressed_key && sight.jobs.is_empty() {
            true => REPEAT_AFTER_KEY,
            false => REPEAT_AFTER,
        };
        let is_due_again = self.abandoned_at.is_none_or(|time| sight.elapsed >= time + interval);
        // A second Ctrl-C tells many programs not to clean up. So only a shell that is alone gets one.
        let is_alone = sight.foreground == Foreground::Shell(group) && !sight.jobs.contains(&group);
        let is_new = match is_alone {
            true => is_due_again,
            false => self.interrupted.insert(group),
        };
        if !(is_new || is_due_again || is_job_to_end) {
            return Vec::new();
        }
        self.abandoned_at = Some(sight.elapsed);
        [Action::Abandon].into_iter().chain(is_new.then_some(Action::Interrupt)).collect()
    }

    fn firmness(&mut self, sight: &Sight) -> Option<Firmness> {
        // A background job has had no Ctrl-C to act on.
        let may_be_ending =
            sight.shell != Shell::Done || !sight.jobs.is_disjoint(&self.interrupted);
        match self.terminated_at {
            _ if sight.jobs.is_empty() || sight.shell == Shell::Ending => None,
            None if may_be_ending
                && (sight.elapsed < self.grace / 2 || self.abandoned_at.is_none()) =>
            {
                None
            }
            None => {
                self.terminated_at = Some(sight.elapsed);
                Some(Firmness::Terminate)
            }
            Some(time) => {
                (sight.elapsed >= time.saturating_add(self.grace)).then_some(Firmness::Kill)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use Action::*;
    use Firmness::*;

    use super::*;

    const SHELL: Foreground = Foreground::Shell(1);
    const JOB: Foreground = Foreground::Job(2);

    /// The time in ms, the shell, the foreground, the jobs, and what is to be done then.
    type Look<'a> = (u64, Shell, Foreground, &'a [u32], &'a [Action]);

    fn check(looks: &[Look<'_>]) {
        let mut stop = Stop::new(Duration::from_secs(2));
        for &(time, shell, foreground, jobs, expected) in looks {
            let (elapsed, jobs) = (Duration::from_millis(time), jobs.iter().copied().collect());
            let sight = Sight { elapsed, shell, foreground, jobs, is_held_back: false };
            assert_eq!(stop.step(&sight), expected, "at {time} ms");
        }
    }

    #[test]
    fn a_job_that_ends_on_ctrl_c_gets_nothing_else() {
        check(&[
            (0, Shell::InCommand, JOB, &[2], &[Abandon, Interrupt]),
            (10, Shell::InCommand, JOB, &[2], &[]),
            (500, Shell::InCommand, JOB, &[2], &[Abandon]),
            (510, Shell::Ending, SHELL, &[], &[]),
            (520, Shell::Done, SHELL, &[], &[Done]),
        ]);
    }

    #[test]
    fn a_stubborn_job_is_ended_step_by_step_and_the_shell_is_always_told_first() {
        check(&[
            (0, Shell::InCommand, JOB, &[2], &[Abandon, Interrupt]),
            (990, Shell::InCommand, JOB, &[2], &[Abandon]),
            (1000, Shell::InCommand, JOB, &[2], &[Abandon, End(Terminate)]),
            (2990, Shell::InCommand, JOB, &[2], &[Abandon]),
            (3000, Shell::InCommand, JOB, &[2], &[Abandon, End(Kill)]),
            (8001, Shell::InCommand, JOB, &[2], &[GiveUp]),
        ]);
    }

    #[test]
    fn a_job_that_starts_after_the_ctrl_c_gets_its_own() {
        check(&[
            (0, Shell::InCommand, SHELL, &[], &[Abandon, Interrupt]),
            (10, Shell::InCommand, JOB, &[2], &[Abandon, Interrupt]),
            (20, Shell::InCommand, SHELL, &[1], &[Abandon, Interrupt]),
            (200, Shell::InCommand, SHELL, &[1], &[Abandon]),
        ]);
    }

    #[test]
    fn what_is_left_gets_time_only_if_it_has_had_the_ctrl_c() {
        let first = (0, Shell::InCommand, JOB, &[2, 3][..], &[Abandon, Interrupt][..]);
        check(&[first, (10, Shell::Done, SHELL, &[3], &[End(Terminate)])]);
        check(&[
            first,
            (10, Shell::Done, SHELL, &[2], &[]),
            (1000, Shell::Done, SHELL, &[2], &[End(Terminate)]),
        ]);
    }

    #[test]
    fn a_shell_in_its_hook_is_never_signalled_and_a_silent_one_gets_the_key() {
        check(&[
            (0, Shell::Ending, SHELL, &[1], &[]),
            (1500, Shell::Ending, SHELL, &[1], &[]),
            (1900, Shell::Ending, SHELL, &[], &[PressKey]),
            (1910, Shell::Ending, SHELL, &[], &[]),
        ]);
    }

    #[test]
    fn a_shell_that_has_had_the_key_gets_time_without_signals() {
        check(&[
            (0, Shell::InCommand, SHELL, &[], &[Abandon, Interrupt]),
            (400, Shell::InCommand, SHELL, &[], &[Abandon, Interrupt, PressKey]),
            (500, Shell::InCommand, SHELL, &[], &[]),
            (1390, Shell::InCommand, SHELL, &[], &[PressKey]),
            (1400, Shell::InCommand, SHELL, &[], &[Abandon, Interrupt]),
            (1410, Shell::InCommand, JOB, &[2], &[Abandon, Interrupt, End(Terminate)]),
        ]);
    }

    #[test]
    fn time_in_which_output_is_held_back_does_not_count_against_the_shell() {
        let mut stop = Stop::new(Duration::ZERO);
        let mut look = |seconds, is_held_back| {
            let (elapsed, jobs) = (Duration::from_secs(seconds), BTreeSet::new());
            stop.step(&Sight {
                elapsed,
                shell: Shell::Ending,
                foreground: SHELL,
                jobs,
                is_held_back,
            })
        };
        assert_eq!(
            [look(60, true), look(61, false), look(66, false)],
            [&[][..], &[PressKey], &[GiveUp]]
        );
    }
}

//! Which program a shell's process runs. A subshell has the same, and after an `exec` it is another.

use nix::unistd::Pid;

use super::jobs::EarlierJobs;
use super::master::foreground_group;
use super::session::Session;
use super::shell::interrupt_shell;
use super::{Child, Master, os};
use crate::sys::Firmness;

#[derive(Debug, PartialEq, Eq)]
pub enum Image {
    /// It also tells two runs of one command line apart.
    StackStart(u64),
    Arguments(Vec<String>),
}

impl Image {
    pub fn of(shell: &Child) -> Option<Self> {
        Self::of_pid(shell.as_leader().0)
    }

    fn of_pid(pid: Pid) -> Option<Self> {
        let by_arguments = || os::describe(pid).ok()??.argv.map(Self::Arguments);
        os::stack_start(pid).map(Self::StackStart).or_else(by_arguments)
    }

    /// Whether another program has taken the shell's place.
    fn is_replaced(&self, shell: &Child) -> bool {
        Self::of(shell).is_some_and(|now| now != *self)
    }

    /// As `is_replaced`, and that program is told to end, if `firmness` says how.
    pub fn end_replacement(&self, shell: &Child, firmness: Option<Firmness>) -> bool {
        let is_replaced = self.is_replaced(shell);
        if let (true, Some(firmness)) = (is_replaced, firmness) {
            let _ = shell.signal(match firmness {
                Firmness::Terminate => libc::SIGTERM,
                Firmness::Kill => libc::SIGKILL,
            });
        }
        is_replaced
    }

    /// As bash resets a trap, it leaves SIGINT fatal for one system call, and may be preempted there.
    pub fn is_exposed_to_interrupt(&self, shell: &Child) -> bool {
        os::would_die_of_interrupt(shell.as_leader().0) && !self.is_replaced(shell)
    }

    /// Ends the subshells of the foreground job and interrupts the rest of it. Does nothing, and returns
    /// false, if it has none. It may block.
    pub fn interrupt_around_subshells(
        &self,
        master: &Master,
        shell: &Child,
        earlier: &EarlierJobs,
    ) -> bool {
        let (Some(session), Some(group)) = (shell.session(), foreground_group(master.fd())) else {
            return false;
        };
        let members = earlier.others_in_group(&session, group);
        let parents =
            Vec::from_iter(members.iter().filter_map(|&pid| os::parent_if_running(pid).ok()?));
        // In the shell's own group, one that waits for nothing may be a hook's.
        let may_go_on = |pid: &Pid| group != session.id() || parents.contains(pid);
        if !members.iter().any(|pid| may_go_on(pid) && self.is_subshell(*pid)) {
            return false;
        }
        // The shell comes first, or it would run a command with what a substitution has printed so far.
        if group == session.id() {
            interrupt_shell(shell);
        }
        self.interrupt_all(&session, members);
        true
    }

    /// Does the same to what the command runs in the shell's own group, and returns whether that had a
    /// subshell. It may block.
    pub fn interrupt_substitutions(&self, shell: &Child, earlier: &EarlierJobs) -> bool {
        shell.session().is_some_and(|session| {
            self.interrupt_all(&session, earlier.others_in_group(&session, session.id()))
        })
    }

    /// A second listing would also have what a subshell's EXIT trap has started to clean up.
    fn interrupt_all(&self, session: &Session<'_>, members: Vec<Pid>) -> bool {
        let (subshells, programs): (Vec<_>, _) =
            members.into_iter().partition(|&pid| self.is_subshell(pid));
        let endings = subshells.iter().map(|&pid| (pid, signal_to_end(pid)));
        for (pid, signal) in endings.chain(programs.into_iter().map(|pid| (pid, libc::SIGINT))) {
            let _ = os::signal_if(pid, signal, || session.has(pid));
        }
        !subshells.is_empty()
    }

    fn is_subshell(&self, pid: Pid) -> bool {
        Self::of_pid(pid).as_ref() == Some(self)
    }
}

/// The first two let its EXIT trap run, and the shell does not report the first.
fn signal_to_end(subshell: Pid) -> i32 {
    let heeded =
        [libc::SIGPIPE, libc::SIGTERM].into_iter().find(|&signal| !os::ignores(subshell, signal));
    heeded.unwrap_or(libc::SIGKILL)
}

//! Kills the programs that survive the closing of their console.
//!
//! A closing console tells its programs to end, one by one. Up to Windows 11 24H2 it gives up at
//! the first that has already exited, and the rest run on (microsoft/terminal#18233). Programs that
//! are in the job but not on the console, such as an editor opened from the shell, are left alone.

use std::os::windows::io::OwnedHandle;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::job::Job;
use super::process::Process;
use crate::error::Result;

/// What Windows allows a program that it has told to end.
const CLOSE_GRACE: Duration = Duration::from_secs(5);
/// Once the console's host has exited, nobody else will be told.
const GRACE_AFTER_HOST: Duration = Duration::from_secs(1);
const KILL_WAIT: Duration = Duration::from_millis(500);
const POLL_INTERVAL: Duration = Duration::from_millis(10);

pub struct Survivors {
    /// The conhost.exe or OpenConsole.exe that serves the console.
    host: Option<Process>,
    job: Option<Arc<Job>>,
    programs: Vec<Arc<Process>>,
    victim_pid: Option<u32>,
}

impl Survivors {
    /// Call it before the console is closed. `victim` must end even if it is not on the console.
    pub fn note(
        host: Option<Process>,
        job: Option<Arc<Job>>,
        victim: Option<Arc<Process>>,
    ) -> Self {
        let victim_pid = victim.as_ref().map(|victim| victim.pid);
        let mut survivors = Self { host, job, programs: victim.into_iter().collect(), victim_pid };
        // If this listing fails, a later one makes up for it.
        let _ = survivors.refresh();
        survivors
    }

    /// This runs beside the close, which on older systems blocks for as long as anyone survives.
    /// It holds the console's end of the output open, so that the exit is not reported before.
    pub async fn end(mut self, _consoles_output: OwnedHandle) {
        let mut deadline = Instant::now() + CLOSE_GRACE;
        while Instant::now() < deadline + KILL_WAIT {
            if self.refresh().is_ok() && self.programs.is_empty() {
                return;
            }
            if !self.host.as_ref().is_some_and(Process::is_running) {
                deadline = deadline.min(Instant::now() + GRACE_AFTER_HOST);
            }
            if Instant::now() >= deadline {
                self.programs.iter().for_each(|program| program.kill());
            }
            sleep(POLL_INTERVAL).await;
        }
    }

    /// Forgets the programs that have exited or have left the console, and adds those that are new on the console.
    fn refresh(&mut self) -> Result<()> {
        self.programs.retain(|program| program.is_running());
        let (Some(host), Some(job)) = (&self.host, &self.job) else { return Ok(()) };
        if host.is_running() {
            self.programs.retain(|program| {
                Some(program.pid) == self.victim_pid || program.console_host() == Some(host.pid)
            });
        }
        for member in job.members()? {
            let is_known = self.programs.iter().any(|program| program.pid == member.pid);
            if !is_known && member.console_host() == Some(host.pid) {
                self.programs.push(Arc::new(member));
            }
        }
        Ok(())
    }
}

//! All that descends from a child: a job that nothing can leave, kept after the child's exit.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;

use super::Child;
use super::job::Job;
use crate::lock::Lock;

/// Windows does not promise to announce that a job is empty.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

pub struct Tree(Lock<Option<Arc<Job>>>);

impl Tree {
    pub(super) fn new(job: &Arc<Job>) -> Arc<Self> {
        Arc::new(Self(Lock::new(Some(Arc::clone(job)))))
    }

    /// `None` once it has been found empty.
    pub(super) fn job(&self) -> Option<Arc<Job>> {
        self.0.lock().clone()
    }

    /// Sees to it that the job is closed when its last member has ended.
    pub async fn outlive(self: Arc<Self>, _child: &Arc<Child>) {
        let tree = Arc::downgrade(&self);
        tokio::spawn(async move {
            while tree.upgrade().is_some_and(|tree| !tree.close_if_empty()) {
                sleep(POLL_INTERVAL).await;
            }
        });
    }

    fn close_if_empty(&self) -> bool {
        self.0.lock().take_if(|job| job.is_empty() == Ok(true)).is_some()
    }
}

//! The task that reads a terminal, decodes its output and fills the outbox.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;
use std::{io, mem};

use tokio::task::yield_now;
use tokio::time::{Instant, timeout, timeout_at};

use super::pacer::Pacer;
use super::state::Shared;
use super::turn::{self, Turn};
use crate::spare::{self, CHUNK_LENGTH};
use crate::sys::{self, Child, Master};
use crate::text::{self, Chunk};

const READ_LENGTH: usize = 32 * 1024;
/// A flood is handed over once this much has gathered, if the pacer has not called for it sooner.
const BATCH_LENGTH: usize = 8 * CHUNK_LENGTH;
/// A read this short, right after a write, is taken for all of the echo.
const KEYSTROKE_LENGTH: usize = 256;
const RETRY_INTERVAL: Duration = Duration::from_millis(50);

thread_local! {
    /// One buffer for all terminals: an idle one owns none.
    static SCRATCH: RefCell<Vec<u8>> = RefCell::new(vec![0; READ_LENGTH]);
}

pub async fn read(shared: Arc<Shared>, master: Arc<Master>, child: Arc<Child>) {
    let mut reader = Reader {
        shared,
        master,
        pacer: Pacer::default(),
        open: Vec::new(),
        sealed: Vec::new(),
        gathered: 0,
    };
    reader.follow(&child).await;
    if reader.is_open() {
        // Boxed, so that the many terminals that are not ending do not carry its state.
        Box::pin(reader.drain()).await;
    }
}

struct Reader {
    shared: Arc<Shared>,
    master: Arc<Master>,
    pacer: Pacer,
    /// The chunk being filled. After a handover, at most the start of one character.
    open: Vec<u8>,
    sealed: Vec<Chunk>,
    /// Bytes read since the last handover.
    gathered: usize,
}

/// However the reader ends, a panic included, the terminal closes and so hangs up on the child.
impl Drop for Reader {
    fn drop(&mut self) {
        self.shared.close();
    }
}

impl Reader {
    fn is_open(&self) -> bool {
        self.shared.state.lock().master.is_some()
    }

    /// Reads until the child exits or the terminal is closed.
    async fn follow(&mut self, child: &Child) {
        loop {
            let room = {
                let state = self.shared.state.lock();
                if state.master.is_none() || state.has_child_exited {
                    return;
                }
                state.outbox.room().saturating_sub(self.gathered)
            };
            if room == 0 && self.gathered > 0 {
                self.hand_over();
                continue;
            }
            tokio::select! {
                biased;
                () = self.pacer.due() => self.hand_over(),
                () = self.master.readable(), if room > 0 => self.take_turn(room).await,
                () = self.shared.changed.notified() => {}
                () = child.stuck_in_exit(), if room == 0 => self.take_turn(READ_LENGTH).await,
            }
        }
    }

    async fn take_turn(&mut self, mut room: usize) {
        let turn = Turn::wait(self.pacer.is_flooding()).await;
        for _ in 0..turn.reads {
            let wanted = room.min(turn.read_length).min(READ_LENGTH);
            let count = match self.read_once(wanted) {
                Ok(count @ 1..) => count,
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return,
                Ok(0) | Err(_) => {
                    drop(turn);
                    return Box::pin(self.wait_out_hang_up()).await;
                }
            };
            room -= count;
            if mem::take(&mut self.shared.state.lock().expects_echo) {
                if count < wanted.min(KEYSTROKE_LENGTH) {
                    self.master.assume_empty();
                }
                self.hand_over();
                self.pacer.end_burst();
                return turn::note_echo();
            }
            if !self.pacer.should_hold() || room == 0 || self.gathered >= BATCH_LENGTH {
                self.hand_over();
                break;
            }
        }
        yield_now().await;
    }

    /// Only the child's exit ends the output: it may yet open its terminal again.
    async fn wait_out_hang_up(&mut self) {
        self.hand_over();
        let _ = timeout(RETRY_INTERVAL, self.shared.changed.notified()).await;
    }

    /// Reads what is left after the child's exit, whether or not the consumer has room.
    ///
    /// The child's own output is all in the OS's buffers by now, and no clock cuts it short.
    /// Only descendants that still hold the terminal are limited, in time and in bytes.
    async fn drain(&mut self) {
        let deadline = Instant::now() + sys::LINGER;
        self.master.release_child_side();
        let mut allowance = sys::MAX_TAIL_LENGTH;
        // The kernel looks for data and then for a hang-up. A last write can fall in between.
        let mut ends_to_see = 2;
        while ends_to_see > 0 && allowance > 0 && self.is_open() {
            match self.read_once(allowance) {
                Ok(count @ 1..) => allowance -= count,
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    self.hand_over();
                    if Instant::now() >= deadline {
                        break;
                    }
                    let _ = timeout_at(deadline, self.master.readable()).await;
                }
                Ok(0) | Err(_) => ends_to_see -= 1,
            }
        }
        self.seal(false);
        self.hand_over();
    }

    fn read_once(&mut self, max_length: usize) -> io::Result<usize> {
        SCRATCH.with_borrow_mut(|scratch| {
            let count = self.master.try_read(&mut scratch[..max_length.min(READ_LENGTH)])?;
            if self.open.len() + count > CHUNK_LENGTH {
                self.seal(true);
            }
            if self.gathered > 0 && self.open.capacity() < CHUNK_LENGTH {
                let start = mem::replace(&mut self.open, spare::BYTES.take());
                self.open.extend(start);
            }
            self.open.extend_from_slice(&scratch[..count]);
            self.gathered += count;
            Ok(count)
        })
    }

    /// Closes the open chunk. While more may follow, an unfinished character stays behind.
    fn seal(&mut self, more_may_follow: bool) {
        let (is_text, wants_decoded) = {
            let outbox = &self.shared.state.lock().outbox;
            (outbox.is_text, outbox.wants_decoded())
        };
        let mut bytes = mem::take(&mut self.open);
        if is_text && more_may_follow {
            self.open = bytes.split_off(text::complete_length(&bytes));
        }
        if bytes.len() < bytes.capacity() / 2 {
            let snug = bytes.clone();
            spare::BYTES.give_back(mem::replace(&mut bytes, snug));
        }
        self.sealed.push(if wants_decoded { Chunk::decode(bytes) } else { Chunk::Bytes(bytes) });
    }

    fn hand_over(&mut self) {
        self.seal(true);
        self.shared.update(|state| {
            let is_wanted = state.master.is_some();
            self.sealed.drain(..).filter(|_| is_wanted).for_each(|chunk| state.outbox.push(chunk));
        });
        self.gathered = 0;
        self.pacer.handed_over();
    }
}

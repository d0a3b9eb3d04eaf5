//! The task that reads a terminal, decodes its output and fills the outbox.

use std::sync::Arc;
use std::time::Duration;
use std::{io, mem};

use tokio::task::yield_now;
use tokio::time::{Instant, timeout, timeout_at};

use super::batch::{Batch, Form, MIN_READ_LENGTH};
use super::pacing::{HOLD, Pacer};
use super::turn::{self, SHORT_READ_LENGTH, Turn};
use crate::buffer_pool::CHUNK_LENGTH;
use crate::sys::{self, Child, Master};
use crate::terminal::state::Shared;
use crate::text::Chunk;

const READ_LENGTH: usize = 32 * 1024;
/// A flood is handed over once this much has gathered, if the pacer has not called for it sooner.
const BATCH_LENGTH: usize = 8 * CHUNK_LENGTH;
/// A read this short, right after a write, is taken for all of the echo.
const KEYSTROKE_LENGTH: usize = MIN_READ_LENGTH / 4;
/// A trickle is then watched afresh, in case it is a flood that a smaller buffer holds back.
const MAX_COLLECTIONS: usize = 32;
const RETRY_INTERVAL: Duration = Duration::from_millis(50);

pub async fn read(shared: Arc<Shared>, master: Arc<Master>, child: Arc<Child>) {
    let mut reader = Reader { shared, master, pacer: Pacer::default(), batch: Batch::default() };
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
    batch: Batch,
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
                state.outbox.room().saturating_sub(self.batch.length())
            };
            if room == 0 && self.batch.length() > 0 {
                self.hand_over();
                continue;
            }
            tokio::select! {
                biased;
                () = self.pacer.due() => {
                    let trickle_limit = self.pacer.trickle_limit(self.batch.length());
                    self.hand_over();
                    if let Some(limit) = trickle_limit {
                        Box::pin(self.collect_trickle(limit)).await;
                    }
                }
                () = self.master.readable(), if room > 0 => self.take_turn(room).await,
                () = self.shared.changed.notified() => {}
                () = child.stuck_in_exit(), if room == 0 => self.take_turn(READ_LENGTH).await,
            }
        }
    }

    async fn take_turn(&mut self, mut room: usize) {
        let turn = Turn::wait(self.pacer.is_flooding()).await;
        for _ in 0..turn.reads {
            let wanted = room.min(turn.read_length);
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
            if !self.pacer.should_hold() || room == 0 || self.batch.length() >= BATCH_LENGTH {
                self.hand_over();
                break;
            }
        }
        yield_now().await;
    }

    /// Lets a trickle gather in the OS's buffer, for as long as it would have been held in ours.
    /// A wake-up for every line would cost a third of a core, and slow the child too.
    async fn collect_trickle(&mut self, limit: usize) {
        for _ in 0..MAX_COLLECTIONS {
            if !self.try_step_away(2 * limit) {
                break;
            }
            self.master.stop_watching();
            if timeout(HOLD, self.shared.changed.notified()).await.is_ok() {
                break;
            }
            // A short read has emptied the buffer. Another would only chase the child.
            while self.batch.length() < limit
                && self.read_once(limit).is_ok_and(|count| count >= SHORT_READ_LENGTH)
            {}
            let length = self.batch.length();
            self.hand_over();
            if !(1..limit).contains(&length) {
                break;
            }
        }
        self.shared.state.lock().is_reader_away = false;
    }

    fn try_step_away(&self, room_needed: usize) -> bool {
        let mut state = self.shared.state.lock();
        state.is_reader_away = !state.expects_echo && state.outbox.room() >= room_needed;
        state.is_reader_away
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
        let rest = self.batch.finish(self.wanted_form());
        self.push(rest);
    }

    fn wanted_form(&self) -> Form {
        self.shared.state.lock().outbox.wanted_form()
    }

    fn read_once(&mut self, max_length: usize) -> io::Result<usize> {
        self.batch.fill(self.wanted_form(), |bytes, room| {
            self.master.try_read(bytes, room.min(max_length).min(READ_LENGTH))
        })
    }

    fn hand_over(&mut self) {
        let chunks = self.batch.take(self.wanted_form());
        self.push(chunks);
        self.pacer.handed_over();
    }

    fn push(&self, chunks: Vec<Chunk>) {
        self.shared.update(|state| {
            if state.master.is_some() {
                chunks.into_iter().for_each(|chunk| state.outbox.push(chunk));
            }
        });
    }
}

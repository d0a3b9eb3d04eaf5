//! Puts a command in the shell's line editor.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use tokio::sync::OwnedMutexGuard;
use tokio::time::{sleep, timeout};

use super::arguments::Kind;
use super::files::PrivateFile;
use super::launch::Setup;
use super::tracker::{Phase, Progress, PromptId};
use super::{Shell, unavailable};
use crate::error::Result;
use crate::reactor::blocking;
use crate::terminal::input;

/// Ctrl+Alt+Shift+F12, which the scripts bind.
const LOAD_KEY: &[u8] = b"\x1b[24;8~";
/// .NET garbles an escape sequence that comes while it waits for a cursor report. This character is
/// one for private use.
const POWERSHELL_LOAD_KEY: &[u8] = "\u{f8f0}".as_bytes();
/// It ends PowerShell's search and bash's questions about completions, which would take the key.
const CTRL_G: &[u8] = b"\x07";
pub const ENTER: &[u8] = b"\r";

/// How long the line editor may take to load a command.
const LOAD_PATIENCE: Duration = Duration::from_secs(10);
/// A search or a half-typed key sequence swallows the key, so it is pressed again after this long.
const KEY_INTERVAL: Duration = Duration::from_secs(1);
/// A shell may mark its prompt just before it stops the terminal from echoing keys.
const ECHO_POLLS: usize = 200;
const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// It holds its path until it is removed, since a call that was cancelled may still be writing it.
pub struct CommandFile {
    _file: PrivateFile,
    _path: OwnedMutexGuard<PathBuf>,
}

impl Shell {
    /// Replaces what is in the line editor. Returns the prompt and the command's file, or `None` if the
    /// shell left its prompt first, for a line that someone typed.
    pub(super) async fn load(&self, command: &Arc<str>) -> Result<Option<(PromptId, CommandFile)>> {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        let id = LAST_ID.fetch_add(1, Relaxed) + 1;
        let prompt = self.now().prompt;
        let has_left = |now: &Progress| now.phase != Phase::Prompt || now.prompt != prompt;
        let file = self.write_file(id, command).await?;
        self.wait_for_echo_to_stop().await;

        let key =
            if self.setup()?.kind == Kind::PowerShell { POWERSHELL_LOAD_KEY } else { LOAD_KEY };
        let began = Instant::now();
        while began.elapsed() < LOAD_PATIENCE {
            let before = self.now();
            if has_left(&before) {
                return Ok(None);
            }
            // The lines that were typed so far would become the start of the command.
            if before.wants_more {
                self.interrupt().await?;
            } else {
                if matches!(self.setup()?.kind, Kind::PowerShell | Kind::Bash)
                    && began.elapsed() >= KEY_INTERVAL
                {
                    self.press(CTRL_G);
                }
                self.press(key);
            }
            let answer = self.wait_for(|now| {
                has_left(now) || (!before.wants_more && (now.wants_more || now.loaded == Some(id)))
            });
            if let Ok(now) = timeout(KEY_INTERVAL, answer).await {
                let now = now?;
                if !has_left(&now) && !now.wants_more {
                    return Ok(Some((prompt, file)));
                }
            }
        }
        Err(unavailable(&format!(
            "the shell's line editor did not answer within {} s",
            LOAD_PATIENCE.as_secs()
        )))
    }

    /// The secret tells the script that the file is ours.
    async fn write_file(&self, id: u64, command: &Arc<str>) -> Result<CommandFile> {
        let Setup { secret, command_path, reader, .. } = self.setup()?;
        let (header, reader, command) = (format!("{secret} {id}\n"), *reader, Arc::clone(command));
        let path = Arc::clone(command_path).lock_owned().await;
        blocking(move || {
            let parts = [&header, command.trim_end_matches('\n')];
            Ok(CommandFile {
                _file: PrivateFile::create(path.clone(), &parts, reader)?,
                _path: path,
            })
        })
        .await
    }

    async fn wait_for_echo_to_stop(&self) {
        for _ in 0..ECHO_POLLS {
            if !self
                .master()
                .is_some_and(|master| master.modes().is_ok_and(|modes| modes.canonical))
            {
                return;
            }
            sleep(POLL_INTERVAL).await;
        }
    }

    pub(super) async fn empty_editor(&self) {
        let _ = timeout(KEY_INTERVAL, self.load(&"".into())).await;
    }

    /// Our keys are few, and so are not refused for want of room.
    pub(super) fn press(&self, key: &[u8]) {
        self.shared.update(|state| {
            state.expects_echo = true;
            input::queue_answers(&self.shared, state, key.into());
        });
    }
}

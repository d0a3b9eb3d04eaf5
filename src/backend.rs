//! The two kinds of terminal behind one JavaScript class: our own, and one that a holder keeps.

use ferropty_core::Result;
use ferropty_core::terminal::{self, InputKind, Terminal};
use ferropty_holder::client::{self, RemoteTerminal};

pub enum Backend {
    Own(Terminal),
    Held(Box<RemoteTerminal>),
}

/// For the methods that both kinds have. Their results may differ in type, as futures do.
macro_rules! on_either {
    ($backend:expr, $terminal:ident => $action:expr) => {
        match $backend {
            $crate::backend::Backend::Own($terminal) => $action,
            $crate::backend::Backend::Held($terminal) => $action,
        }
    };
}
pub(crate) use on_either;

pub enum Write {
    Own(terminal::Write),
    Held(client::Write),
}

impl Backend {
    /// `None` if the child is gone.
    pub fn begin_write(&self, max_length: usize, kind: InputKind) -> Result<Option<Write>> {
        Ok(match self {
            Self::Own(terminal) => terminal.begin_write(max_length, kind)?.map(Write::Own),
            Self::Held(terminal) => terminal.begin_write(max_length)?.map(Write::Held),
        })
    }
}

impl Write {
    pub fn add(&mut self, bytes: Vec<u8>) {
        match self {
            Self::Own(write) => write.add(bytes),
            Self::Held(write) => write.add(bytes),
        }
    }

    /// Returns whether more input is welcome.
    pub fn finish(self) -> bool {
        match self {
            Self::Own(write) => write.finish(),
            Self::Held(write) => write.finish(),
        }
    }
}

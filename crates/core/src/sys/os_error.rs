//! Turns the OS's errors into ours.

use std::io;

use super::platform::describe_error;
use crate::error::{Error, Result};

impl Error {
    pub(crate) fn os(syscall: &'static str, cause: impl Into<io::Error>) -> Self {
        let (code, description) = describe_error(&cause.into());
        let message = format!("{syscall} failed with {code}: {description}");
        Self { code, message, syscall: Some(syscall.into()), path: None }
    }
}

/// Names the system call behind a failed result.
pub trait During<T> {
    fn during(self, syscall: &'static str) -> Result<T>;
}

impl<T, E: Into<io::Error>> During<T> for std::result::Result<T, E> {
    fn during(self, syscall: &'static str) -> Result<T> {
        self.map_err(|cause| Error::os(syscall, cause))
    }
}

//! Windows has no terminal descriptors to give away.

use super::{Master, unsupported};
use crate::error::Result;
use crate::sys::Size;

pub fn open(_size: Size) -> Result<(i32, i32, String)> {
    Err(unsupported("open()"))
}

pub fn duplicate(_master: &Master) -> Result<i32> {
    Err(unsupported("native.fork()"))
}

pub fn resize(_fd: i32, _size: Size) -> Result<()> {
    Err(unsupported("native.resize()"))
}

pub fn title(_fd: i32) -> Result<Option<String>> {
    Err(unsupported("native.process()"))
}

//! Copies a string of any length out of JavaScript. napi's `String` aborts if memory runs out.

use std::ptr;

use ferropty_core::process::memory;
use napi::bindgen_prelude::FromNapiValue;
use napi::sys::{napi_env, napi_get_value_string_utf8, napi_value};
use napi::{Env, check_status};

use crate::values::OrThrow;

pub struct Text(pub String);

impl FromNapiValue for Text {
    unsafe fn from_napi_value(env: napi_env, value: napi_value) -> napi::Result<Self> {
        let (mut bytes, mut length) = (Vec::<u8>::new(), 0);
        // SAFETY: the caller vouches for both handles. With no buffer, this only gives the length.
        check_status!(unsafe {
            napi_get_value_string_utf8(env, value, ptr::null_mut(), 0, &mut length)
        })?;
        // The engine ends a string with a NUL.
        memory::reserve(&mut bytes, length + 1, "the command").or_throw(&Env::from_raw(env))?;
        let (start, capacity) = (bytes.as_mut_ptr().cast(), bytes.capacity());
        // SAFETY: as above, and the buffer has that capacity.
        check_status!(unsafe {
            napi_get_value_string_utf8(env, value, start, capacity, &mut length)
        })?;
        // SAFETY: that many bytes were just written.
        unsafe { bytes.set_len(length) };
        // The engine writes UTF-8, with a replacement for each lone surrogate.
        String::from_utf8(bytes)
            .map(Self)
            .map_err(|error| napi::Error::from_reason(error.to_string()))
    }
}

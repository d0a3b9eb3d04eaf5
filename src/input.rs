//! Copies JavaScript's strings and bytes into a terminal's input.
//!
//! A write is all or nothing. So its size is checked, and all its memory is reserved, before any of
//! it is copied. It is then copied in slices: the child can read the first while the others are still
//! on their way, and each is freed once it has been read.

use ferropty_core::terminal::InputKind;
use ferropty_core::terminal::screen::{Paste, encode_key};
use ferropty_core::{Error, Result};
use napi::sys::napi_get_value_string_utf8;
use napi::{Env, JsString, JsValue, check_status};

use crate::backend::{Backend, Write, on_either};
use crate::values::OrThrow;

const SLICE_LENGTH: usize = 512 * 1024;
const MAX_BYTES_PER_UNIT: usize = 3;

pub fn write_bytes(terminal: &Backend, bytes: &[u8]) -> Result<bool> {
    let slices = bytes.chunks(SLICE_LENGTH);
    let lengths: Vec<_> = slices.clone().map(<[u8]>::len).collect();
    let Some((mut write, buffers)) =
        begin(terminal, &lengths, 0, InputKind::of_length(bytes.len()))?
    else {
        return Ok(false);
    };
    for (slice, mut buffer) in slices.zip(buffers) {
        buffer.extend_from_slice(slice);
        write.add(buffer);
    }
    Ok(write.finish())
}

/// JavaScript does the slicing, since Node-API can copy only from the start of a string.
pub fn write_text(
    env: &Env,
    terminal: &Backend,
    slices: &[JsString<'_>],
    mut paste: Option<Paste>,
) -> napi::Result<bool> {
    let [opening, closing] = paste.as_ref().map_or([&[][..]; 2], Paste::brackets);
    let units = slices.iter().map(JsString::utf16_len).collect::<napi::Result<Vec<_>>>()?;
    let kind =
        if paste.is_some() { InputKind::Paste } else { InputKind::of_length(units.iter().sum()) };
    let begin =
        |lengths: Vec<usize>| begin(terminal, &lengths, opening.len() + closing.len(), kind);
    // Counting the bytes would double the cost of a paste, so it is done only if the worst case
    // does not fit. Reserved pages that stay untouched cost nothing.
    let begun = match begin(units.iter().map(|units| units * MAX_BYTES_PER_UNIT).collect()) {
        Ok(begun) => begun,
        Err(_) => begin(slices.iter().map(JsString::utf8_len).collect::<napi::Result<_>>()?)
            .or_throw(env)?,
    };
    let Some((mut write, buffers)) = begun else { return Ok(false) };
    write.add(opening.into());
    for (slice, mut buffer) in slices.iter().zip(buffers) {
        let (start, capacity, mut length) = (buffer.as_mut_ptr().cast(), buffer.capacity(), 0);
        // SAFETY: both handles are valid during this call, and the buffer has that capacity.
        check_status!(unsafe {
            napi_get_value_string_utf8(env.raw(), slice.raw(), start, capacity, &mut length)
        })?;
        // SAFETY: that many bytes were just written.
        unsafe { buffer.set_len(length) };
        paste.iter_mut().for_each(|paste| paste.clean(&mut buffer));
        buffer.shrink_to_fit();
        write.add(buffer);
    }
    write.add(closing.into());
    Ok(write.finish())
}

/// An unknown name stops them all.
pub fn press(terminal: &Backend, keys: &[String]) -> Result<bool> {
    let modes = on_either!(terminal, terminal => terminal.input_modes());
    let encoded =
        keys.iter().map(|key| encode_key(key, modes)).collect::<std::result::Result<Vec<_>, _>>();
    let bytes = encoded.map_err(|unknown| Error::invalid_argument(unknown.to_string()))?.concat();
    let Some(mut write) = terminal.begin_write(bytes.len(), InputKind::Typing)? else {
        return Ok(false);
    };
    write.add(bytes);
    Ok(write.finish())
}

/// The write, with room for `extra` bytes more, and an empty buffer for each length. `None` if the
/// child is gone.
fn begin(
    terminal: &Backend,
    lengths: &[usize],
    extra: usize,
    kind: InputKind,
) -> Result<Option<(Write, Vec<Vec<u8>>)>> {
    let total = lengths.iter().sum::<usize>() + extra;
    let Some(write) = terminal.begin_write(total, kind)? else { return Ok(None) };
    let reserve = |length: &usize| {
        let mut buffer = Vec::new();
        // The engine ends a string with a NUL.
        buffer.try_reserve_exact(length + 1).map(|()| buffer)
    };
    match lengths.iter().map(reserve).collect() {
        Ok(buffers) => Ok(Some((write, buffers))),
        Err(_) => Err(Error::out_of_memory(&format!("a write of {total} bytes"))),
    }
}

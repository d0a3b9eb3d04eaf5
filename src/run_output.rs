//! Hands a run's output to JavaScript.
//!
//! The engine aborts when it has no room for a string or a buffer that we ask it for. So large
//! output is moved into a buffer that JavaScript has allocated, where a failure is an exception.

use std::hint::black_box;

use ferropty_core::Chunk;
use ferropty_core::process::memory;
use ferropty_core::run::Stream;
use napi::bindgen_prelude::BufferSlice;
use napi::{Either, Env};
use napi_derive::napi;

use crate::values::{ChunkValue, OrThrow};

const LARGE_LENGTH: usize = 4 * 1024 * 1024;

pub type OutputValue = Either<ChunkValue, LargeOutput>;

pub fn output_value(chunk: Chunk) -> OutputValue {
    match chunk.len() {
        ..LARGE_LENGTH => Either::A(ChunkValue(chunk)),
        _ => Either::B(LargeOutput { chunk }),
    }
}

/// Output for a listener, as it comes.
#[napi(object, object_from_js = false)]
pub struct OutputPiece {
    #[napi(ts_type = "'stdout' | 'stderr'")]
    pub stream: &'static str,
    #[napi(ts_type = "Buffer")]
    pub bytes: ChunkValue,
}

impl From<(Stream, Vec<u8>)> for OutputPiece {
    fn from((stream, bytes): (Stream, Vec<u8>)) -> Self {
        let stream = match stream {
            Stream::Stdout => "stdout",
            Stream::Stderr => "stderr",
        };
        Self { stream, bytes: ChunkValue(Chunk::Bytes(bytes)) }
    }
}

#[napi]
pub struct LargeOutput {
    chunk: Chunk,
}

#[napi]
impl LargeOutput {
    #[napi(catch_unwind)]
    pub fn byte_length(&self) -> f64 {
        match &self.chunk {
            Chunk::Bytes(bytes) | Chunk::Ascii(bytes) => bytes.len() as f64,
            Chunk::Utf16(units) => size_of_val(units.as_slice()) as f64,
        }
    }

    /// How the bytes read as text, unless they are the child's own.
    #[napi(catch_unwind, ts_return_type = "'latin1' | 'utf16le' | null")]
    pub fn encoding(&self) -> Option<&'static str> {
        match self.chunk {
            Chunk::Bytes(_) => None,
            Chunk::Ascii(_) => Some("latin1"),
            Chunk::Utf16(_) => Some("utf16le"),
        }
    }

    /// `buffer` must have `byteLength` bytes.
    #[napi(catch_unwind)]
    pub fn copy_into(&self, mut buffer: BufferSlice<'_>) {
        match &self.chunk {
            Chunk::Bytes(bytes) | Chunk::Ascii(bytes) => buffer.copy_from_slice(bytes),
            Chunk::Utf16(units) => {
                for (pair, unit) in buffer.as_chunks_mut().0.iter_mut().zip(units) {
                    *pair = unit.to_le_bytes();
                }
            }
        }
    }

    /// The garbage collector does not know this object's weight, and would be slow to free it.
    #[napi(catch_unwind)]
    pub fn free(&mut self) {
        self.chunk = Chunk::Bytes(Vec::new());
    }
}

/// Throws `ENOMEM` unless so many bytes could be allocated now.
#[napi(catch_unwind)]
pub fn check_memory(env: &Env, bytes: f64) -> napi::Result<()> {
    let mut trial = Vec::<u8>::new();
    let result = memory::reserve(&mut trial, bytes as usize, "the output");
    black_box(trial);
    result.or_throw(env)
}

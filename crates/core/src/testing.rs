//! What the unit tests share.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::reactor;
use crate::text::Chunk;

pub fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Bytes drawn from the edges of UTF-8's ranges, where decoders disagree.
pub fn awkward_bytes() -> impl Strategy<Value = Vec<u8>> {
    let edges = b"a\0\x7F\x80\x8F\x90\x9F\xA0\xBF\xC0\xC2\xDF\xE0\xE2\xED\xEF\xF0\xF4\xF5\xFF";
    prop::collection::vec(prop::sample::select(&edges[..]), 0..8)
}

pub fn text_of(chunk: &Chunk) -> String {
    match chunk {
        Chunk::Bytes(bytes) | Chunk::Ascii(bytes) => String::from_utf8(bytes.clone()).unwrap(),
        Chunk::Utf16(units) => String::from_utf16(units).unwrap(),
    }
}

pub fn block_on<F: Future>(future: F) -> F::Output {
    reactor::handle().unwrap().block_on(future)
}

//! Checks that any bytes decode to frames or to an error, and that what decodes can be sent on.
//! From `crates/holder`, with the samples as seeds:
//!
//! ```sh
//! mkdir -p fuzz/corpus/decoder && cat tests/format-1/*.jsonl | split -l 1 - fuzz/corpus/decoder/
//! RUSTC_BOOTSTRAP=1 cargo fuzz run --sanitizer none decoder
//! ```

#![no_main]

use bytes::BytesMut;
use ferropty_holder::protocol::{Decoder, Frame, MAX_FROM_CLIENT, ToClient, ToHolder};
use serde::Serialize;
use serde::de::DeserializeOwned;

fn check<Message: Serialize + DeserializeOwned>(bytes: &[u8]) {
    let (mut decoder, mut buffer) = (Decoder::new(MAX_FROM_CLIENT), BytesMut::from(bytes));
    while let Ok(Some(frame)) = decoder.decode::<Message>(&mut buffer) {
        if let Frame::Message(message) = frame {
            let mut again = BytesMut::from(Frame::of_message(&message));
            let decoded = Decoder::new(MAX_FROM_CLIENT).decode::<Message>(&mut again);
            assert!(matches!(decoded, Ok(Some(Frame::Message(_)))) && again.is_empty());
        }
    }
    assert!(buffer.capacity() <= 2 * (MAX_FROM_CLIENT + bytes.len()));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Both as a stream, and as the payload of one message, which random lengths would rarely reach.
    let message = [&(bytes.len() as u32 + 1).to_be_bytes()[..], &[0], bytes].concat();
    for stream in [bytes, &message] {
        check::<ToHolder>(stream);
        check::<ToClient>(stream);
    }
});

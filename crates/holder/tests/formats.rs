//! Version 1 of the protocol and of the records, which every release must go on reading and writing.
//! Add samples for what is added, and never change one.

use std::fs;

use bytes::BytesMut;
use ferropty_core::process::{Exit, Port, ProcessInfo};
use ferropty_core::terminal::Modes;
use ferropty_holder::protocol::{
    Call, Decoder, Executed, Frame, KeyModes, MAX_FROM_CLIENT, ToClient, ToHolder,
};
use ferropty_holder::store::{Claim, Folder, Stored};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

const TO_HOLDER: &str = include_str!("format-1/to-holder.jsonl");
const TO_CLIENT: &str = include_str!("format-1/to-client.jsonl");
const RUNNING: &str = include_str!("format-1/running.json");
const EXITED: &str = include_str!("format-1/exited.json");

/// Whether `written` has all that `sample` has. It may have more.
fn covers(written: &Value, sample: &Value) -> bool {
    match (written, sample) {
        (Value::Object(written), Value::Object(sample)) => sample
            .iter()
            .all(|(name, value)| written.get(name).is_some_and(|own| covers(own, value))),
        _ => written == sample,
    }
}

fn assert_read_and_written<T: Serialize + DeserializeOwned>(samples: &str) {
    for sample in samples.lines() {
        let written =
            serde_json::to_value(serde_json::from_str::<T>(sample).expect(sample)).expect(sample);
        assert!(
            covers(&written, &serde_json::from_str(sample).expect(sample)),
            "{sample} became {written}"
        );
    }
}

#[test]
fn messages_keep_their_form() {
    assert_read_and_written::<ToHolder>(TO_HOLDER);
    assert_read_and_written::<ToClient>(TO_CLIENT);
    for sample in TO_HOLDER.lines() {
        let message = serde_json::from_str(sample).unwrap();
        assert!(!matches!(message, ToHolder::Request { call: Call::Unknown(_), .. }), "{sample}");
    }
}

#[test]
fn the_values_of_replies_keep_their_form() {
    assert_read_and_written::<ProcessInfo>(
        r#"{"pid":2,"ppid":1,"name":"sh","argv":["-sh"],"cwd":"/","cpu_ms":1.5,"rss_bytes":4096,"state":"sleeping","pgid":2,"started_at":1}"#,
    );
    assert_read_and_written::<Executed>(include_str!("format-1/executed.jsonl"));
    assert_read_and_written::<Port>(r#"{"pid":2,"address":"[::1]:8080"}"#);
    assert_read_and_written::<Modes>(r#"{"echo":true,"canonical":false}"#);
    assert_read_and_written::<KeyModes>(
        r#"{"application_cursor":true,"bracketed_paste":true,"kitty_flags":1,"modify_other_keys":2}"#,
    );
}

#[test]
fn frames_keep_their_bytes() {
    assert_eq!(Frame::of_message(&ToClient::Busy), &b"\0\0\0\x10\0{\"type\":\"busy\"}"[..]);
    assert_eq!(Frame::of_data(b"ls", false).collect::<Vec<_>>(), [&b"\0\0\0\x03\x01ls"[..]]);
    assert_eq!(Frame::of_data(b"ls", true).collect::<Vec<_>>(), [&b"\0\0\0\x03\x02ls"[..]]);
}

#[test]
fn records_keep_their_place_and_their_form() {
    assert_read_and_written::<ferropty_holder::store::Record>(&[RUNNING, EXITED].join("\n"));
    let dir = tempfile::tempdir().unwrap();
    let stem = dir.path().join("e85c39552352/0810da52133f59f99d7ab4f5");
    fs::create_dir(stem.parent().unwrap()).unwrap();
    let claim = Claim::try_take(&Folder::new(dir.path(), "my-ide").slot("tab 1")).unwrap().unwrap();

    fs::write(stem.with_extension("json"), RUNNING).unwrap();
    assert!(matches!(claim.read(), Ok(Stored::Lost(terminal)) if terminal.pid == 101));

    fs::write(stem.with_extension("json"), EXITED).unwrap();
    fs::write(stem.with_extension("screen"), "last words").unwrap();
    let Ok(Stored::Exited(record)) = claim.read() else { panic!("the exit is not read") };
    assert_eq!(record.terminal.exit, Some(Exit::Exited(3)));
    assert_eq!(claim.read_screen(&record).unwrap(), b"last words");
}

/// The frames up to any error, as text, and whether there was one.
fn decode(pieces: &[&[u8]]) -> (Vec<String>, bool) {
    let (mut decoder, mut buffer, mut frames) =
        (Decoder::new(MAX_FROM_CLIENT), BytesMut::new(), Vec::new());
    for piece in pieces {
        buffer.extend_from_slice(piece);
        while let Some(frame) = decoder.decode::<ToHolder>(&mut buffer).transpose() {
            let Ok(frame) = frame else { return (frames, true) };
            frames.push(format!("{frame:?}"));
        }
    }
    (frames, false)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_frames_decode_alike_wherever_they_are_cut(
        damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 0..3),
        cut in any::<prop::sample::Index>(),
    ) {
        let messages = TO_HOLDER.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let mut bytes: Vec<u8> = messages.flat_map(|message| Frame::of_message(&message)).collect();
        for (place, byte) in &damage {
            *place.get_mut(&mut bytes) = *byte;
        }
        let (head, tail) = bytes.split_at(cut.index(bytes.len()));
        let (frames, has_failed) = decode(&[head, tail]);
        prop_assert!(!damage.is_empty() || (frames.len() == TO_HOLDER.lines().count() && !has_failed));
        prop_assert_eq!((frames, has_failed), decode(&[&bytes]));
    }
}

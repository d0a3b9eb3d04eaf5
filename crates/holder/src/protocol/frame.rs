//! Frames: a length, a kind, and a payload.

use std::io;

use bytes::{Buf, Bytes, BytesMut};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio_util::codec::{self, Encoder, LengthDelimitedCodec};

const MIB: usize = 1024 * 1024;
pub const MAX_FROM_CLIENT: usize = 2 * MIB;
/// A list of processes has their whole command lines.
pub const MAX_FROM_HOLDER: usize = 64 * MIB;
/// The largest command, with every byte escaped.
pub const MAX_LAUNCH: usize = 64 * MIB;
/// Longer data is cut, so that an urgent message never waits long for a frame to end.
const MAX_DATA_LENGTH: usize = 256 * 1024;

const MESSAGE: u8 = 0;
const DATA: u8 = 1;
const DATA_WITH_MORE: u8 = 2;

#[derive(Debug, PartialEq)]
pub enum Frame<Message> {
    Message(Message),
    /// Output, or input. A write is all the input up to a frame that has no more.
    Data {
        bytes: Bytes,
        has_more: bool,
    },
    Unknown,
}

impl Frame<()> {
    pub fn of_message(message: &impl Serialize) -> Bytes {
        // Our messages have no map keys and no paths, which are all that JSON could refuse.
        encode(MESSAGE, &serde_json::to_vec(message).unwrap_or_default())
    }

    /// How much data an encoded frame carries.
    pub fn data_length(frame: &[u8]) -> usize {
        match frame {
            [_, _, _, _, DATA | DATA_WITH_MORE, data @ ..] => data.len(),
            _ => 0,
        }
    }

    pub fn of_data(bytes: &[u8], has_more: bool) -> impl Iterator<Item = Bytes> {
        let count = bytes.len().div_ceil(MAX_DATA_LENGTH);
        bytes.chunks(MAX_DATA_LENGTH).zip(1..).map(move |(part, number)| {
            encode(if has_more || number < count { DATA_WITH_MORE } else { DATA }, part)
        })
    }
}

fn encode(kind: u8, payload: &[u8]) -> Bytes {
    let mut frame = BytesMut::new();
    let body = Bytes::from([&[kind], payload].concat());
    let _ = codec_for(u32::MAX as usize).encode(body, &mut frame);
    frame.freeze()
}

fn codec_for(max_length: usize) -> LengthDelimitedCodec {
    LengthDelimitedCodec::builder().max_frame_length(max_length).new_codec()
}

pub struct Decoder(LengthDelimitedCodec);

impl Decoder {
    pub fn new(max_length: usize) -> Self {
        Self(codec_for(max_length))
    }

    /// Takes one frame from the start of `buffer`, if all of it is there.
    pub fn decode<Message: DeserializeOwned>(
        &mut self,
        buffer: &mut BytesMut,
    ) -> io::Result<Option<Frame<Message>>> {
        let Some(mut body) = codec::Decoder::decode(&mut self.0, buffer)? else { return Ok(None) };
        Ok(Some(match body.try_get_u8()? {
            MESSAGE => Frame::Message(serde_json::from_slice(&body)?),
            kind @ (DATA | DATA_WITH_MORE) => {
                Frame::Data { bytes: body.freeze(), has_more: kind == DATA_WITH_MORE }
            }
            _ => Frame::Unknown,
        }))
    }
}

//! Reads a child's environment out of the JavaScript objects that it is layered from.
//!
//! Each access to `process.env` is a call into Node, and `Object.entries` makes several for every
//! variable. Given the names, this makes one, and leaves nothing for the garbage collector.

use std::ptr;

use ferropty_core::process::merge_env;
use ferropty_core::{Error, Result};
use napi::bindgen_prelude::{Array, FromNapiValue, JsObjectValue, Object, Unknown};
use napi::sys::{napi_env, napi_get_and_clear_last_exception, napi_value};
use napi::{JsString, JsValue, ValueType};

use crate::text::Text;

pub struct Environment(pub Result<Vec<(String, String)>>);

impl FromNapiValue for Environment {
    unsafe fn from_napi_value(env: napi_env, layers: napi_value) -> napi::Result<Self> {
        // SAFETY: the caller vouches for both handles.
        let layers = unsafe { Vec::<(Object<'_>, Array<'_>)>::from_napi_value(env, layers) }?;
        let count = layers.iter().map(|(_, names)| names.len() as usize).sum();
        let mut entries = Vec::with_capacity(count);
        for (values, names) in layers {
            for index in 0..names.len() {
                let key: JsString<'_> = names.get_element(index)?;
                let Text(name) = Text::from_unknown(key.to_unknown())?;
                let Ok(value) = values.get_property_unchecked(key).and_then(text_of) else {
                    // SAFETY: as above. A getter or a `toString` threw, and we throw in its place.
                    unsafe { napi_get_and_clear_last_exception(env, &mut ptr::null_mut()) };
                    let message = format!("env.{name:.64} cannot be turned into a string");
                    return Ok(Self(Err(Error::invalid_argument(message))));
                };
                entries.push((name, value.transpose()?.map(|text| text.0)));
            }
        }
        Ok(Self(merge_env(entries)))
    }
}

/// Any value as a string, or `None` for `undefined`. The inner error is that of the copy.
fn text_of(value: Unknown<'_>) -> napi::Result<Option<napi::Result<Text>>> {
    let text = match value.get_type()? {
        ValueType::Undefined => return Ok(None),
        ValueType::String => value,
        _ => value.coerce_to_string()?.to_unknown(),
    };
    Ok(Some(Text::from_unknown(text)))
}

//! A terminal's screen, as `lib/screen/screen.js` sees it.

use ferropty_core::terminal::screen::{self, Grid, Rgb, Screen, ScreenOptions, Settings};
use ferropty_core::terminal::{AckWindow, Delivery, Lag, ViewOptions};
use napi::Env;
use napi::bindgen_prelude::ObjectFinalize;
use napi_derive::napi;

use crate::arguments::AckWindowArgument;
use crate::screen_values::{CellValue, CursorValue};
use crate::subscriber::SubscriberObject;
use crate::values::{ChunkValue, OrThrow};
use crate::weight::Weight;

#[napi]
pub const MAX_SCROLLBACK: u32 = screen::MAX_SCROLLBACK as u32;

/// Colours are `0xrrggbb`.
#[napi(object, object_to_js = false)]
pub struct ScreenArgument {
    pub scrollback: u32,
    pub answers: bool,
    pub foreground: u32,
    pub background: u32,
}

impl From<ScreenArgument> for ScreenOptions {
    fn from(
        ScreenArgument { scrollback, answers, foreground, background }: ScreenArgument,
    ) -> Self {
        let [foreground, background] = [foreground, background].map(|color| {
            let [_, red, green, blue] = color.to_be_bytes();
            Rgb(red, green, blue)
        });
        Self {
            settings: Settings { scrollback: scrollback as usize, foreground, background },
            answers,
        }
    }
}

#[napi(string_enum = "lowercase")]
pub enum LagArgument {
    Block,
    Redraw,
}

impl From<LagArgument> for Lag {
    fn from(argument: LagArgument) -> Self {
        match argument {
            LagArgument::Block => Self::Block,
            LagArgument::Redraw => Self::Redraw,
        }
    }
}

#[napi(object, object_to_js = false)]
pub struct ViewArgument {
    pub is_text: bool,
    pub is_read_only: bool,
    pub lag: LagArgument,
    pub ack_window: Option<AckWindowArgument>,
}

#[napi(js_name = "Screen", custom_finalize)]
pub struct ScreenObject {
    screen: Screen,
    weight: Weight,
}

impl From<Screen> for ScreenObject {
    fn from(screen: Screen) -> Self {
        Self { screen, weight: Weight::default() }
    }
}

impl ObjectFinalize for ScreenObject {
    fn finalize(mut self, env: Env) -> napi::Result<()> {
        self.weight.set(&env, 0);
        Ok(())
    }
}

#[napi]
impl ScreenObject {
    #[napi(catch_unwind, ts_return_type = "string")]
    pub fn text(&self, env: &Env, with_scrollback: bool) -> napi::Result<ChunkValue> {
        let text =
            if with_scrollback { self.screen.text_with_scrollback() } else { self.screen.text() };
        text.map(ChunkValue).or_throw(env)
    }

    #[napi(catch_unwind, ts_return_type = "string")]
    pub fn snapshot(&self, env: &Env) -> napi::Result<ChunkValue> {
        self.screen.snapshot().map(ChunkValue).or_throw(env)
    }

    #[napi(catch_unwind)]
    pub fn cell(&self, env: &Env, x: u32, y: u32) -> napi::Result<Option<CellValue>> {
        self.screen
            .read(|grid| grid.cell(x as usize, y as usize).map(CellValue::from))
            .or_throw(env)
    }

    #[napi(catch_unwind)]
    pub fn cursor(&self, env: &Env) -> napi::Result<CursorValue> {
        self.screen.read(|grid| grid.cursor().into()).or_throw(env)
    }

    #[napi(catch_unwind)]
    pub fn is_alternate(&self, env: &Env) -> napi::Result<bool> {
        self.screen.read(Grid::is_alternate).or_throw(env)
    }

    #[napi(catch_unwind)]
    pub fn title(&self, env: &Env) -> napi::Result<String> {
        self.screen.read(|grid| grid.title().to_owned()).or_throw(env)
    }

    #[napi(catch_unwind)]
    pub fn cwd(&self, env: &Env) -> napi::Result<Option<String>> {
        self.screen.read(|grid| grid.cwd().map(str::to_owned)).or_throw(env)
    }

    /// The time since the last output.
    #[napi(catch_unwind)]
    pub fn quiet_ms(&self) -> f64 {
        self.screen.quiet_for().as_secs_f64() * 1000.0
    }

    #[napi(catch_unwind)]
    pub fn view(&self, env: &Env, argument: ViewArgument) -> napi::Result<SubscriberObject> {
        let ViewArgument { is_text, is_read_only, lag, ack_window } = argument;
        let delivery =
            Delivery { is_text, backlog: None, ack_window: ack_window.map(AckWindow::from) };
        self.screen
            .view(delivery, ViewOptions { is_read_only, lag: lag.into() })
            .map(Into::into)
            .or_throw(env)
    }

    /// For after the exit, from when only a collection frees the screen.
    #[napi(catch_unwind)]
    pub fn report_weight(&mut self, env: &Env) {
        self.weight.set(env, self.screen.read(Grid::weight).unwrap_or(0));
    }
}

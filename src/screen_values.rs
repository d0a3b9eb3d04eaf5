//! What a screen shows and reports, turned into JavaScript values.

use ferropty_core::terminal::screen::{CellInfo, Color, Cursor, ProgressState, Rgb, ScreenEvent};
use napi::Either;
use napi_derive::napi;

#[napi(object, object_from_js = false)]
pub struct CellValue {
    pub text: String,
    pub width: u8,
    pub foreground: Option<Either<u8, String>>,
    pub background: Option<Either<u8, String>>,
    pub bold: bool,
    pub dim: bool,
    pub italic: bool,
    pub underline: bool,
    pub inverse: bool,
    pub strike: bool,
    pub link: Option<String>,
}

impl From<CellInfo> for CellValue {
    fn from(cell: CellInfo) -> Self {
        let CellInfo { text, width, bold, dim, italic, underline, inverse, strike, link, .. } =
            cell;
        let [foreground, background] =
            [cell.foreground, cell.background].map(|color| match color {
                Color::Default => None,
                Color::Indexed(index) => Some(Either::A(index)),
                Color::Rgb(Rgb(red, green, blue)) => {
                    Some(Either::B(format!("#{red:02x}{green:02x}{blue:02x}")))
                }
            });
        Self {
            text,
            width,
            foreground,
            background,
            bold,
            dim,
            italic,
            underline,
            inverse,
            strike,
            link,
        }
    }
}

#[napi(object, object_from_js = false)]
pub struct CursorValue {
    pub x: u32,
    pub y: u32,
    pub visible: bool,
}

impl From<Cursor> for CursorValue {
    fn from(Cursor { x, y, visible }: Cursor) -> Self {
        Self { x: x as u32, y: y as u32, visible }
    }
}

#[napi(discriminant = "type", discriminant_case = "camelCase", object_from_js = false)]
pub enum ScreenEventValue {
    Title { title: String },
    Cwd { cwd: String },
    Bell,
    Notification { title: Option<String>, body: String },
    Progress { state: ProgressValue, percent: Option<u8> },
}

#[napi(string_enum = "lowercase")]
pub enum ProgressValue {
    Hidden,
    Normal,
    Error,
    Indeterminate,
    Paused,
}

impl From<ScreenEvent> for ScreenEventValue {
    fn from(event: ScreenEvent) -> Self {
        match event {
            ScreenEvent::Title(title) => Self::Title { title },
            ScreenEvent::Cwd(cwd) => Self::Cwd { cwd },
            ScreenEvent::Bell => Self::Bell,
            ScreenEvent::Notification { title, body } => Self::Notification { title, body },
            ScreenEvent::Progress { state, percent } => {
                Self::Progress { state: state.into(), percent }
            }
        }
    }
}

impl From<ProgressState> for ProgressValue {
    fn from(state: ProgressState) -> Self {
        match state {
            ProgressState::Hidden => Self::Hidden,
            ProgressState::Normal => Self::Normal,
            ProgressState::Error => Self::Error,
            ProgressState::Indeterminate => Self::Indeterminate,
            ProgressState::Paused => Self::Paused,
        }
    }
}

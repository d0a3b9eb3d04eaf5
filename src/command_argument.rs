//! JavaScript's description of a launch, turned into the core's.

use ferropty_core::Result;
use ferropty_core::process::{Command, Groups, OpenMode, Purpose, Redirect, Scope};
use napi::Either;
use napi_derive::napi;

use crate::environment::Environment;
use crate::text::Text;

#[napi(object, object_to_js = false)]
pub struct CommandArgument {
    #[napi(ts_type = "string")]
    pub file: Text,
    #[napi(ts_type = "Array<string>")]
    pub args: Vec<Text>,
    #[napi(ts_type = "string")]
    pub command_line: Option<Text>,
    #[napi(ts_type = "string")]
    pub argv0: Option<Text>,
    /// Objects, each with the names to read from it. Later ones win, and `undefined` removes a name.
    #[napi(ts_type = "Array<readonly [values: object, names: readonly string[]]>")]
    pub env: Environment,
    #[napi(ts_type = "string")]
    pub cwd: Text,
    pub redirects: Option<Vec<RedirectArgument>>,
    pub uid: Option<u32>,
    pub gid: Option<u32>,
    pub groups: Option<Either<OwnGroupsArgument, Vec<u32>>>,
    pub scope: Option<ScopeArgument>,
}

#[napi(string_enum = "lowercase")]
pub enum OwnGroupsArgument {
    User,
}

#[napi(string_enum = "lowercase")]
pub enum ScopeArgument {
    Session,
    Tree,
}

impl CommandArgument {
    pub fn into_command(self, purpose: Purpose) -> Result<Command> {
        let Self { file, args, command_line, argv0, env, cwd, redirects, uid, gid, groups, scope } =
            self;
        let env = env.0?;
        let redirects = redirects.into_iter().flatten().map(Redirect::from).collect();
        Command {
            file: file.0,
            args: args.into_iter().map(|arg| arg.0).collect(),
            command_line: command_line.map(|line| line.0),
            argv0: argv0.map(|name| name.0),
            env,
            cwd: cwd.0,
            redirects,
            uid,
            gid,
            groups: groups.map(|groups| match groups {
                Either::A(OwnGroupsArgument::User) => Groups::OfUser,
                Either::B(list) => Groups::Listed(list),
            }),
            scope: match scope {
                None | Some(ScopeArgument::Session) => Scope::Session,
                Some(ScopeArgument::Tree) => Scope::Tree,
            },
            purpose,
            resolved: None,
        }
        .validated()
    }
}

#[napi(discriminant = "type", discriminant_case = "camelCase", object_to_js = false)]
pub enum RedirectArgument {
    Open {
        fd: i32,
        #[napi(ts_type = "string")]
        path: Text,
        mode: OpenModeArgument,
    },
    Duplicate {
        fd: i32,
        source: i32,
    },
    Close {
        fd: i32,
    },
}

#[napi(string_enum = "lowercase")]
pub enum OpenModeArgument {
    Read,
    Write,
    Append,
    ReadWrite,
}

impl From<RedirectArgument> for Redirect {
    fn from(argument: RedirectArgument) -> Self {
        match argument {
            RedirectArgument::Open { fd, path, mode } => {
                Self::Open { fd, path: path.0, mode: mode.into() }
            }
            RedirectArgument::Duplicate { fd, source } => Self::Duplicate { fd, source },
            RedirectArgument::Close { fd } => Self::Close { fd },
        }
    }
}

impl From<OpenModeArgument> for OpenMode {
    fn from(argument: OpenModeArgument) -> Self {
        match argument {
            OpenModeArgument::Read => Self::Read,
            OpenModeArgument::Write => Self::Write,
            OpenModeArgument::Append => Self::Append,
            OpenModeArgument::ReadWrite => Self::ReadWrite,
        }
    }
}

//! Why a call was refused, and what an accepted one did.

/// A refused call, which has changed nothing.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<Details>); // The box lets a result fit in registers.

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
struct Details {
    kind: ErrorKind,
    message: String,
}

/// The class of a refusal. Each class is one result number of the C ABI.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// A null, destroyed, forged or wrong-kind handle, or one from another world.
    Handle,
    /// A value that the call cannot take.
    Argument,
    /// The call is not allowed from inside this callback.
    Reentrant,
    /// Another thread is inside the world.
    Busy,
    /// A bounded queue or table has no room.
    Full,
    /// A file has faults.
    Load,
    /// A bug in the library has stopped this world.
    Panic,
}

pub type Result<T = Outcome> = std::result::Result<T, Error>;

/// What an accepted call did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(usize)] // The enum fills a word, so that a result is passed in two plain registers.
pub enum Outcome {
    Done,
    /// There was nothing to do, or the instance is being stopped or destroyed.
    Ignored,
}

impl Error {
    #[cold]
    #[inline(never)]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into() }))
    }

    #[cold]
    pub fn argument(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Argument, message)
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Puts the name of the thing that the error is about in front of the message.
    #[cold]
    #[inline(never)]
    pub fn about(mut self, subject: impl std::fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }
}

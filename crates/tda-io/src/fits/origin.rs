//! Starts a file over, so that each of several images is read forwards through its own stream.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use crate::ReadError;
use crate::stream::Stream;

const MAX_PIPED_BYTES: u64 = 1 << 31;

pub(super) struct Origin<'a> {
    unread: Option<Stream>,
    /// The path, unless it is a pipe's.
    path: Option<&'a Path>,
    /// All that came through a pipe.
    held: Option<Arc<[u8]>>,
}

impl<'a> Origin<'a> {
    /// A pipe is held in memory if it `must_repeat`.
    pub(super) fn new(
        stream: Stream,
        path: &'a Path,
        must_repeat: bool,
    ) -> Result<Self, ReadError> {
        let path = path.is_file().then_some(path);
        Ok(match must_repeat && path.is_none() {
            true => Self {
                unread: None,
                path,
                held: Some(stream.rest("the pipe", MAX_PIPED_BYTES)?.into()),
            },
            false => Self { unread: Some(stream), path, held: None },
        })
    }

    pub(super) fn in_memory(bytes: Arc<[u8]>) -> Self {
        Self { unread: None, path: None, held: Some(bytes) }
    }

    pub(super) fn can_repeat(&self) -> bool {
        self.path.is_some() || self.held.is_some()
    }

    pub(super) fn start(&mut self) -> Result<Stream, ReadError> {
        match (self.unread.take(), self.path, &self.held) {
            (Some(stream), ..) => Ok(stream),
            (_, Some(path), _) => Stream::open(path),
            (.., Some(held)) => {
                Ok(Stream::piped(Cursor::new(held.clone()), Some(held.len() as u64)))
            }
            _ => Err(ReadError::CutShort),
        }
    }
}

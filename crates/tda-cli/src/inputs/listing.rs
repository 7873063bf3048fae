//! Turns the command line's files, folders and `-` into one ordered list of files.

use std::ffi::OsStr;
use std::io::{self, BufRead};
use std::path::{Path, PathBuf};
use std::{fs, slice};

use anyhow::anyhow;
use tda_io::Content;

/// A file to read, or a place that could not be listed.
pub(crate) struct Listed {
    pub(crate) path: PathBuf,
    pub(crate) problem: Option<anyhow::Error>,
}

/// Lists lazily, so that a survey starts at once and holds only the names of the folders it is in.
pub(crate) struct Listing<'a> {
    arguments: slice::Iter<'a, PathBuf>,
    content: Content,
    /// The run's own output, which may lie in a folder of inputs.
    output: Option<&'a Path>,
    is_reading_stdin: bool,
    walk: Option<Walk>,
    /// How many files in folders were not taken.
    pub(crate) passed_over: usize,
}

impl<'a> Listing<'a> {
    pub(crate) fn new(files: &'a [PathBuf], content: Content, output: Option<&'a Path>) -> Self {
        let arguments = files.iter();
        Self { arguments, content, output, is_reading_stdin: false, walk: None, passed_over: 0 }
    }

    fn next_named(&mut self) -> Option<Listed> {
        loop {
            if self.is_reading_stdin {
                let mut line = Vec::new();
                match io::stdin().lock().read_until(b'\n', &mut line) {
                    Ok(0) => self.is_reading_stdin = false,
                    Ok(_) if line.trim_ascii().is_empty() => {}
                    Ok(_) => return Some(listed_on(&line)),
                    Err(error) => {
                        self.is_reading_stdin = false;
                        return Some(Listed { path: "-".into(), problem: Some(error.into()) });
                    }
                }
            } else {
                match self.arguments.next()? {
                    path if path == Path::new("-") => self.is_reading_stdin = true,
                    path => return Some(Listed { path: path.clone(), problem: None }),
                }
            }
        }
    }

    fn next_in_folder(&mut self) -> Option<Listed> {
        let walk = self.walk.as_mut()?;
        while let Some(listed) = walk.next() {
            if self.output.is_some_and(|output| is_same_file(output, &listed.path)) {
                continue;
            }
            let is_taken = match Role::of(&listed.path, self.content) {
                Role::Array | Role::Text => true,
                Role::Companion => !walk.has_arrays(),
                Role::Other => false,
            };
            if is_taken || listed.problem.is_some() {
                walk.is_fruitful = true;
                return Some(listed);
            }
            self.passed_over += 1;
        }
        let walk = self.walk.take().filter(|walk| !walk.is_fruitful)?;
        let problem = anyhow!("the folder has no file with an extension that tda reads");
        Some(Listed { path: walk.root, problem: Some(problem) })
    }
}

impl Iterator for Listing<'_> {
    type Item = Listed;

    fn next(&mut self) -> Option<Listed> {
        loop {
            if let Some(listed) = self.next_in_folder() {
                return Some(listed);
            }
            match self.next_named()? {
                Listed { path, problem: None } if path.is_dir() => {
                    self.walk = Some(Walk::new(path))
                }
                file => return Some(file),
            }
        }
    }
}

/// People also pipe the table itself, and then need to hear what `-` means.
fn listed_on(line: &[u8]) -> Listed {
    let path = path_on(line);
    let is_row = line.iter().all(|byte| b"0123456789.,;+-eE \t\r\n".contains(byte));
    let problem = (is_row && !path.exists())
        .then(|| anyhow!("no such file; `-` reads a list of paths, and /dev/stdin reads data"));
    Listed { path, problem }
}

fn path_on(line: &[u8]) -> PathBuf {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    #[cfg(unix)]
    return <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(line).into();
    #[cfg(not(unix))]
    String::from_utf8_lossy(line).into_owned().into()
}

pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    a.file_name() == b.file_name()
        && matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

/// What a file found in a folder is taken for, by its extension.
#[derive(PartialEq)]
enum Role {
    Array,
    Text,
    /// Beside arrays of pixels, these are labels, results and previews.
    Companion,
    Other,
}

impl Role {
    fn of(path: &Path, content: Content) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let extension = name.trim_end_matches(".gz").rsplit_once('.').map_or("", |(_, end)| end);
        match (extension, content == Content::Image) {
            ("npy" | "npz" | "h5" | "hdf5" | "hdf", _)
            | ("fits" | "fit" | "fts" | "fz" | "tif" | "tiff", true) => Self::Array,
            ("csv" | "tsv" | "png", true) => Self::Companion,
            ("txt" | "dat", _) | ("csv" | "tsv" | "xyz" | "point_cloud", false) => Self::Text,
            ("lower_distance_matrix" | "distance_matrix", false) => Self::Text,
            _ => Self::Other,
        }
    }
}

/// The files under a folder, depth first and by name, less hidden ones.
struct Walk {
    root: PathBuf,
    open: Vec<Folder>,
    has_arrays: Option<bool>,
    is_fruitful: bool,
}

struct Folder {
    path: PathBuf,
    /// Tells a link that leads back up the tree.
    real_path: PathBuf,
    /// The names still to come, last first, and whether each is a folder.
    entries: Vec<(Box<OsStr>, bool)>,
}

impl Folder {
    fn list(path: &Path) -> io::Result<Self> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            if !name.as_encoded_bytes().starts_with(b".") {
                let is_folder = kind.is_dir() || (kind.is_symlink() && entry.path().is_dir());
                entries.push((name.into_boxed_os_str(), is_folder));
            }
        }
        entries.sort_unstable_by(|a, b| b.cmp(a));
        Ok(Self { path: path.to_owned(), real_path: path.canonicalize()?, entries })
    }
}

impl Walk {
    fn new(root: PathBuf) -> Self {
        let entries = vec![(root.as_os_str().into(), true)];
        let start = Folder { path: PathBuf::new(), real_path: PathBuf::new(), entries };
        Self { root, open: vec![start], has_arrays: None, is_fruitful: false }
    }

    fn has_arrays(&mut self) -> bool {
        let is_array = |file: Listed| Role::of(&file.path, Content::Image) == Role::Array;
        *self.has_arrays.get_or_insert_with(|| Self::new(self.root.clone()).any(is_array))
    }
}

impl Iterator for Walk {
    type Item = Listed;

    fn next(&mut self) -> Option<Listed> {
        loop {
            let folder = self.open.last_mut()?;
            let Some((name, is_folder)) = folder.entries.pop() else {
                self.open.pop();
                continue;
            };
            let path = folder.path.join(&*name);
            if !is_folder {
                return Some(Listed { path, problem: None });
            }
            match Folder::list(&path) {
                Ok(inner) if self.open.iter().any(|open| open.real_path == inner.real_path) => {}
                Ok(inner) => self.open.push(inner),
                Err(error) => return Some(Listed { path, problem: Some(error.into()) }),
            }
        }
    }
}

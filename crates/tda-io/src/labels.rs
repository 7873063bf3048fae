//! Tables that give each image its class.

mod matching;

use std::path::{Path, PathBuf};

use crate::ReadError;
use crate::error::some_names;
use crate::stream::Stream;
use crate::text::cell::{Cell, Spelling, is_missing, quoted};
use crate::text::lines::{Line, Separator, lines};
use crate::text::with_text;

/// `label_v1` is the column of NIST's roster that its first paper used.
const LABEL_NAMES: [&str; 2] = ["label", "label_v1"];
const FILE_NAMES: [&str; 5] = ["file", "file_name", "filename", "file name", "path"];

/// The roster of a folder laid out as NIST's "Dark solitons in BECs" dataset is. The folder is the
/// one that holds `data_info` and `data_files`, or one of the two levels below it.
pub fn nist_roster(folder: impl AsRef<Path>) -> Option<PathBuf> {
    let folder = folder.as_ref();
    let places = ["", "data", "..", "../.."].into_iter();
    places
        .map(|place| folder.join(place).join("data_info/data_roster.csv"))
        .find(|path| path.is_file())
}

/// A table of whole-number labels, whose rows name their images by `file`, by `index` or by both.
///
/// ```
/// use std::path::Path;
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("labels.csv");
/// std::fs::write(&path, "file,label\nb.npy,2\na.npy,0\n")?;
///
/// let images = ["shots/a.npy", "shots/b.npy", "shots/c.npy"].map(|file| (Path::new(file), 0));
/// let labels = tda_io::Labels::read(&path, None)?;
/// assert_eq!(labels.of_each(images)?, [Some(0), Some(2), None]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Labels {
    column: String,
    rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq)]
struct Row {
    line: usize,
    file: Option<String>,
    index: Option<usize>,
    label: Option<i64>,
}

/// Where the header has its columns.
struct Header<'a> {
    separator: Separator,
    names: Vec<&'a str>,
    label: usize,
    file: Option<usize>,
    index: Option<usize>,
}

impl Labels {
    /// Reads the labels in `column`, which by default is `label` or else `label_v1`.
    ///
    /// # Errors
    /// A [`ReadError`] that names the missing column, or the line that cannot be read.
    pub fn read(path: impl AsRef<Path>, column: Option<&str>) -> Result<Self, ReadError> {
        let wanted = column.as_ref().map_or(&LABEL_NAMES[..], std::slice::from_ref);
        with_text(Stream::open(path.as_ref())?, |text| {
            let mut rest = lines(text);
            let header = rest.by_ref().take(100).find_map(|line| Header::parse(line, wanted));
            let header = header.ok_or_else(|| no_header(text, wanted))??;
            let rows = rest.filter(|line| !line.is_comment).map(|line| header.row(line));
            let rows: Vec<Row> = rows.collect::<Result<_, _>>()?;
            let column = header.names[header.label].to_owned();
            if rows.iter().all(|row| row.label.is_none()) {
                return Err(ReadError::format("labels", format!("its column {column:?} is empty")));
            }
            Ok(Self { column, rows })
        })
    }

    /// The name of the column that was read.
    pub fn column(&self) -> &str {
        &self.column
    }

    /// The label of each image, given as its file and its place in that file. It is `None` for an
    /// image with no row or an empty label.
    ///
    /// Files are matched by the longest common end of their paths, and `index` is then a place in
    /// a stack. With no `file` column, `index` counts all the images, from 0.
    ///
    /// # Errors
    /// [`ReadError::Unmatched`] if no image has a row, or if a row could be that of two images or
    /// an image could have two labels.
    pub fn of_each<'a>(
        &self,
        images: impl IntoIterator<Item = (&'a Path, usize)>,
    ) -> Result<Vec<Option<i64>>, ReadError> {
        matching::labels(&self.rows, &Vec::from_iter(images))
            .map_err(|cause| ReadError::Unmatched { cause })
    }
}

/// Names what the likeliest header lacks.
fn no_header(text: &str, wanted: &[&str]) -> ReadError {
    let splits =
        |line: Line| Separator::ALL.map(|separator| some_names(separator.cells(line.text)));
    let candidates = Vec::from_iter(lines(text).take(20).flat_map(splits));
    let has_label = |names: &&Vec<String>| {
        names.iter().any(|name| wanted.iter().any(|wanted| wanted.eq_ignore_ascii_case(name)))
    };
    if let Some(found) = candidates.iter().find(has_label) {
        let cause = format!("it needs a column named \"index\" or \"file\"; it has {found:?}");
        return ReadError::format("labels", cause);
    }
    match candidates.iter().find(|names| names.len() > 1).or(candidates.first()) {
        Some(found) => ReadError::NoColumn { name: wanted[0].into(), found: found.clone() },
        None => ReadError::Empty,
    }
}

impl<'a> Header<'a> {
    /// `None` unless the line names the labels, and their files or indices.
    fn parse(line: Line<'a>, wanted: &[&str]) -> Option<Result<Self, ReadError>> {
        Separator::ALL.into_iter().find_map(|separator| {
            let names = Vec::from_iter(separator.cells(line.text));
            let find = |known: &[&str]| {
                known.iter().find_map(|known| {
                    names.iter().position(|name| name.eq_ignore_ascii_case(known))
                })
            };
            let (label, file) = (find(wanted)?, find(&FILE_NAMES));
            // pandas gives its index no name.
            let unnamed = (file.is_none() && names[0].is_empty()).then_some(0);
            let index = find(&["index"]).or(unnamed);
            file.or(index)?;
            let is_twice = |&&name: &&&str| {
                names.iter().filter(|other| other.eq_ignore_ascii_case(name)).count() > 1
            };
            let used = [Some(label), file, index].into_iter().flatten().map(|place| &names[place]);
            Some(match used.filter(|name| !name.is_empty()).find(is_twice) {
                Some(name) => {
                    Err(ReadError::line(line.number, format!("two columns are named {name:?}")))
                }
                None => Ok(Self { separator, names, label, file, index }),
            })
        })
    }

    fn row(&self, line: Line) -> Result<Row, ReadError> {
        let fault = |cause: String| ReadError::line(line.number, cause);
        let cells = Vec::from_iter(self.separator.cells(line.text));
        let (len, width) = (cells.len(), self.names.len());
        let last_used = self.label.max(self.file.max(self.index).unwrap_or(0));
        let is_short = len <= last_used || (len < width && self.separator == Separator::Spaces);
        if is_short || cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            return Err(fault(format!("it has {len} cells, and the header has {width}")));
        }
        let whole = |place: usize| match Cell::parse(cells[place]) {
            Cell::Number(number, spelling)
                if number.fract() == 0.0
                    && number.abs() < 1e15
                    && spelling != Spelling::DoubtfulComma =>
            {
                Ok(number as i64)
            }
            _ => Err(fault(format!(
                "the {} is {}, which is not a whole number",
                if place == self.label { "label" } else { "index" },
                quoted(cells[place])
            ))),
        };
        let index = |place| {
            usize::try_from(whole(place)?).map_err(|_| fault("the index is negative".into()))
        };
        let file = self.file.map(|place| cells[place].replace("\"\"", "\""));
        if file.as_deref() == Some("") {
            return Err(fault("it names no file".into()));
        }
        let is_indexed = |&place: &usize| file.is_none() || !cells[place].is_empty();
        Ok(Row {
            line: line.number,
            index: self.index.filter(is_indexed).map(index).transpose()?,
            label: (!is_missing(cells[self.label])).then(|| whole(self.label)).transpose()?,
            file,
        })
    }
}

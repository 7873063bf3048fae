//! Lays cells out as the lines of a table or of CSV.

use super::{Cell, Format};

/// Room for a rounded number, since a streamed table cannot look ahead.
const NUMBER_WIDTH: usize = 11;

pub(crate) struct Sheet {
    is_csv: bool,
    names: Vec<Cell>,
    widths: Vec<usize>,
}

fn width(cell: &Cell) -> usize {
    cell.rounded().chars().count()
}

impl Sheet {
    pub(crate) fn new(format: Format, columns: &[impl AsRef<str>]) -> Self {
        let names: Vec<Cell> = columns.iter().map(|name| name.as_ref().into()).collect();
        let widths = names.iter().map(|name| width(name).max(NUMBER_WIDTH)).collect();
        Self { is_csv: format == Format::Csv, names, widths }
    }

    /// Makes each column that these rows reach just wide enough for them.
    pub(crate) fn fitted_to(mut self, rows: &[Vec<Cell>]) -> Self {
        for (column, name) in self.names.iter().enumerate() {
            if let Some(widest) = rows.iter().filter_map(|row| row.get(column)).map(width).max() {
                self.widths[column] = widest.max(width(name));
            }
        }
        self
    }

    pub(crate) fn header(&self, out: &mut Vec<u8>) {
        self.row(&self.names, out);
    }

    pub(crate) fn row<'a>(&self, cells: impl IntoIterator<Item = &'a Cell>, out: &mut Vec<u8>) {
        let cells = cells.into_iter().chain(std::iter::repeat(&Cell::Empty)).zip(&self.widths);
        if self.is_csv {
            for (cell, _) in cells {
                cell.write_csv(out);
                out.push(b',');
            }
            out.pop();
        } else {
            let line: String =
                cells.map(|(cell, &width)| format!("{:width$} ", cell.rounded()) + " ").collect();
            out.extend_from_slice(line.trim_end().as_bytes());
        }
        out.push(b'\n');
    }
}

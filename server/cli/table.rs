//! Rows of painted cells, in aligned columns.

use std::fmt::{self, Display};

use unicode_width::UnicodeWidthStr;

use super::style::{STRONG, paint};

/// A longer cell pushes its own row out of line instead of widening every row.
const COLUMN_WIDTH_MAX: usize = 56;

#[derive(Default)]
pub struct Table(Vec<Vec<String>>);

impl Table {
    /// Indented under a title, and followed by a blank line. Nothing if there are no rows.
    pub fn titled(&self, title: &str) -> String {
        if self.0.is_empty() {
            return String::new();
        }
        let rows: String = self.to_string().lines().map(|row| format!("  {row}\n")).collect();
        format!("{}\n{rows}\n", paint(STRONG, title))
    }
}

impl<Row: IntoIterator<Item = String>> FromIterator<Row> for Table {
    fn from_iter<Rows: IntoIterator<Item = Row>>(rows: Rows) -> Self {
        Self(rows.into_iter().map(Vec::from_iter).collect())
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |cell: &String| anstream::adapter::strip_str(cell).map(str::width).sum::<usize>();
        let columns = self.0.iter().map(Vec::len).max().unwrap_or(0);
        let widest = |column| self.0.iter().filter_map(|row| row.get(column)).map(width).max().unwrap_or(0);
        let widths: Vec<_> = (0..columns).map(|column| widest(column).min(COLUMN_WIDTH_MAX)).collect();
        for row in &self.0 {
            let cells = row.iter().zip(&widths).filter(|&(_, &column)| column > 0);
            let padded = cells.map(|(cell, column)| {
                format!("{cell}{}", " ".repeat(column.saturating_sub(width(cell)) + 2))
            });
            writeln!(f, "{}", padded.collect::<String>().trim_end())?;
        }
        Ok(())
    }
}

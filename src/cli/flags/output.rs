//! The flags that choose columns, order and format.

use crate::base::error::Error;
use crate::base::vocabulary::{vocabulary, words};
use crate::cli::{Answer, Run};
use crate::output::template::Template;
use crate::output::{Format, Style};
use crate::session::column::{Column, Group, SESSION_COLUMNS};
use crate::session::{Selection, Session};

vocabulary! {
    pub enum When {
        Auto = "auto", "on a terminal, unless NO_COLOR is set";
        Always = "always", "even in a pipe";
        Never = "never", "not at all";
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// Print exactly these columns; with a leading +, the defaults and these
    #[arg(short = 'o', long, value_name = "LIST", value_delimiter = ',')]
    columns: Vec<String>,
    /// Print all columns, also those left out by default, such as a session's memory
    #[arg(short, long)]
    pub long: bool,
    /// How to print
    #[arg(long, group = "style", value_parser = words::<Format>())]
    format: Option<Format>,
    /// Short for --format json
    #[arg(long, group = "style")]
    json: bool,
    /// Short for --format csv
    #[arg(long, group = "style")]
    csv: bool,
    /// Short for --format tsv
    #[arg(long, group = "style")]
    tsv: bool,
    /// Print this line for each row, with {column}, {column:sh}, {column:tmux} and {column:json} filled in
    #[arg(long, group = "style", value_name = "TEXT", allow_hyphen_values = true, value_parser = Template::parse, conflicts_with_all = ["columns", "long", "excel", "delimiter"])]
    template: Option<Template>,
    /// Leave out the header
    #[arg(long)]
    no_header: bool,
    /// Write null as this text in CSV and TSV
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    null: Option<String>,
    /// Print CSV with this character between the cells
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,
    /// Print CSV for a spreadsheet: a byte order mark, CRLF and local times
    #[arg(long)]
    excel: bool,
    #[command(flatten)]
    color: Color,
}

// Only for a command that can print several rows.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Output")]
pub struct Sorting {
    /// Sort by these columns; a leading - reverses one
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    sort: Vec<String>,
}

// Only for a command that lists running sessions.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Output")]
pub struct Arrangement {
    #[command(flatten)]
    pub sorting: Sorting,
    /// Show children under their parent in the table
    #[arg(long)]
    pub tree: bool,
}

#[derive(clap::Args)]
pub struct Color {
    /// When to use colour
    #[arg(long, value_name = "WHEN", value_parser = words::<When>(), num_args = 0..=1, default_missing_value = "always")]
    color: Option<When>,
}

impl Color {
    pub fn is_on(&self, run: &Run<'_>) -> bool {
        match self.color {
            Some(When::Always) => true,
            Some(When::Never) => false,
            Some(When::Auto) | None => {
                run.width.is_some()
                    && run.context.var("NO_COLOR").is_none()
                    && run.context.text_var("TERM") != Some("dumb")
            }
        }
    }
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        br"\t" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("expected one ASCII character other than a quote or a line break"),
    }
}

impl Output {
    /// The format that a flag asks for.
    fn chosen_format(&self) -> Option<Format> {
        let flags = [
            (self.json, Format::Json),
            (self.tsv || self.template.is_some(), Format::Tsv),
            (
                self.csv || self.excel || self.delimiter.is_some(),
                Format::Csv,
            ),
        ];
        self.format.or(flags
            .into_iter()
            .find_map(|(is_set, format)| is_set.then_some(format)))
    }

    pub fn style(&self, run: &Run<'_>) -> Result<Style, Error> {
        let (context, format) = (
            run.context,
            self.chosen_format().unwrap_or(run.default_format),
        );
        for (flag, is_set) in [
            ("excel", self.excel),
            ("delimiter", self.delimiter.is_some()),
        ] {
            if is_set && format != Format::Csv {
                return Err(Error::failure(format!("--{flag} applies only to CSV")).blame(flag));
            }
        }
        Ok(Style {
            format,
            is_chosen: self.chosen_format().is_some(),
            template: self.template.clone(),
            header: !self.no_header,
            null: self.null.clone().unwrap_or_default(),
            delimiter: self.delimiter.unwrap_or(b','),
            excel: self.excel.then(|| context.time_zone()),
            color: self.color.is_on(run),
            width: run.width,
            home: context.home.clone(),
        })
    }

    /// Chooses among the `available` columns, of which those up to `group` are the default.
    pub fn select<T>(
        &self,
        available: impl IntoIterator<Item = &'static Column<T>>,
        group: Group,
        sorting: &Sorting,
    ) -> Result<Selection<T>, Error> {
        self.select_beside(&[], available, group, sorting)
    }

    /// Like [`Self::select`], for a command whose template may also name these `fields`.
    pub fn select_beside<T>(
        &self,
        fields: &[&str],
        available: impl IntoIterator<Item = &'static Column<T>>,
        group: Group,
        sorting: &Sorting,
    ) -> Result<Selection<T>, Error> {
        let available: Vec<_> = available.into_iter().collect();
        let Some(template) = &self.template else {
            return Selection::new(
                &available,
                if self.long { Group::Long } else { group },
                &self.columns,
                &sorting.sort,
            );
        };
        let names: Vec<_> = template
            .names()
            .filter(|name| !fields.contains(name))
            .collect();
        Selection::exactly(&available, &names, "template", &sorting.sort)
    }

    pub fn select_sessions(
        &self,
        group: Group,
        sorting: &Sorting,
    ) -> Result<Selection<Session>, Error> {
        self.select(SESSION_COLUMNS.iter().copied(), group, sorting)
    }

    /// The answer of a command whose rows are not sessions. They keep their order unless it is asked.
    pub fn answer<T>(
        &self,
        run: &Run<'_>,
        mut rows: Vec<T>,
        columns: &'static [Column<T>],
        sorting: &Sorting,
    ) -> Result<Answer, Error> {
        let selection = self.select(columns, Group::Standard, sorting)?;
        selection.order.sort(&mut rows);
        Ok(Answer::rows(rows, selection.columns, self.style(run)?))
    }
}

//! The flags that choose columns, order and format.

use crate::base::error::Error;
use crate::base::vocabulary::{vocabulary, word_parser};
use crate::cli::invocation::Invocation;
use crate::output::template::Template;
use crate::output::{OutputFormat, Style};
use crate::session::Selection;
use crate::session::column::{Column, Group};

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// Print exactly these columns; with a leading +, the defaults and these
    #[arg(short = 'o', long, value_name = "LIST", value_delimiter = ',')]
    columns: Vec<String>,
    /// Print all columns, also those left out by default, such as a session's memory
    #[arg(short, long)]
    pub long: bool,
    /// How to print
    #[arg(long, group = "style", value_parser = word_parser::<OutputFormat>())]
    format: Option<OutputFormat>,
    /// Short for --format json
    #[arg(long, group = "style")]
    json: bool,
    /// Short for --format csv
    #[arg(long, group = "style")]
    csv: bool,
    /// Short for --format tsv
    #[arg(long, group = "style")]
    tsv: bool,
    /// Print this line for each row, with {column}, {column:sh}, {column:powershell}, {column:tmux}
    /// and {column:json}
    /// filled in
    #[arg(long, group = "style", value_name = "TEXT", allow_hyphen_values = true)]
    #[arg(value_parser = Template::parse)]
    #[arg(conflicts_with_all = ["columns", "long", "excel", "delimiter"])]
    template: Option<Template>,
    /// Leave out the header
    #[arg(long)]
    no_header: bool,
    /// Write null as this text in CSV and TSV
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    null: Option<String>,
    /// Print CSV with this character between the cells
    #[arg(long, value_name = "CHAR", value_parser = parse_delimiter)]
    delimiter: Option<u8>,
    /// Print CSV for a spreadsheet: a byte order mark, CRLF and local times
    #[arg(long)]
    excel: bool,
    #[command(flatten)]
    color: ColorFlags,
}

fn parse_delimiter(typed: &str) -> Result<u8, &'static str> {
    match typed.as_bytes() {
        br"\t" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("expected one ASCII character other than a quote or a line break"),
    }
}

impl OutputFlags {
    /// The format that a flag asks for, if one does.
    fn chosen_format(&self) -> Option<OutputFormat> {
        if self.format.is_some() {
            self.format
        } else if self.json {
            Some(OutputFormat::Json)
        } else if self.tsv || self.template.is_some() {
            Some(OutputFormat::Tsv)
        } else if self.csv || self.csv_only_flag().is_some() {
            Some(OutputFormat::Csv)
        } else {
            None
        }
    }

    /// Whether a flag chooses the columns.
    pub fn names_columns(&self) -> bool {
        self.long || !self.columns.is_empty()
    }

    /// The name of a flag that is set, and applies only to CSV.
    fn csv_only_flag(&self) -> Option<&'static str> {
        if self.excel {
            Some("excel")
        } else if self.delimiter.is_some() {
            Some("delimiter")
        } else {
            None
        }
    }

    pub fn style(&self, invocation: &Invocation<'_>) -> Result<Style, Error> {
        let context = invocation.context;
        let format = self.chosen_format().unwrap_or(invocation.default_format);
        if format != OutputFormat::Csv
            && let Some(flag) = self.csv_only_flag()
        {
            return Err(Error::failure(format!("--{flag} applies only to CSV")).with_argument(flag));
        }
        Ok(Style {
            format,
            is_chosen: self.chosen_format().is_some(),
            template: self.template.clone(),
            header: !self.no_header,
            null: self.null.clone().unwrap_or_default(),
            delimiter: self.delimiter.unwrap_or(b','),
            excel: self.excel.then(|| context.time_zone()),
            color: self.color.is_on(invocation),
            width: invocation.width,
            home: context.home.clone(),
        })
    }

    /// Chooses among the `available` columns, of which those up to `defaults` are printed unasked.
    /// A template may also name the `other_fields`, which are no columns.
    pub fn select<T>(
        &self,
        available: &[&'static Column<T>],
        defaults: Group,
        sort: Option<&SortFlags>,
        other_fields: &[&str],
    ) -> Result<Selection<T>, Error> {
        let sort = match sort {
            Some(flags) => flags.sort.as_slice(),
            None => &[],
        };
        if let Some(template) = &self.template {
            let names: Vec<_> = template
                .field_names()
                .filter(|name| !other_fields.contains(name))
                .collect();
            return Selection::exactly(available, &names, "template", sort);
        }
        let defaults = if self.long { Group::Long } else { defaults };
        Selection::new(available, defaults, &self.columns, sort)
    }
}

// Only for a command that can print several rows.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct SortFlags {
    /// Sort by these columns; a leading - reverses one
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[arg(allow_hyphen_values = true)]
    sort: Vec<String>,
}

// Only for a command that lists running sessions.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct TreeFlags {
    /// Show children under their parent in the table
    #[arg(long)]
    pub tree: bool,
}

vocabulary! {
    pub enum ColorWhen {
        Auto = "auto", "on a terminal, unless NO_COLOR is set";
        Always = "always", "even in a pipe";
        Never = "never", "not at all";
    }
}

#[derive(clap::Args)]
pub struct ColorFlags {
    /// When to use colour
    #[arg(long, value_name = "WHEN", value_parser = word_parser::<ColorWhen>())]
    #[arg(num_args = 0..=1, default_missing_value = "always")]
    color: Option<ColorWhen>,
}

impl ColorFlags {
    pub fn is_on(&self, invocation: &Invocation<'_>) -> bool {
        match self.color {
            Some(ColorWhen::Always) => true,
            Some(ColorWhen::Never) => false,
            Some(ColorWhen::Auto) | None => {
                let is_terminal = invocation.width.is_some();
                is_terminal
                    && invocation.context.var("NO_COLOR").is_none()
                    && invocation.context.text_var("TERM") != Some("dumb")
            }
        }
    }
}

//! Git's command line, read as git reads it.

use crate::shell::options::{Options, is_among};
use crate::shell::program::Program;
use crate::shell::value::{Location, Value};

const OWN_VALUED: &str = "C c git-dir work-tree namespace super-prefix config-env";
/// Most subcommands that take paths have these options.
const COMMON_FLAGS: &str = "q quiet v verbose h help n dry-run p patch f force progress sparse \
    recurse-submodules pathspec-file-nul";

pub struct GitLine {
    pub directory: Location,
    /// The settings that `-c` gives, in lower case.
    pub settings: Vec<String>,
    pub subcommand: String,
    /// The words after the subcommand, with abbreviated options written out.
    pub arguments: Vec<Value>,
}

impl GitLine {
    /// `None` if git would only print its help or its version.
    pub fn parse(program: &Program<'_>) -> Option<Self> {
        let (own, words) = Options::leading(program.arguments, OWN_VALUED);
        let (subcommand, arguments) = words.split_first()?;
        if own.has("h help v version") {
            return None;
        }
        let mut directory = program.directory.clone();
        let tree = own.value("work-tree").or(own.value("git-dir"));
        for path in own.values("C").into_iter().chain(tree) {
            directory = directory.join(path);
        }
        let subcommand = subcommand.text().to_ascii_lowercase();
        let settings = own.values("c").into_iter();
        Some(Self {
            directory,
            settings: settings
                .map(|word| word.text().to_ascii_lowercase())
                .collect(),
            arguments: write_out(arguments, &subcommand),
            subcommand,
        })
    }

    pub fn options(&self) -> Options<'_> {
        Options::parse(&self.arguments, valued(&self.subcommand))
    }

    /// Whether an option is not known here. An operand may then be its value, and no path.
    pub fn has_unknown_option(&self, options: &Options<'_>) -> bool {
        let is_known = |name: &str| {
            name.starts_with("no-") || known_options(&self.subcommand).any(|known| known == name)
        };
        !flags(&self.subcommand).is_empty() && !options.names().all(is_known)
    }
}

/// Git takes any beginning of a long option that no other option shares.
fn write_out(arguments: &[Value], subcommand: &str) -> Vec<Value> {
    let mut arguments = arguments.to_vec();
    if flags(subcommand).is_empty() {
        return arguments;
    }
    for word in arguments.iter_mut().take_while(|word| !word.is("--")) {
        let Some(start) = word.known().and_then(|text| text.strip_prefix("--")) else {
            continue;
        };
        let mut fitting = known_options(subcommand).filter(|name| name.starts_with(start));
        if let (Some(name), None) = (fitting.next(), fitting.next())
            && !is_among(start, flags(subcommand))
        {
            *word = Value::Known(format!("--{name}"));
        }
    }
    arguments
}

fn known_options(subcommand: &str) -> impl Iterator<Item = &'static str> {
    let lists = [COMMON_FLAGS, flags(subcommand), valued(subcommand)];
    let names = lists.into_iter().flat_map(str::split_ascii_whitespace);
    names.map(|name| name.trim_end_matches('?'))
}

/// The options that take a value, which may itself look like an option or an operand.
fn valued(subcommand: &str) -> &'static str {
    match subcommand {
        "add" | "stage" => "chmod pathspec-from-file",
        "branch" => "u set-upstream-to sort format points-at",
        "checkout" => "b B orphan conflict pathspec-from-file",
        "clean" => "e exclude",
        "commit" => {
            "m message F file C reuse-message c reedit-message S? u? author date fixup squash \
             trailer t template cleanup pathspec-from-file"
        }
        "fetch" => "depth j jobs o",
        "merge" | "pull" | "rebase" | "cherry-pick" | "revert" => "m message s X x? S? onto",
        "notes" => "ref m message",
        "push" => "o push-option",
        "reset" | "rm" => "pathspec-from-file",
        "restore" => "s source conflict pathspec-from-file",
        "stash" => "m message pathspec-from-file",
        "subtree" => "P prefix m message b branch",
        "switch" => "c create C force-create orphan conflict",
        "tag" => "m message F file u n? sort format points-at",
        "worktree" => "b B reason",
        _ => "m message",
    }
}

/// The other options of the subcommands whose operands may be paths.
fn flags(subcommand: &str) -> &'static str {
    match subcommand {
        "add" | "stage" => {
            "i interactive e edit u update renormalize N intent-to-add A all ignore-removal \
             refresh ignore-errors ignore-missing"
        }
        "checkout" | "switch" => {
            "l guess overlay m merge d detach t track overwrite-ignore ignore-other-worktrees \
             2 ours 3 theirs ignore-skip-worktree-bits discard-changes"
        }
        "clean" => "i interactive d x X",
        "commit" => {
            "reset-author s signoff e edit status gpg-sign a all i include interactive o only \
             verify short branch ahead-behind porcelain long z null amend post-rewrite \
             untracked-files allow-empty allow-empty-message"
        }
        "reset" => "refresh mixed soft hard merge keep N intent-to-add",
        "restore" => {
            "S staged W worktree ignore-unmerged overlay m merge 2 ours 3 theirs \
             ignore-skip-worktree-bits"
        }
        "rm" => "cached r ignore-unmatch",
        "stash" => "k keep-index S staged u include-untracked a all index",
        _ => "",
    }
}

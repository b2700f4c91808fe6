//! Which file of `src/` uses which. A re-export counts as a use of the file that defines the item.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

type Module = Vec<String>;
pub type Graph = BTreeMap<Module, BTreeSet<Module>>;

#[derive(Default)]
struct File {
    /// What each name that a `use` brings in stands for.
    imported: BTreeMap<String, Vec<String>>,
    /// The paths that its own code uses.
    used: Vec<Vec<String>>,
}

pub fn graph(code: &[(PathBuf, String)]) -> Graph {
    let mut texts: BTreeMap<Module, String> = BTreeMap::new();
    for (file, line) in code {
        let parts = file
            .with_extension("")
            .iter()
            .map(|part| part.to_str().unwrap().to_owned())
            .collect::<Vec<_>>();
        let module = parts
            .into_iter()
            .filter(|part| part != "mod" && part != "lib")
            .collect();
        texts.entry(module).or_default().extend([line, "\n"]);
    }
    let files: BTreeMap<_, _> = texts
        .iter()
        .map(|(module, text)| (module.clone(), parse(text)))
        .collect();
    let uses = |module: &Module| {
        let found = files[module]
            .used
            .iter()
            .filter_map(|path| resolve(&files, module, path));
        found.filter(|other| other != module).collect()
    };
    files
        .keys()
        .map(|module| (module.clone(), uses(module)))
        .collect()
}

fn parse(text: &str) -> File {
    let split = |path: &str| {
        path.trim()
            .split("::")
            .filter(|part| *part != "self")
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let (mut file, mut lines) = (File::default(), text.lines());
    while let Some(line) = lines.next() {
        let Some((before @ ("" | "pub " | "pub(crate) "), tree)) = line.split_once("use ") else {
            let paths = line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != ':');
            file.used
                .extend(paths.filter(|path| path.contains("::")).map(split));
            continue;
        };
        let mut tree = tree.to_owned();
        while !tree.ends_with(';') {
            tree += lines.next().unwrap().trim();
        }
        let (start, names) = tree.split_once('{').unwrap_or(("", &tree));
        for name in names.trim_end_matches([';', '}', ',']).split(',') {
            let path = split(&format!("{start}{}", name.trim()));
            file.used.extend(before.is_empty().then(|| path.clone()));
            file.imported.insert(path.last().unwrap().clone(), path);
        }
    }
    file
}

/// The file that defines what `path` names in `module`. `None` for a module itself.
fn resolve(files: &BTreeMap<Module, File>, module: &Module, path: &[String]) -> Option<Module> {
    let (first, rest) = path.split_first()?;
    let next = match first.as_str() {
        "crate" => Vec::new(),
        "super" => module[..module.len() - 1].to_vec(),
        _ => [&module[..], std::slice::from_ref(first)].concat(),
    };
    match files.get(module).and_then(|file| file.imported.get(first)) {
        _ if first == "crate"
            || files.contains_key(&next)
            || files.keys().any(|known| known.starts_with(&next)) =>
        {
            resolve(files, &next, rest)
        }
        Some(imported) if imported[0] != *first => {
            resolve(files, module, &[imported, rest].concat())
        }
        _ => Some(module.clone()),
    }
}

pub fn find_circle(graph: &Graph) -> Option<Vec<String>> {
    // Files that use nothing can be taken away until only circles, and what leads into them, remain.
    let mut graph = graph.clone();
    while let Some(leaf) = graph
        .iter()
        .find(|(_, used)| !used.iter().any(|other| graph.contains_key(other)))
    {
        let leaf = leaf.0.clone();
        graph.remove(&leaf);
    }
    let mut path = vec![graph.keys().next()?];
    loop {
        let next = graph[path[path.len() - 1]]
            .iter()
            .find(|other| graph.contains_key(*other))?;
        if let Some(start) = path.iter().position(|module| *module == next) {
            return Some(
                path[start..]
                    .iter()
                    .map(|module| module.join("::"))
                    .collect(),
            );
        }
        path.push(next);
    }
}

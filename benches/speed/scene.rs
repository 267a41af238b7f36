//! A repository in which every worktree has committed and uncommitted work in one file.

use std::fmt::Write;
use std::path::Path;

use crate::support::{Sandbox, Worktree};

pub struct Scene {
    pub sandbox: Sandbox,
    pub file: String,
    /// The first is the one that commands run in.
    pub worktrees: Vec<Worktree>,
    /// Each function with a body: its symbol, and its last line counted from 0.
    pub functions: Vec<(String, usize)>,
}

impl Scene {
    /// One Rust file of about `lines` lines, among `files` small ones.
    pub fn generated(lines: usize, files: usize) -> Self {
        let sandbox = Sandbox::new(&[("src/lib.rs", &rust_source(lines))]);
        for number in 0..files {
            sandbox.main.write(
                &format!("src/part{}/file{number}.rs", number / 20),
                format!("pub fn f{number}() {{}}\n"),
            );
        }
        sandbox.main.commit("Fill");
        Self::around(sandbox, "src/lib.rs")
    }

    pub fn cloned(repository: &Path, file: &str) -> Self {
        let sandbox = Sandbox::new(&[]);
        sandbox.main.git(&[
            "fetch",
            "-q",
            "--no-tags",
            repository.canonicalize().unwrap().to_str().unwrap(),
            "HEAD",
        ]);
        sandbox.main.git(&["reset", "-q", "--hard", "FETCH_HEAD"]);
        Self::around(sandbox, file)
    }

    fn around(sandbox: Sandbox, file: &str) -> Self {
        sandbox.main.git(&["config", "gc.auto", "0"]);
        let symbols = sandbox.main.json(0, &["symbols", file]);
        let functions = symbols["symbols"].as_array().unwrap().iter().filter_map(|it| {
            let (line, end) = (it["line"].as_u64()?, it["endLine"].as_u64()?);
            let has_body = matches!(it["kind"].as_str()?, "function" | "method") && end > line + 2;
            has_body.then(|| (it["symbol"].as_str().unwrap().to_owned(), end as usize - 1))
        });
        Self { functions: functions.collect(), file: file.to_owned(), worktrees: Vec::new(), sandbox }
    }

    pub fn grow_to(&mut self, worktrees: usize) {
        for number in self.worktrees.len()..worktrees {
            let worktree = self.sandbox.worktree(&format!("lane{number}"));
            worktree.write(&self.file, self.noted(&worktree.read(&self.file), number * 2 + 1, "committed"));
            worktree.commit("Work");
            worktree.write(&self.file, self.noted(&worktree.read(&self.file), number * 2 + 2, "uncommitted"));
            self.worktrees.push(worktree);
        }
        // Git reads every file that is as new as its index, so a settled repository has a newer index.
        std::thread::sleep(std::time::Duration::from_millis(1_100));
        self.worktrees
            .iter()
            .chain([&self.sandbox.main])
            .for_each(|worktree| drop(worktree.git(&["status", "-s"])));
    }

    /// The text with a comment at the end of one function. Only `turn` 0 picks the first function.
    pub fn noted(&self, text: &str, turn: usize, note: &str) -> String {
        let (_, line) =
            &self.functions[if turn == 0 { 0 } else { 1 + turn * 7 % (self.functions.len() - 1) }];
        let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
        write!(lines[*line], " {} {note} {turn}", self.comment()).unwrap();
        lines.join("\n") + "\n"
    }

    pub fn comment(&self) -> &str {
        if self.file.ends_with(".py") { "#" } else { "//" }
    }

    pub fn me(&self) -> &Worktree {
        &self.worktrees[0]
    }

    pub fn heading(&self, what: &str) {
        let (lines, files) =
            (self.me().read(&self.file).lines().count(), self.me().git(&["ls-files"]).lines().count());
        println!(
            "\n{what}: {} ({lines} lines), {files} files, {} worktrees",
            self.file,
            self.worktrees.len()
        );
    }
}

fn rust_source(lines: usize) -> String {
    let item = |number| {
        format!(
            "/// Item {number}.
pub struct Item{number} {{
    name: String,
    sizes: Vec<usize>,
}}

impl Item{number} {{
    pub fn total(&self, floor: usize) -> Option<usize> {{
        let large = self.sizes.iter().filter(|size| **size > floor + {number});
        match large.copied().reduce(|sum, size| sum + size) {{
            Some(sum) if !self.name.is_empty() => Some(sum * 2),
            _ => None,
        }}
    }}
}}

"
        )
    };
    (0..lines / 16).map(item).collect()
}

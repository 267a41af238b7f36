//! The formats that git 3.0 makes the default. `scripts/test git-3` runs whole suites in them.

use crate::support::Sandbox;
use crate::{FILE, NOTHING, WORDS};

#[test]
fn lanes_follow_refs_and_reflogs_in_every_format() {
    let sandbox = Sandbox::new(&[]);
    for (hash, refs) in [("sha256", "files"), ("sha1", "reftable"), ("sha256", "reftable")] {
        let [main, me, ana] =
            ["main", "me", "ana"].map(|name| sandbox.folder(&format!("{hash}-{refs}/{name}")));
        let root = main.root.to_str().unwrap();
        sandbox.main.git(&["init", "-q", "-b", "main", "--object-format", hash, "--ref-format", refs, root]);
        main.git(&["config", "user.name", "root"]);
        main.git(&["config", "user.email", "root@example.com"]);
        main.write(FILE, WORDS);
        main.commit("Start");
        main.git(&["worktree", "add", "-q", "../ana"]);
        ana.change("three", "3");
        main.git(&["worktree", "add", "-q", "-b", "me", "../me", "ana"]);
        assert_eq!(me.sees(FILE), NOTHING, "{hash} {refs}");

        // Only the reflog tells that my lane was stacked on the commit that she amends.
        let repository = me.repository();
        let sees = || {
            let snapshot = repository.snapshot(&|_, _| {}).unwrap();
            crate::summary(&snapshot.file(&snapshot.me, &crate::path(FILE)).unwrap())
        };
        assert_eq!(sees(), NOTHING);
        ana.edit(FILE, "3", "III");
        ana.git(&["commit", "-q", "-a", "--amend", "-m", "Use numerals"]);
        assert_eq!(sees(), ["ana changed 2..3"], "{hash} {refs}");

        ana.git(&["switch", "-q", "-c", "other", "main"]);
        ana.edit(FILE, "three", "drei");
        assert_eq!(sees(), ["ana changed 2..3", "other conflicts: Lines 2..3"], "{hash} {refs}");
    }
}

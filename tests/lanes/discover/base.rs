//! `check --base`, where the checkout cannot be trusted to be whole or fair.

use super::said;
use crate::*;

#[test]
fn a_shallow_checkout_of_the_forges_merge_names_the_fetch_that_mends_it() {
    for depth in ["--depth=1", "--depth=2"] {
        let (sandbox, me, ana) = pair();
        ana.change("three", "3");
        sandbox.main.change("ten", "10");
        me.sh("git reset -q --hard main; git merge -q --no-edit ana");
        sandbox.main.git(&["init", "-q", "../job"]);
        let job = sandbox.folder("job");
        job.git(&["remote", "add", "origin", &format!("file://{}", sandbox.main.root.display())]);
        job.sh(&format!(
            "git fetch -q {depth} origin me; git checkout -q FETCH_HEAD; git fetch -q origin main"
        ));
        let run = job.elbow(&["check", "--base", "origin/main"]);
        assert!(run.code == 2 && said(&run).contains("git fetch --unshallow origin"), "{run:?}");
        job.git(&["fetch", "-q", "--unshallow", "origin"]);
        job.json(0, &["check", "--base", "origin/main"]);
    }
}

#[test]
fn the_attributes_are_those_of_the_base() {
    let (sandbox, me, _ana) = pair();
    me.write(".gitattributes", "* merge=union\n");
    me.change("three", "3");
    sandbox.main.change("three", "III");
    me.json(1, &["check", "--base", "main"]);
    sandbox.main.sh("echo '*.txt merge=union' >.gitattributes; save");
    me.sh("git rm -q .gitattributes; save");
    me.json(0, &["check", "--base", "main"]);
}

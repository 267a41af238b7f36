//! Conflicts that are another lane's to resolve, and branches that are finished for me.
#![cfg(unix)]

use elbow::lanes::ConflictOwner::{self, OlderCopy, Parent, TheirsWithTrunk};

use super::*;

/// Runs a script in a repository whose file `f` has twenty lines. Gives the lane and owner of each conflict.
fn conflicts_after(script: &str) -> Vec<(String, Option<ConflictOwner>)> {
    let sandbox = Sandbox::new(&[]);
    sandbox.main.sh(&format!("lines f >f; lines g >g; save\n{script}"));
    let view = sandbox.main.view("f");
    assert_eq!(view.gaps, []);
    let of = |it: &OtherChange| {
        compare(&view, it)
            .conflicts
            .into_iter()
            .map(|conflict| (it.lane.name.clone(), conflict.owner))
            .collect::<Vec<_>>()
    };
    view.other_changes.iter().flat_map(of).collect()
}

fn with(lane: &str, owner: Option<ConflictOwner>) -> Vec<(String, Option<ConflictOwner>)> {
    vec![(lane.into(), owner)]
}

const ANA: &str = "git switch -qc ana main; change 5 A f; save";

#[test]
fn their_conflict_with_the_trunk_is_theirs_only_on_those_lines() {
    let moved_on =
        format!("{ANA}; change 15 A f; save; git switch -q main; change 5 T f; save; git switch -qc me");
    assert_eq!(conflicts_after(&format!("{moved_on}; change 5 M f")), with("ana", Some(TheirsWithTrunk)));
    assert_eq!(conflicts_after(&format!("{moved_on}; change 15 M f")), with("ana", None));
    let deleted = "git switch -qc ana; rm f; save; git switch -q main; change 5 T f; save; git switch -qc me; change 9 M f";
    assert_eq!(conflicts_after(deleted), with("ana", Some(TheirsWithTrunk)));
}

#[test]
fn a_conflict_of_my_parent_is_its_own_until_i_touch_those_lines() {
    let stack = format!("{ANA}; git switch -qc under main; change 5 U f; save; git switch -qc me");
    let parent = Some(Parent("under".into()));
    assert_eq!(conflicts_after(&format!("{stack}; change 15 M f; save")), with("ana", parent));
    assert_eq!(conflicts_after(&format!("{stack}; change 5 M f")), with("ana", None));
    // A lane that is stacked on mine takes none of my conflicts.
    assert_eq!(
        conflicts_after(&format!("{stack}; git switch -q under; change 15 M f; save")),
        with("ana", None)
    );
    // Nor does a branch that I have only checked out, as CI does.
    assert_eq!(conflicts_after(&format!("{stack}; git switch -q --detach")), with("ana", None));
}

#[test]
fn a_branch_that_my_commits_hold_whole_is_finished() {
    let squash =
        "git switch -qc me main; change 9 M f; save; git merge -q --squash ana; save; change 5 M f; save";
    assert_eq!(conflicts_after(&format!("{ANA}; change 1 A g; save; {squash}")), []);
    let goes_on = "git switch -q ana; change 1 A g; save; git switch -q me";
    assert_eq!(conflicts_after(&format!("{ANA}; {squash}; {goes_on}")), with("ana", None));
}

#[test]
fn an_older_copy_of_my_branch_is_no_rival() {
    let copied = "git switch -qc me; change 5 A f; save first; change 5 B f; save second; git branch backup";
    let amend = "change 5 C f; git commit -qa --amend --no-edit";
    for rewrite in [":", "git reset -q --soft main; save", "git reset -q --soft HEAD~"] {
        assert_eq!(conflicts_after(&format!("{copied}; {rewrite}; {amend}")), [], "{rewrite}");
    }
    let afresh = "git reset -q --hard main; change 5 C f; save again";
    assert_eq!(conflicts_after(&format!("{copied}; {afresh}")), with("backup", Some(OlderCopy)));
    // Work that I moved to a branch of its own is not a copy.
    let split = "git switch -qc me; change 5 A f; change 5 A g; save; git branch topic";
    assert_eq!(conflicts_after(&format!("{split}; {afresh}")), with("topic", None));
}

//! Contracts between clones.

use crate::support::Worktree;
use crate::team::*;

#[test]
fn a_teammates_contract_is_found_in_my_new_lines_until_i_reply() {
    let team = Team::new();
    let (ana, bo) = (team.member("ana"), team.member("bo"));
    let findings = |clone: &Worktree| clone.json(0, &["check"])["findings"].as_array().unwrap().clone();
    bo.write("job.sh", "make -j$JOBS\n");
    assert_eq!(findings(&bo).len(), 0);

    let written = ana.json(0, &["contract", "add", "env:JOBS", "--side", "provides", "--op", "remove"]);
    let found = findings(&bo);
    assert_eq!([&found[0]["code"], &found[0]["who"]], ["contract", "ana"]);
    bo.json(0, &["reply", &written["intent"]["id"].to_string(), "compatible"]);
    assert_eq!(findings(&bo).len(), 0);
}
